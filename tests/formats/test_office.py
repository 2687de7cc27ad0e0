"""Ink in PowerPoint, Word and Excel files."""

import io
import zipfile

import pytest

from sketchsql import Ink, SketchError, formats

NAMES = (
    'xmlns:p="urn:p" xmlns:a="urn:a" xmlns:mc="urn:mc" xmlns:w="urn:w" xmlns:wp="urn:wp" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
)
INK = '<ink xmlns="http://www.w3.org/2003/InkML"><trace>100 100, 300 100, 300 200</trace></ink>'
MM = 36_000


def read(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return list(formats.read(io.BytesIO(file.getvalue())))


def links(**targets):
    inside = "".join(f'<Relationship Id="{name}" Target="{target}"/>' for name, target in targets.items())
    return f"<Relationships>{inside}</Relationships>"


def box(x, y, width, height, child=""):
    corner, size = ("chOff", "chExt") if child else ("off", "ext")
    return f'<a:{corner} x="{x * MM}" y="{y * MM}"/><a:{size} cx="{width * MM}" cy="{height * MM}"/>'


def part(frame, turn="", shown=""):
    properties = f'<p:nvContentPartPr><p:cNvPr id="4" name="Ink 3" {shown}/></p:nvContentPartPr>'
    ink = f'<p:contentPart r:id="i">{properties}<p:xfrm {turn}>{frame}</p:xfrm></p:contentPart>'
    return f"<mc:AlternateContent><mc:Choice>{ink}</mc:Choice><mc:Fallback>{ink}</mc:Fallback></mc:AlternateContent>"


def deck(*slides, ink=INK):
    """The slides' files are numbered backwards, as after they were dragged into another order."""
    numbers = range(len(slides), 0, -1)
    entries = "".join(f'<p:sldId id="{255 + n}" r:id="s{n}"/>' for n in numbers)
    members = {
        "ppt/presentation.xml": f"<p:presentation {NAMES}><p:sldIdLst>{entries}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": links(**{f"s{n}": f"slides/slide{n}.xml" for n in numbers}),
        "ppt/ink/ink1.xml": ink,
    }
    for n, slide in zip(numbers, slides, strict=True):
        members[f"ppt/slides/slide{n}.xml"] = f"<p:sld {NAMES}><p:cSld><p:spTree>{slide}</p:spTree></p:cSld></p:sld>"
        members[f"ppt/slides/_rels/slide{n}.xml.rels"] = links(i="../ink/ink1.xml")
    return members


def test_each_slide_with_ink_is_a_drawing():
    title = "<a:p><a:r><a:t>Low-</a:t></a:r><a:r><a:t>pass</a:t></a:r></a:p>"
    first, last = read(deck(title + part(box(0, 0, 20, 10)) + part(box(50, 5, 4, 4)), title, part(box(1, 2, 3, 4))))
    assert (first.meta, last.meta) == ({"slide": 1, "text": "Low-pass"}, {"slide": 3})
    assert Ink(first.strokes) == Ink([[[0, 20, 20], [0, 0, 10]], [[50, 54, 54], [5, 5, 9]]])
    assert (first.elements, first.groups) == (["Ink 3", "Ink 3"], [[0], [1]])


def test_ink_is_flipped_turned_and_moved_with_its_group():
    turned = part(box(0, 0, 20, 10), 'rot="5400000" flipH="1"')
    group = f"<p:grpSp><p:grpSpPr><a:xfrm>{box(100, 0, 40, 20)}{box(0, 0, 20, 10, 'child')}</a:xfrm></p:grpSpPr>"
    ((stroke,),) = (drawing.strokes for drawing in read(deck(f"{group}{turned}</p:grpSp>")))
    assert [*stroke.x, *stroke.y] == pytest.approx([130, 130, 110, 30, -10, -10])


def test_a_highlighter_takes_up_its_part_of_the_box():
    marker = '<brush><brushProperty name="rasterOp" value="maskPen"/></brush><trace>500 300</trace></ink>'
    (drawing,) = read(deck(part(box(0, 0, 40, 20)), ink=INK.replace("</ink>", marker)))
    assert Ink(drawing.strokes).box == (0, 0, 20, 10)


def test_hidden_ink_is_left_out():
    assert read(deck(part(box(0, 0, 1, 1), shown='hidden="1"'))) == []


def test_each_page_of_a_word_file_is_a_drawing():
    def anchor(start, down):
        places = f'<wp:positionH relativeFrom="page"><wp:posOffset>{10 * MM}</wp:posOffset></wp:positionH>'
        places += f'<wp:positionV relativeFrom="{start}"><wp:posOffset>{down * MM}</wp:posOffset></wp:positionV>'
        return f"<w:p><w:r><wp:anchor>{places}{part(box(0, 0, 20, 10))}</wp:anchor></w:r></w:p>"

    body = anchor("page", 40) + '<w:p><w:r><w:t>one</w:t><w:br w:type="page"/></w:r></w:p>'
    body += "<w:p><w:r><w:lastRenderedPageBreak/><w:t>two</w:t></w:r></w:p>" + anchor("paragraph", 0) * 2
    first, second = read(
        {
            "word/document.xml": f"<w:document {NAMES}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": links(i="/word/ink/ink1.xml"),
            "word/ink/ink1.xml": INK,
        }
    )
    assert (first.meta, second.meta) == ({"page": 1, "text": "one"}, {"page": 2, "text": "two"})
    assert Ink(first.strokes).box == (10, 40, 30, 50)
    assert second.strokes[1].y[0] - second.strokes[0].y[0] == pytest.approx(7.9)


def test_other_ink_is_read_piece_by_piece():
    assert [drawing.meta for drawing in read({f"xl/ink/ink{n}.xml": INK for n in (10, 2)})] == [{"ink": 2}, {"ink": 10}]


def test_a_bad_part_is_named():
    with pytest.raises(SketchError, match=r"ppt/ink/ink1\.xml: line 1: not valid XML"):
        read(deck(part(box(0, 0, 1, 1)), ink="<ink>"))


def test_a_part_cannot_be_unpacked_without_end():
    with pytest.raises(SketchError, match="unpacks to more than"):
        read(deck(part(box(0, 0, 1, 1)) * 9, ink=INK + " " * 2**20))
