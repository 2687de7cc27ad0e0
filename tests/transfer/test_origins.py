"""What import keeps beside the ink: elements, groups and the original picture."""

import base64
import json
from contextlib import closing
from xml.etree import ElementTree

import sketchsql
from sketchsql import Ink
from sketchsql.sheet import contact_sheet
from sketchsql.thumbnail import thumbnail

ICON = '<svg viewBox="0 0 24 24" fill="{}"><path d="M2 11h20v2H2z"/><path d="M11 2h2v20h-2z"/>{}</svg>'


def scene(size, group="g", names="abc"):
    boxes = [
        {"type": "rectangle", "id": f"{name}X" * 10, "x": n * size, "y": 0, "width": size, "height": 9 + n}
        for n, name in enumerate(names)
    ]
    return json.dumps(
        {"type": "excalidraw", "elements": [boxes[0] | {"groupIds": [group] if group else []}, *boxes[1:]]}
    )


def test_elements_and_groups_follow_the_file(desk):
    desk.write("a.excalidraw", scene(10))
    desk.run("a.excalidraw")
    assert desk.sql("SELECT elements ->> 1, groups FROM sketch_origins") == [("bX" * 10, "[[0]]")]
    desk.rate(1)
    desk.write("a.excalidraw", scene(10, group=None))
    desk.run("a.excalidraw")
    assert desk.sql("SELECT groups, relevant FROM sketch_origins, sketch_ratings") == [(None, 1)]


def test_elements_that_keep_their_random_ids_are_the_same_drawing(desk):
    desk.write("a.excalidraw", scene(10))
    desk.run("a.excalidraw")
    desk.write("a.excalidraw", scene(70, names="cba"))
    assert desk.run("a.excalidraw") == {"updated": 1}
    assert desk.sql("SELECT elements ->> 0 FROM sketch_origins") == [("cX" * 10,)]
    desk.write("a.excalidraw", scene(25, names="axy"))
    assert desk.run("a.excalidraw") == {"added": 1, "gone": 1}


def test_a_row_without_an_origin_gains_one_unless_its_ink_is_the_users(desk):
    for name in "ab":
        desk.write(f"{name}.excalidraw", scene(10))
    desk.run(".")
    desk.sql("DELETE FROM sketch_origins")
    desk.sql("UPDATE sketches SET ink = '[[[1],[2]]]' WHERE id = 2")
    assert desk.run(".") == {"unchanged": 2}
    assert desk.sql("SELECT sketch_id FROM sketch_origins") == [(1,)]


def test_an_edited_icon_keeps_its_row_and_shows_its_new_picture(desk):
    desk.write("plus.svg", ICON.format("red", ""))
    desk.run("plus.svg")
    desk.write("plus.svg", ICON.format("blue", '<circle cx="22" cy="22" r="1.5"/>'))
    assert desk.run("plus.svg") == {"updated": 1}
    ((picture,),) = desk.sql("SELECT picture FROM sketch_origins")
    with closing(sketchsql.connect("a.db")) as db:
        assert base64.b64encode(picture).decode() in db.search([[[0, 9], [4, 4]]])._repr_svg_()


def test_a_picture_is_only_ever_an_image():
    ink, script = Ink([[[0, 9], [4, 4]]]), b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
    for shown in (contact_sheet([[(ink, "a", script)]]), thumbnail(ink, 64, picture=script)):
        tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(shown).iter()}
        assert tags & {"image", "script", "path"} == {"image"}
    assert thumbnail(ink, 64, picture=b"<html>") == thumbnail(ink, 64)
    assert thumbnail(ink, 64, [0], script) == thumbnail(ink, 64, [0])
