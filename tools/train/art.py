"""Art as training data: icons, glyphs and typeset symbols as they are traced, and as hands and cameras change them."""

import random
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from sketchsql import Ink, formats
from sketchsql.formats.drawing import Drawing, Reading
from sketchsql.synthetic.figures import Figure
from sketchsql.synthetic.writer import Writer
from sketchsql.tracing.solids import trace_mask
from tools.train.pool import Pool, rows

LINE_ICONS = ("@tabler/icons/icons/outline", "@phosphor-icons/core/assets/regular")
FILLED_ICONS = ("@tabler/icons/icons/filled", "@phosphor-icons/core/assets/fill")

# Noto Sans fonts, and the code points read from each. None of these scripts is in a set that the model is scored on.
SCRIPTS = {
    "AnatolianHieroglyphs": range(0x14400, 0x14500),
    "Bamum": range(0x16800, 0x16A39),
    "LinearA": range(0x10600, 0x10737),
    "LinearB": range(0x10000, 0x100FB),
    "MendeKikakui": range(0x1E800, 0x1E8C5),
    "Nushu": range(0x1B170, 0x1B2FC),
    "Symbols": range(0x1F700, 0x1F774),  # alchemical signs
    "Vai": range(0xA500, 0xA62C),
    "Yi": range(0xA000, 0xA300),
}

# Quick, Draw! classes whose icons go by another name.
ICON_NAMES = {
    "airplane": "plane", "alarm clock": "alarm", "baseball": "ball-baseball", "basketball": "ball-basketball",
    "bathtub": "bath", "bicycle": "bike", "birthday cake": "cake", "cell phone": "device-mobile",
    "coffee cup": "coffee", "computer": "device-desktop", "envelope": "mail", "hot air balloon": "air-balloon",
    "house": "home", "laptop": "device-laptop", "light bulb": "bulb", "lightning": "bolt", "palm tree": "tree-palm",
    "smiley face": "mood-smile", "soccer ball": "ball-football", "t-shirt": "shirt", "telephone": "phone",
    "television": "device-tv", "traffic light": "traffic-lights", "wine glass": "glass", "wristwatch": "device-watch",
    "ice cream": "ice-cream-2", "hamburger": "burger",
}  # fmt: skip

_CORNER = 0.7  # radians between two steps of a pool's points, past which a hand slows down as at a corner


def icons(modules: Path, styles: Iterable[str]) -> Pool:
    """The icons in these folders of `node_modules`. Those of one name are one class, whatever their set and style."""
    paths = [path for style in styles for path in sorted((modules / style).glob("*.svg"))]
    if not paths:
        raise FileNotFoundError(f"no icons in {modules}")
    return _pool((path.stem.removesuffix("-fill"), formats.read_one(path.read_text("utf-8"))) for path in paths)


def typeset(path: Path) -> Pool:
    return _pool((row["word"], formats.read_one(row["svg"])) for row in rows(path))


def glyphs(fonts: Path) -> Pool:
    found = []
    for script, characters in SCRIPTS.items():
        with (fonts / f"NotoSans{script}-Regular.ttf").open("rb") as file:
            drawings = formats.read(file, reading=Reading(characters=characters))
            found += [(f"{script}/{ord(glyph.label):05X}", glyph) for glyph in drawings]
    return _pool(found)


def icon_names(word: str) -> set[str]:
    """What the icons of a Quick, Draw! class may be called."""
    return {word.replace(" ", "-"), ICON_NAMES.get(word, word)}


def redrawn(art: Pool, times: int, seed: int) -> Pool:
    """Each drawing by that many simulated hands."""
    chooser, rng = random.Random(seed), np.random.default_rng(seed)
    writers = [Writer(chooser.getrandbits(32)) for _ in range(1000)]
    figures = map(_cut_at_corners, art.strokes())
    inks = [chooser.choice(writers).draw(figure, rng) for figure in figures for _ in range(times)]
    return Pool.of(inks, art.names.repeat(times))


def pictured(pool: Pool, count: int, seed: int) -> Pool:
    """Some of the drawings, each painted with a pen of some width on a small picture and traced from that."""
    rng = np.random.default_rng(seed)
    pool = pool.take(rng.permutation(len(pool))[:count])
    traces = (
        (name, trace_mask(_painted(strokes, rng))) for name, strokes in zip(pool.names, pool.strokes(), strict=True)
    )
    names, inks = zip(*((name, Ink([[s.real, s.imag] for s in lines])) for name, lines in traces if lines), strict=True)
    return Pool.of(inks, names)


def _painted(strokes: Figure, rng: np.random.Generator) -> np.ndarray:
    """Where the ink is, bool (side, side). Some pens skip."""
    size, width = rng.integers(50, 120), int(rng.integers(2, 6))
    picture = Image.new("L", (size + 16, size + 16))
    pen = ImageDraw.Draw(picture)
    for stroke in strokes:
        points = [(point.real, point.imag) for point in (stroke + 0.5 + 0.5j) * size + 8 + 8j]
        pen.line(points, 1, width, joint="curve")
        for end in (points[0], points[-1]):
            pen.circle(end, width / 2, 1)
    if rng.random() < 0.3:
        for skip in rng.choice(np.concatenate(strokes), rng.integers(1, 6)):
            pen.circle(((skip.real + 0.5) * size + 8, (skip.imag + 0.5) * size + 8), rng.uniform(1, 4), 0)
    return np.asarray(picture) > 0


def _cut_at_corners(strokes: Figure) -> Figure:
    pieces = []
    for stroke in strokes:
        moves = np.diff(stroke)
        turns = np.abs(np.angle(moves[1:] * moves[:-1].conj()))
        cuts = [0, *(np.flatnonzero(turns > _CORNER) + 1).tolist(), len(stroke) - 1]
        pieces += [stroke[start : end + 1] for start, end in pairwise(cuts)]
    return pieces


def _pool(named: Iterable[tuple[str, Drawing]]) -> Pool:
    names, inks = zip(*((name, Ink(drawing.strokes)) for name, drawing in named if drawing.strokes), strict=True)
    return Pool.of(inks, names)
