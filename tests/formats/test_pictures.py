import io
import struct
import zlib

import numpy as np
import pytest
from photographs import SYMBOLS, agreement, lines_of, page_of_symbols, photograph, saved
from PIL import ExifTags, Image, ImageDraw, ImageOps

import sketchsql
from sketchsql import SketchError, formats, limits

FLAG = [np.array([20 + 90j, 20 + 10j, 130 + 10j, 100 + 30j, 130 + 50j, 20 + 50j])]
SIZE = (760, 560)
PAGE = page_of_symbols(*SIZE, 40)


def flag(mode="RGB", paper="white", ink="black"):
    image = Image.new(mode, (160, 100), paper)
    ImageDraw.Draw(image).line([(point.real, point.imag) for point in FLAG[0]], ink, 4)
    return image


def traced(data):
    return lines_of(formats.read_one(data))


def palette_with_transparency():
    image = flag("P", 0, 1)
    image.putpalette([0, 0, 0, 20, 20, 90])
    return saved(image, transparency=0)


SAVED = {
    "PNG": lambda: saved(flag()),
    "JPEG": lambda: saved(flag(), "JPEG", quality=60),
    "progressive JPEG": lambda: saved(flag(), "JPEG", progressive=True),
    "CMYK JPEG": lambda: saved(flag().convert("CMYK"), "JPEG"),
    "WebP": lambda: saved(flag(), "WEBP"),
    "one bit": lambda: saved(flag("1")),
    "sixteen bits": lambda: saved(Image.fromarray(np.asarray(flag("L"), np.uint16) * 200 + 9000)),
    "transparent": lambda: saved(flag("RGBA", (0, 0, 0, 0))),
    "white on transparent": lambda: saved(flag("RGBA", (255, 255, 255, 0), "white"), "WEBP", lossless=True),
    "grey and alpha": lambda: saved(flag("LA", (0, 0), (0, 255))),
    "palette": palette_with_transparency,
    "light on dark": lambda: saved(flag(paper="#123", ink="#eee")),
    "yellow pen": lambda: saved(flag(ink="yellow")),
    "animated": lambda: saved(flag(), save_all=True, append_images=[flag(ink="white")]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_picture_gives_the_same_lines_however_it_was_saved(name):
    assert agreement(traced(SAVED[name]()), FLAG, 3) > 0.95


@pytest.mark.parametrize(
    ("orientation", "undo"),
    list(
        enumerate(
            ["FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE", "ROTATE_90", "TRANSVERSE", "ROTATE_270"],
            2,
        )
    ),
)
def test_exif_turns_the_picture_and_is_not_kept(orientation, undo):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: orientation, ExifTags.Base.Artist: "a private name"})
    drawing = formats.read_one(saved(flag().transpose(Image.Transpose[undo]), "JPEG", exif=exif))
    assert agreement(lines_of(drawing), FLAG, 3) > 0.95
    assert Image.open(io.BytesIO(drawing.picture)).size == (160, 100)
    assert b"private" not in drawing.picture


CONDITIONS = {
    "a shadow": {"shadow": 0.6},
    "faint pencil": {"pencil": True, "ink": 0.25, "shadow": 0.3},
    "squared paper": {"squares": 30, "tilt": 3},
    "squared paper, turned": {"squares": 30, "tilt": 28, "shadow": 0.4},
    "pencil on squared paper": {"squares": 30, "pencil": True, "ink": 0.35},
    "a desk": {"desk": True, "tilt": -7, "shadow": 0.3},
}


@pytest.mark.parametrize("name", CONDITIONS)
def test_a_photograph_of_a_page_gives_its_ink_alone(name):
    assert agreement(traced(saved(photograph(PAGE, SIZE, **CONDITIONS[name]), "JPEG")), PAGE, 4) > 0.95


def test_chalk_on_a_board():
    board = ImageOps.invert(photograph(PAGE, SIZE, pencil=True, shadow=0.2))
    assert agreement(traced(saved(board, "JPEG")), PAGE, 4) > 0.95


def test_a_large_photograph_keeps_its_own_coordinates():
    large = photograph(PAGE, SIZE).resize((SIZE[0] * 6, SIZE[1] * 6))
    assert agreement(traced(saved(large, "JPEG")), [6 * line for line in PAGE], 20) > 0.95


def test_what_the_edge_cuts_off_is_not_part_of_a_symbol():
    symbol = [line * 48 + 60 + 60j for line in SYMBOLS[0]]
    others = [np.array([108 + 60j, 120 + 60j]), np.array([2, 14 + 9j, 25])]
    assert agreement(traced(saved(photograph(symbol + others, (120, 120), squares=45), "JPEG")), symbol, 4) == 1


def test_a_drawn_table_is_not_ruling():
    table = [np.array([20, 380]) + 1j * y for y in range(40, 300, 55)]
    table += [np.array([40j, 260j]) + x for x in range(20, 400, 90)]
    assert agreement(traced(saved(photograph(table, (400, 300)), "JPEG")), table, 4) > 0.95


def test_solid_ink_in_a_photograph_gives_its_outline():
    square = np.array([130 + 80j, 270 + 80j, 270 + 220j, 130 + 220j, 130 + 80j])
    hatching = [np.array([130, 270]) + 1j * y for y in range(82, 220, 2)]
    assert agreement(traced(saved(photograph(hatching, (400, 300), shadow=0.2), "JPEG")), [square], 10) > 0.95


def test_each_colour_of_flat_art_is_seen():
    face = Image.new("RGBA", (200, 200))
    ImageDraw.Draw(face).ellipse((0, 0, 199, 199), "gold")
    ImageDraw.Draw(face).line((60, 130, 140, 130), "brown", 12)
    ring = 100 + 100j + 96 * np.exp(2j * np.pi * np.linspace(0, 1, 80))
    assert len(strokes := traced(saved(face))) == 2
    assert agreement(strokes, [ring, [64 + 130j, 136 + 130j]], 6) == 1


@pytest.mark.parametrize("conditions", [{"shadow": 0.5}, {"desk": True}, {"squares": 30}, None], ids=str)
def test_a_blank_page_has_no_ink(conditions):
    image = photograph([], SIZE, **conditions) if conditions else Image.new("RGBA", (9, 9))
    with pytest.raises(SketchError, match=r"empty|no ink"):
        formats.read_one(saved(image))


def test_too_many_pixels_are_refused_from_the_header():
    data = saved(flag())
    header = b"IHDR" + struct.pack(">II", 10_000, limits.MAX_PIXELS // 10_000 + 1) + data[24:29]
    with pytest.raises(SketchError, match="past the limit of 50,000,000 pixels"):
        formats.read_one(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    data = saved(flag(), "JPEG")
    with pytest.raises(SketchError, match="too many pixels"):
        formats.read_one(data.replace(struct.pack(">HH", 100, 160), struct.pack(">HH", 60_000, 60_000)))


@pytest.mark.parametrize("name", ["PNG", "JPEG", "WebP"])
def test_a_picture_that_is_cut_short_is_refused(name):
    data = SAVED[name]()
    with pytest.raises(SketchError, match="damaged"):
        formats.read_one(data[: len(data) // 2])


def test_a_photograph_finds_and_is_recognized_as_what_a_pen_taught():
    with sketchsql.connect(":memory:") as db:
        for number, symbol in enumerate(SYMBOLS):
            db.add([[line.real.tolist(), line.imag.tolist()] for line in symbol], label=str(number))
        for number, symbol in enumerate(SYMBOLS):
            shot = photograph([line * 90 + 160 + 120j for line in symbol], (320, 240), squares=35, shadow=0.4)
            ((label,),) = db.execute("SELECT recognize(sketch_ink(?))", [saved(shot, "JPEG")])
            assert label == str(number)
