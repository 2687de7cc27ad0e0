import io

import numpy as np
import pytest
import svgelements
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD

from sketchsql import Ink, SketchError, formats
from sketchsql.formats.svg import path

ENDLESS = 'fill="none" stroke="black"'  # a root with no page to cut the ink
LINE = '<path d="M1 2L3 4"/>'


def svg(body, root='viewBox="0 0 100 100" fill="none" stroke="black"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" {root}>{body}</svg>'


def ink(*arguments):
    return Ink(formats.read_one(svg(*arguments)).strokes)


def points(*arguments):
    x, y = ink(*arguments).channels[:2]
    return x + 1j * y


def test_each_subpath_is_a_stroke():
    drawn = ink(
        '<path d="M0 0h5.v5zl1-1M9 9m1 1 2 0M7 7z"/><polyline points="0,0 1,1"/><polygon points="0 0 2 0 2 2"/>'
    )
    assert drawn.to_json() == (
        "[[[0,5,5,0],[0,0,5,0]],[[0,1],[0,-1]],[[10,12],[10,10]],[[7,7],[7,7]],[[0,1],[0,1]],[[0,2,2,0],[0,0,2,0]]]"
    )


@pytest.mark.parametrize(
    ("shape", "box"),
    [
        ('<rect x="1" y="2" width="50%" height="1in" rx="3"/>', (1, 2, 51, 98)),
        ('<circle cx="5" cy="5" r="4"/>', (1, 1, 9, 9)),
        ('<ellipse rx="4" ry="2" transform="rotate(90)"/>', (-2, -4, 2, 4)),
        ('<line x2="3" y2="4"/>', (0, 0, 3, 4)),
        (f'<g transform="translate(10)"><g transform="scale(2)">{LINE}</g></g>', (12, 4, 16, 8)),
        (f'<svg x="10" width="20" height="20" viewBox="0 0 10 10">{LINE}</svg>', (12, 4, 16, 8)),
        (f'<use xlink:href="#a" x="10"/><defs><g id="a">{LINE}</g></defs>', (11, 2, 13, 4)),
        (f'<symbol id="a" viewBox="0 0 10 10">{LINE}</symbol><use href="#a" width="20" height="20"/>', (2, 4, 6, 8)),
    ],
)
def test_shapes_are_placed(shape, box):
    assert ink(shape).box == pytest.approx(box, abs=0.01)


@pytest.mark.parametrize("seed", range(40))
def test_an_arc_is_the_one_that_svgelements_draws(seed):
    rx, ry, turn, x, y = np.random.default_rng(seed).uniform(-100, 100, 5)
    data = f"M3 4A{abs(rx)} {abs(ry)} {turn} {seed % 2} {seed // 2 % 2} {x} {y}"
    [ours], arc = path.subpaths(data), svgelements.Path(data)[1]
    theirs = np.array(arc.npoint(np.linspace(0, 1, 4000))) @ [1, 1j]
    gaps = np.abs(ours[:, None] - theirs)
    assert gaps.min(axis=1).max() < 0.002 * np.abs(theirs - theirs[0]).max()
    assert (np.diff(gaps.argmin(axis=1)) >= 0).all()


def test_skewed_arc_stays_on_its_curve():
    skewed = points('<path transform="skewX(45)" d="M-10 0A10 10 0 0 1 10 0"/>', ENDLESS)
    assert np.abs(skewed - skewed.imag) == pytest.approx(10, abs=0.001)
    assert skewed.imag.min() == pytest.approx(-10)


NUMBER = st.integers(-50, 50)
COMMAND = st.one_of(
    *(
        st.tuples(st.sampled_from([c, c.upper()]), *[NUMBER] * n)
        for c, n in zip("lhvcsqt", (2, 1, 1, 6, 4, 4, 2), strict=True)
    ),
    st.tuples(st.sampled_from("aA"), *[st.integers(1, 60)] * 3, *[st.integers(0, 1)] * 2, *[st.integers(51, 70)] * 2),
)


@given(st.lists(COMMAND, min_size=1, max_size=3, unique_by=lambda command: command[0].lower()))
def test_curves_agree_with_svgelements(commands):
    # A line between commands: svgelements reflects a handle of the wrong kind of curve.
    data = "M1 1" + "l1 2".join(" ".join(map(str, command)) for command in commands)
    theirs = np.concatenate([segment.npoint(np.linspace(0, 1, 400)) for segment in svgelements.Path(data)[1:]])
    ours = points(f'<path d="{data}"/>', ENDLESS)
    gaps = np.abs(ours[:, None] - (theirs[:, 0] + 1j * theirs[:, 1]))
    assert gaps.min(axis=1).max() < 0.01 * np.ptp(theirs, axis=0).max() + 1e-9
    assert ours[-1] == pytest.approx(complex(*theirs[-1]))


def test_smooth_curves_reflect_the_last_handle():
    assert ink('<path d="M0 0Q1 2 2 0T4 0"/>') == ink('<path d="M0 0Q1 2 2 0Q3 -2 4 0"/>')
    assert ink('<path d="M0 0C0 2 2 2 2 0S4 -2 4 0"/>') == ink('<path d="M0 0C0 2 2 2 2 0C2 -2 4 -2 4 0"/>')


OTHER = '<path d="M50 50L60 70" {}/>'


@pytest.mark.parametrize(
    "unseen",
    [
        *(f"<{tag}>{OTHER.format('')}</{tag}>" for tag in ("mask", "marker", "symbol", "defs", "clipPath", "pattern")),
        *map(OTHER.format, ['display="none"', 'style="visibility: hidden"', 'stroke="none"', 'stroke="transparent"']),
        *map(OTHER.format, ['stroke-opacity="0"', 'stroke-width="0px"']),
        f'<g opacity="0">{OTHER.format("opacity=" + repr("1"))}</g>',
        OTHER.format('class="a b"') + "<style>/* } */ .c, svg .b { display: none !important }</style>",
        '<rect width="100%" height="100%" fill="#eee" stroke="none"/>',
        '<path d="M0 0h100v100H0z" fill="navy" stroke="none"/>',
        '<circle r="5" fill="white" stroke="none"/>',
        '<text x="5" y="5">typed</text><image href="missing.png"/><rect/><circle r="0"/><path/>',
    ],
)
def test_what_is_not_seen_as_ink_is_left_out(unseen):
    assert ink(unseen + LINE).to_json() == "[[[1,3],[2,4]]]"


def test_filled_icon_gives_its_centre_line_even_in_white():
    for fill in ("", 'fill="#fff"'):
        assert len(ink('<path d="M2 2h20v20H2zM4 4v16h16V4z"/>', f'viewBox="0 0 24 24" {fill}')) == 1


def test_other_files_are_not_opened(tmp_path):
    other = tmp_path / "other.svg"
    other.write_text(svg('<path id="a" d="M0 0L9 9"/>'))
    reading = formats.Reading()
    (drawing,) = formats.read(io.BytesIO(svg(f'{LINE}<use href="{other}#a"/>').encode()), reading=reading)
    assert len(drawing.strokes) == 1
    assert reading.skipped == {"links to other files or missing shapes": 1}


@pytest.mark.parametrize("data", ["M0 0L5 5 oops L9 9", "M0 0L5", "L1 1", "M0 0h", "M0 0L1e999 0", "M0 0A1 1 0"])
def test_bad_path_data_is_not_cut_short_in_silence(data):
    with pytest.raises(SketchError, match="line 2: bad <path>"):
        ink(f'\n<path d="{data}"/>')


@pytest.mark.parametrize("name", ODD)
def test_our_own_pictures_are_read(name):
    original = Ink(ODD[name])
    assert len(formats.read_one(original.to_svg()).strokes) == len(original)
