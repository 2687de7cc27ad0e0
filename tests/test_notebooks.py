"""Pictures outside the pad: in a notebook, and as the contact sheet of a command."""

import json
from contextlib import closing
from xml.etree import ElementTree

import numpy as np
import pytest
from inks import ODD

import sketchsql
from sketchsql import Ink
from sketchsql.cli import main
from sketchsql.synthetic.pages import diagram


def cells(sheet):
    """Each cell of a contact sheet, as the outline of its ink and the lines of its caption."""
    return [
        (cell.find(".//{*}path").get("d"), [text.text for text in cell.findall("{*}text")])
        for cell in ElementTree.fromstring(sheet).findall("{*}g")
    ]


def outline(ink):
    return ElementTree.fromstring(ink.to_svg(96))[0].get("d")


@pytest.fixture
def query(tmp_path, samples):
    (file := tmp_path / "query.json").write_text(samples[2].ink.to_json())
    return file


def with_sheet(capsys, command, path, query, *options):
    sheet = path.with_name("sheet.svg")
    assert main([command, str(path), str(query), "--json", "--sheet", str(sheet), *options]) == 0
    return json.loads(capsys.readouterr().out), cells(sheet.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ODD)
def test_an_ink_shows_each_stroke(name):
    picture = ElementTree.fromstring(Ink(ODD[name])._repr_svg_())
    assert picture.tag == "{http://www.w3.org/2000/svg}svg"
    assert picture[0].get("d").count("M") == len(ODD[name])


def test_results_show_in_order_with_labels_as_text(path, samples):
    with closing(sketchsql.connect(path)) as db:
        db.execute("UPDATE sketches SET label = '<b>&' WHERE id = 3")
        found = db.search(samples[2].ink, 12)
        refined = db.rate(db.ask(3, 4), relevant=[9])
    assert cells(found._repr_svg_())[0][1] == ["<b>& 1.00"]
    for matches in (found, refined):
        assert [drawn for drawn, _ in cells(matches._repr_svg_())] == [outline(match.ink) for match in matches]


def test_no_results_show_as_text_and_many_are_cut_short(db, samples):
    assert db.search(samples[0].ink)._repr_svg_() is None
    with db:
        db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", samples[:70])
    assert len(cells(db.search(samples[0].ink, 70)._repr_svg_())) == 60


def test_search_pictures_the_query_and_each_row(path, query, samples, capsys):
    rows, (first, *hits) = with_sheet(capsys, "search", path, query, "-k", "8")
    assert first == (outline(Ink.from_json(query.read_text())), ["query"])
    assert [caption for _, caption in hits] == [[r["label"], f"#{r['id']} {r['similarity']:.2f}"] for r in rows]
    assert [drawn.count("M") for drawn, _ in hits] == [len(samples[row["id"] - 1].ink) for row in rows]


def test_search_inside_pictures_only_the_strokes_found(tmp_path, query, samples, capsys):
    page = diagram([sample.ink for sample in samples[:16:2]], np.random.default_rng(0), wired=False)
    with closing(sketchsql.connect(tmp_path / "page.db")) as db:
        db.add(page.ink)
    [row], (_, (drawn, _)) = with_sheet(capsys, "search", tmp_path / "page.db", query, "--inside", "-k", "1")
    assert drawn.count("M") == len(row["strokes"]) < len(page.ink)


def test_recognize_pictures_the_nearest_example_of_each_label(path, query, samples, capsys):
    rows, (_, *labels) = with_sheet(capsys, "recognize", path, query, "-k", "3")
    assert [caption for _, caption in labels] == [[row["label"], f"{row['score']:.2f}"] for row in rows]
    assert (len(labels), labels[0][0]) == (3, outline(Ink.from_blob(samples[2].ink.to_blob())))


@pytest.mark.parametrize("command", ["search", "recognize"])
def test_a_sheet_never_replaces_the_query(path, tmp_path, samples, command, capsys):
    (file := tmp_path / "query.svg").write_text(drawing := samples[2].ink.to_svg())
    assert main([command, str(path), str(file), "--sheet", str(file)]) == 1
    assert "would overwrite" in capsys.readouterr().err
    assert file.read_text() == drawing
