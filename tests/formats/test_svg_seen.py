"""An SVG gives the ink that the eye sees in it."""

import base64
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from photographs import agreement, lines_of, saved
from PIL import Image

from sketchsql import SketchError, formats

PEN = '<path d="M20 30L70 60" stroke="#111" fill="none"/>'
PAPER = '<rect width="100" height="100" fill="{}"/>'
PLUS = '<path d="M46 10h8v36h36v8H54v36h-8V54H10v-8h36z" {}/>'
PLUS_LINES = [[14 + 50j, 86 + 50j], [50 + 14j, 50 + 86j]]
RING = np.exp(2j * np.pi * np.linspace(0, 1, 80))


def read(body, root='viewBox="0 0 100 100"'):
    return formats.read_one(f'<svg xmlns="http://www.w3.org/2000/svg" {root}>{body}</svg>')


def ends(body):
    return np.array([line[[0, -1]] for line in lines_of(read(body))])


def other(attributes, data="M10 80L90 90"):
    return f'<path d="{data}" fill="none" {attributes}/>'


def styled(css):
    return f'<style>{css}</style><g class="ink">{other("""class="a" stroke="red" data-tool="guide" """)}</g>'


RULES = "".join(f"M0 {y}H100" for y in range(5, 100, 10))
NOT_INK = {
    "paper": PAPER.format("ivory"),
    "paper with a frame of its colour": '<rect width="100" height="100" fill="#fff" stroke="#fff"/>',
    "ruled paper": other('stroke="#8bf" stroke-width=".3"', RULES)
    + other('stroke="#f8a" stroke-width=".3"', "M9 0V100"),
    "squared paper": "".join(
        other('stroke="#ccc" stroke-width=".2"', f"M0 {n}H100M{n} 0V100") for n in range(0, 101, 20)
    ),
    "ruling in rectangles": "".join(f'<rect y="{y}" width="100" height=".2" fill="#bbb"/>' for y in range(5, 99, 9)),
    "dotted paper": "".join(f'<circle cx="{n % 9}5" cy="{n // 9}5" r=".2" fill="#aaa"/>' for n in range(81)),
    "a pattern": '<pattern id="p" width="5" height="5"><circle r="1"/></pattern><circle r="50" fill="url(#p)"/>',
    "a highlighter": other('stroke="lime" stroke-width="9" opacity=".35"'),
    "a blended highlighter": other('stroke="#f6c" stroke-width="9" style="mix-blend-mode: multiply"'),
    "an opaque highlighter": other('stroke="#ff0" stroke-width="9"'),
    "a filled highlighter": '<rect x="10" y="70" width="70" height="9" fill="#ffff0066"/>',
    "white on white": other('stroke="#fefefe"') + '<circle cx="80" cy="20" r="9" fill="white"/>',
    "off the page": other('stroke="red"', "M120 0L150 50") + '<circle cx="-50" r="9"/>',
    "round the page's corner": other('stroke="red"', "M95 -9L109 5"),
    "painted over": other('stroke="red"') + '<rect y="70" width="100" height="25" fill="white"/>',
    "erased": other('stroke="red"') + other('stroke="white" stroke-width="5"'),
    "clipped away": '<clipPath id="c"><circle r="9"/></clipPath>' + other('stroke="red" clip-path="url(#c)"'),
    "masked away": f'<mask id="m">{PAPER.format("black")}</mask>' + other('stroke="red" mask="url(#m)"'),
    "cairo's letters": '<defs><path id="glyph-0-1" d="M0 0h2v9H0z"/></defs><use href="#glyph-0-1" x="80" y="9"/>',
    "Inkscape's letters": '<g id="text7" aria-label="l"><path d="M80 9h2v9h-2z"/></g>',
    "a child selector": styled(".ink > .a { stroke: none } svg > path { opacity: 1 } defs path { display: none }"),
    "an attribute selector": styled("[data-tool=guide]:first-child { visibility: hidden }"),
    "a more specific rule": styled("g.ink path.a { opacity: 0 } .a { opacity: 1 }"),
    "an important rule": styled(".a { opacity: 0 !important } g .a { opacity: 1 }"),
    "the screen's rules": styled("@media print { path { display: none } } @media screen { .a { display: none } }"),
    "the light scheme": styled(
        "@media (prefers-color-scheme: dark) { path { stroke: none } } .a { stroke: light-dark(#fff, #000) }"
    ),
    "a variable": styled(":root { --guide: transparent } .a { stroke: var(--pen, var(--guide)) }"),
    "a rule after a bad one": styled("@import 'other.css'; a:::b { fill: red } .a { STROKE: None }"),
    "modern white": other('stroke="oklch(1 0 0)"')
    + other('stroke="hwb(0 100% 0%)"')
    + other('stroke="rgb(0 0 0 / 0%)"'),
}


@pytest.mark.parametrize("name", NOT_INK)
def test_left_out(name):
    assert ends(NOT_INK[name] + PEN).tolist() == [[20 + 30j, 70 + 60j]]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        (other('stroke="#000"', "M5 20H95M5 40H95M5 60H95M5 80H95"), 4),
        (other('stroke="#111"', RULES) + PEN, 11),
        (other('stroke="#111" opacity=".4"') + PEN, 2),
        (other('stroke="oklch(0.6 0.2 30)"') + other('stroke="color(display-p3 0 0 1)"', "M1 1L9 9"), 2),
        (PAPER.format("#222") + other('stroke="#fff"') + other('stroke="#222"', "M1 1L9 9"), 1),
        (other('stroke="#fff"'), 1),
        (PAPER.format("black"), 1),
        (
            '<defs><path id="glyph0-1" d="M0 0h4v40H0z"/></defs><use href="#glyph0-1" x="9" y="20"/>'
            + other('stroke="#000"', "M5 9H30"),
            2,
        ),
    ],
    ids=[
        "menu",
        "lines of the pen's own",
        "two tones",
        "colours",
        "dark paper",
        "white icon",
        "full square",
        "formula",
    ],
)
def test_kept(body, count):
    assert len(read(body).strokes) == count


@pytest.mark.parametrize(
    "body", [PAPER.format("#f4f4f4"), PAPER.format("#fff") + other('stroke="#fff"'), NOT_INK["ruled paper"]]
)
def test_an_empty_page_has_no_ink(body):
    with pytest.raises(SketchError, match=r"empty|no ink"):
        read(body)


def test_pieces_that_meet_are_one_stroke_in_the_pens_direction():
    pieces = ["M90 90C80 80 70 85 60 70", "M60 70L50 60", "M50 60Q40 20 10 10", "M90 10L10 10"]
    body = "".join(other(f'stroke="#000" stroke-width="{2 + n / 3}"', data) for n, data in enumerate(pieces))
    assert ends(body).tolist() == [[90 + 90j, 10 + 10j], [90 + 10j, 10 + 10j]]


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("transform: translate(10px, 5%) scale(.5)", [15 + 45j, 55 + 50j]),
        ("transform: rotate(.5turn); transform-origin: center", [90 + 20j, 10 + 10j]),
        ("transform: scaleY(-1); transform-origin: left top; transform-box: fill-box", [10 + 80j, 90 + 70j]),
        ("translate: 5px -10px; transform: translate3d(1px, 2px, 0)", [16 + 72j, 96 + 82j]),
    ],
)
def test_css_transforms(style, expected):
    assert ends(other(f'stroke="#000" transform="scale(9)" style="{style}"')) == pytest.approx(np.array([expected]))


LEVEL = 'stroke="#000"', "M10 50H90"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (other(*LEVEL) + other('stroke="#fff" stroke-width="20"', "M50 0V100"), [(10, 40), (60, 90)]),
        (other('stroke="#fff" stroke-width="20"', "M50 0V100") + other(*LEVEL), [(10, 90)]),
        (other(*LEVEL) + '<circle cx="50" cy="50" r="10" fill="#fff"/>', [(10, 40), (60, 90)]),
        (
            f'<clipPath id="c"><circle cx="50" cy="50" r="20"/></clipPath><g clip-path="url(#c)">{other(*LEVEL)}</g>',
            [(30, 70)],
        ),
        (other(LEVEL[0], "M10 50H900"), [(10, 100)]),
        (other(LEVEL[0], "M10 50H104"), [(10, 104)]),
    ],
    ids=["erased", "drawn after erasing", "covered", "clipped", "far off the page", "just off the page"],
)
def test_a_line_is_cut_to_what_shows(body, expected):
    assert ends(body) == pytest.approx(np.array(expected) + 50j, abs=1)


@pytest.mark.parametrize(
    "body",
    [
        PLUS.format(""),
        PLUS.format('fill="#fff"'),
        PLUS.format('stroke="#000" stroke-width=".5"'),
        '<linearGradient id="g"><stop stop-color="red"/><stop/></linearGradient>' + PLUS.format('fill="url(#g)"'),
        PAPER.format("navy") + PLUS.format('fill="gold"'),
        '<rect x="46" y="10" width="8" height="80"/><rect x="10" y="46" width="80" height="8"/>',
        f'<clipPath id="c">{PLUS.format("")}</clipPath><circle cx="50" cy="50" r="49" clip-path="url(#c)"/>',
    ],
)
def test_a_filled_plus_is_two_lines(body):
    assert len(strokes := lines_of(read(body))) == 2
    assert agreement(strokes, PLUS_LINES, 2) == 1


@pytest.mark.parametrize(
    "body",
    [
        '<path fill-rule="evenodd" d="M10 50a40 40 0 0 0 80 0a40 40 0 0 0-80 0zM30 47h40v6H30z"/>',
        '<circle cx="50" cy="50" r="40"/><rect x="30" y="47" width="40" height="6" fill="#fff"/>',
        '<circle cx="50" cy="50" r="40" fill="gold"/><rect x="30" y="47" width="40" height="6" fill="brown"/>',
        '<circle cx="50" cy="50" r="40" fill="blue"/><path d="M32 50H68" stroke="#fff" stroke-width="6"/>',
        '<circle cx="50" cy="50" r="38" fill="pink"/>'
        + other('stroke="#000"', "M12 50a38 38 0 0 0 76 0a38 38 0 0 0-76 0M32 50H68"),
    ],
)
def test_a_mark_on_a_disc_is_a_ring_and_a_line(body):
    assert len(strokes := lines_of(read(body))) == 2
    assert agreement(strokes, [50 + 50j + 38 * RING, [33 + 50j, 67 + 50j]], 2.5) == 1


@pytest.mark.parametrize("width", ["undefined", "calc(1px + 1px)", "-1"])
def test_a_stroke_width_that_cannot_be_used_does_not_hide_the_line(width):
    assert ends(other(f'stroke="#000" stroke-width="{width}"')).tolist() == [[10 + 80j, 90 + 90j]]


def test_a_filled_box_in_a_diagram_gives_its_outline():
    strokes = lines_of(
        read('<rect x="5" y="5" width="16" height="8"/><path d="M21 9H99" stroke="#000" stroke-width=".2"/>')
    )
    assert agreement(strokes, [[5 + 5j, 21 + 5j, 21 + 13j, 5 + 13j, 5 + 5j], [21 + 9j, 99 + 9j]], 0.8) > 0.99


def test_a_marker_is_an_arrowhead():
    marker = '<marker id="m" orient="auto" refX="6" refY="3"><path d="M0 0L6 3L0 6z"/></marker>'
    _, head = lines_of(read(marker + other('stroke="#000" stroke-width="2" marker-end="url(#m)"', "M50 10V90")))
    assert head == pytest.approx([56 + 78j, 50 + 90j, 44 + 78j, 56 + 78j])


def test_strokes_name_their_elements_and_groups():
    drawing = read(f'<circle id="dot" cx="9" cy="9" r="1"/><g>{PEN}<use id="copy" href="#dot" x="70"/></g>')
    assert drawing.elements == ["dot", 3, "copy"]
    assert drawing.groups == [[1, 2]]


def test_no_other_file_is_painted_and_the_picture_holds_only_shapes(tmp_path):
    black = saved(Image.new("L", (9, 9)))
    (tmp_path / "black.png").write_bytes(black)
    links = [
        tmp_path / "black.png",
        (tmp_path / "black.png").as_uri(),
        f"data:image/png;base64,{base64.b64encode(black).decode()}",
    ]
    images = "".join(f'<image href="{link}" width="100" height="100"/>' for link in links)
    extras = f'<filter id="f"><feImage href="{links[0]}"/></filter><script>alert(1)</script>{images}'
    drawing = read(extras + PLUS.format('onload="alert(1)" filter="url(#f)"'))
    assert agreement(lines_of(drawing), PLUS_LINES, 2) == 1
    (shape,) = ElementTree.fromstring(drawing.picture)
    assert set(shape.attrib) == {"transform", "fill", "d"}


def test_the_picture_of_intricate_art_is_a_small_png():
    drawing = read("".join(f'<circle cx="{n % 10}5" cy="{n // 10}5" r="2.123456789"/>' for n in range(100)))
    assert max(Image.open(io.BytesIO(drawing.picture)).size) <= 160
    assert read(PEN).picture is None


def test_selectors_cannot_take_for_ever():
    with pytest.raises(SketchError, match="selectors take more than"):
        read(f"<style>a {'g ' * 12} {{ fill: red }}</style>{'<g>' * 90}{'</g>' * 90}")
