import io
import struct

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.misc.psCharStrings import T2CharString
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from photographs import agreement, lines_of

from sketchsql import SketchError, formats

BOXES = {  # left, bottom, right and top, in an em of 2000
    ".notdef": [],
    "space": [],
    "ell": [(200, 0, 400, 1400), (200, 0, 1000, 200)],
    "hyphen": [(100, 500, 700, 800)],
    "home": [(200, 0, 1600, 1400)],
}
CHARACTERS = {0: "ell", ord(" "): "space", ord("L"): "ell", ord("-"): "hyphen", 0xE001: "home"}


def outlined(pen, name):
    for left, bottom, right, top in BOXES[name]:
        pen.moveTo((left, bottom))
        for corner in (left, top), (right, top), (right, bottom):
            pen.lineTo(corner)
        pen.closePath()
    return pen


def font(kind="ttf", change=lambda font: None):
    builder = FontBuilder(2000, isTTF=kind != "otf")
    builder.setupGlyphOrder(list(BOXES))
    builder.setupCharacterMap(CHARACTERS)
    if kind == "otf":
        builder.setupCFF(
            "Boxes", {}, {name: outlined(T2CharStringPen(0, None), name).getCharString() for name in BOXES}, {}
        )
    else:
        builder.setupGlyf({name: outlined(TTGlyphPen(None), name).glyph() for name in BOXES})
    builder.setupHorizontalMetrics({name: (2000, boxes[0][0] if boxes else 0) for name, boxes in BOXES.items()})
    builder.setupHorizontalHeader()
    builder.setupPost()
    builder.font.flavor = kind if kind.startswith("woff") else None
    change(builder.font)
    builder.save(file := io.BytesIO())
    return file.getvalue()


def glyphs(data, **reading):
    return {drawing.label: drawing for drawing in formats.read(io.BytesIO(data), reading=formats.Reading(**reading))}


@pytest.mark.parametrize("kind", ["ttf", "otf", "woff", "woff2"])
def test_each_glyph_is_traced_and_named(kind):
    found = glyphs(font(kind))
    assert {label: drawing.meta["name"] for label, drawing in found.items()} == {
        "-": "HYPHEN-MINUS",
        "L": "LATIN CAPITAL LETTER L",
        "\ue001": "home",
    }
    assert agreement(lines_of(found["L"]), [[150 - 650j, 150 - 50j, 450 - 50j]], 25) > 0.95
    assert agreement(lines_of(found["-"]), [[125 - 325j, 275 - 325j]], 10) == 1
    assert agreement(lines_of(found["\ue001"]), [[120 - 20j, 780 - 20j, 780 - 680j, 120 - 680j, 120 - 20j]], 25) == 1
    assert found["L"].picture.startswith(b"<svg")


def test_characters_can_be_picked():
    assert list(glyphs(font(), characters=range(ord("A"), ord("Z")))) == ["L"]


def test_a_symbol_font_is_read():
    def symbols(font):
        font["cmap"].tables = font["cmap"].tables[:1]
        font["cmap"].tables[0].platformID, font["cmap"].tables[0].platEncID = 3, 0

    assert len(glyphs(font(change=symbols))) == 3


def test_a_glyph_made_of_itself_costs_only_that_glyph():
    def loop(font):
        pen = TTGlyphPen(font["glyf"])
        pen.addComponent("hyphen", (1, 0, 0, 1, 0, 0))
        font["glyf"]["hyphen"], font.recalcBBoxes = pen.glyph(), False
        vars(font["glyf"]["hyphen"]).update(xMin=0, yMin=0, xMax=0, yMax=0)

    faults = []
    assert len(glyphs(font(change=loop), on_fault=faults.append)) == 2
    assert [fault.split(":")[0] for fault in faults] == ["the glyph for U+002D is damaged"]


def test_subroutines_that_draw_nothing_cannot_run_without_a_limit():
    def multiply(font):
        """Each of nine calls the next twenty times. A subroutine's number is written 107 too low."""
        cff, font.recalcBBoxes = font["CFF "].cff, False
        for number in range(9):
            cff.GlobalSubrs.append(T2CharString(program=[number - 106, "callgsubr"] * 20 * (number < 8) + ["return"]))
        cff.topDictIndex[0].CharStrings["hyphen"].program = [-107, "callgsubr", "endchar"]

    faults = []
    assert len(glyphs(font("otf", multiply), on_fault=faults.append)) == 2
    assert ["U+002D" in fault and "the limit of" in fault for fault in faults] == [True]


@pytest.mark.parametrize("kind", ["ttf", "otf", "woff", "woff2"])
def test_a_font_that_is_cut_short_is_refused(kind):
    with pytest.raises(SketchError, match="damaged"):
        glyphs(font(kind)[:200])


def test_a_packed_font_cannot_unpack_without_a_limit():
    data = font("woff")
    with pytest.raises(SketchError, match="unpacks to more than"):
        glyphs(data[:56] + struct.pack(">I", 2**31) + data[60:])
