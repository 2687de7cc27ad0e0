"""A grammar of made-up symbols, in families whose members differ by one decision."""

import cmath
import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from sketchsql.synthetic.figures import Figure, arc, ellipse, line, moved, normalised, polygon, regular, wave
from tools.train.genes import Genes

_OUTLINES = ("box", "box", "box", "wedge", "wedge", "round", "round", "dome", "dome", "slanted", "tapered", "diamond")


def symbol(genes: Genes) -> Figure:
    layouts = [body] * 6 + [stem] * 5 + [group] * 3 + [path] * 2 + [lattice, _mark, plain]
    return genes.pick("layout", *layouts, weight=0.01)(genes, "")


def plain(genes: Genes, name: str) -> Figure:
    """An outline that only its slant, its proportions or its ends tell from its siblings."""
    width = genes.pick(name + "proportions", 1, 2.1, weight=2) * genes.size(name + "width", 0.9, 1.2, 0.06)
    kind = genes.pick(
        name + "plain", "box", "slanted", "tapered", "pointed", "round-ended", "oval", "diamond", weight=6
    )
    lean = genes.size(name + "lean", 0.35, 0.6, 0.12)
    if kind == "oval":
        figure = ellipse(0, width, 1)
    elif kind == "round-ended":
        half = 0.8 * width
        figure = line(-half - 1j, half - 1j) + arc(half, 1, -90, 90)
        figure += moved(figure, 0, -1)
    else:
        right = {
            "box": [width - 1j, width + 1j],
            "slanted": [width + lean - 1j, width - lean + 1j],
            "tapered": [width - lean - 1j, width + lean + 1j],
            "pointed": [width - lean - 1j, width + lean, width - lean + 1j],
            "diamond": [width, 1j],
        }[kind]
        left = [-c.conjugate() for c in reversed(right)] if kind == "tapered" else [-c for c in right]
        figure = polygon(*right, *left)
    if genes.pick(name + "marked", False, False, True, weight=0.5):
        figure += moved(normalised(_mark(genes, name + "mark")), complex(genes.stray(0.1), genes.stray(0.1)), 0.9)
    return figure


def body(genes: Genes, name: str) -> Figure:
    """An outline, with marks inside it and parts on its sides."""
    width = genes.size(name + "width", 0.7, 1.6, 0.12)
    kind = genes.pick(name + "outline", *_OUTLINES, weight=3)
    if kind == "round":
        width = width**0.5
        figure, ports = ellipse(0, width, 1), [width, 1j, -width, -1j]
    elif kind == "dome":
        base = _side(genes, name + "base", -width + 1j, -width - 1j)
        figure, ports = arc(-width, 2 * width, -90, 90, 1) + base, [width, 0.85j, -width, -0.85j]
    else:
        lean = genes.size(name + "lean", 0.3, 0.5)
        corners = {
            "box": [1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j],
            "slanted": [1 + lean - 1j, 1 - lean + 1j, -1 - lean + 1j, -1 + lean - 1j],
            "tapered": [1 - lean - 1j, 1 + lean / 2 + 1j, -1 - lean / 2 + 1j, -1 + lean - 1j],
            "wedge": [1, -1 + 1j, -1 - 1j],
            "diamond": [1.2, 1.2j, -1.2, -1.2j],
        }[kind]
        corners = [complex(corner.real * width, corner.imag) for corner in corners]
        figure, ports = [], []
        for i, (start, end) in enumerate(pairwise([*corners, corners[0]])):
            twin = len(corners) - 1 - i if kind == "wedge" else i % 2
            key = f"{name}side{min(i, twin) if genes.pick(name + 'even', False, True) else i}"
            edge = _side(genes, key, start, end)
            figure += edge
            points = np.concatenate(edge) if edge else np.array([start, end])
            ports.append((points[len(points) // 2] + points[(len(points) - 1) // 2]) / 2)
        if kind in ("wedge", "diamond"):
            ports = corners if kind == "diamond" else [corners[0], ports[0], ports[1], ports[2]]
    for i, port in enumerate(ports):
        if genes.pick(f"{name}port{i}", True, *[False] * (7 if i % 2 else 2), weight=0.7):
            scale = genes.size(f"{name}reach{i}", 0.22, 0.45, 0.3)
            place = port + complex(genes.stray(0.07), genes.stray(0.15)) * 1j**i
            figure += moved(_fitting(genes, f"{name}fitting{i}", 0.5 / scale), place, scale * 1j**i)
    if genes.pick(name + "marked", False, False, False, True, True, weight=2) or not figure:
        scale = genes.size(name + "inner", 0.7, 1.3, 0.25) * genes.pick(name + "spills", 1, 1, 1, 2.3)
        scale *= 0.65 if kind == "wedge" else 1
        figure += moved(normalised(_mark(genes, name + "mark")), complex(genes.stray(0.1), genes.stray(0.1)), scale)
    return figure


def _side(genes: Genes, name: str, start: complex, end: complex) -> Figure:
    """A side of a clockwise outline."""
    style = genes.pick(name, *["straight"] * 8, "round", "round", "bulge", "bulge", "hollow", "hollow", "point", "odd")
    middle, out = (start + end) / 2, -1j * (end - start)
    if style == "odd":
        style = genes.pick(name + "odd", "open", "open", "notch", "wavy")
    if style == "open":
        return []
    if style == "straight":
        edge = line(start, end)
    elif style in ("point", "notch"):
        edge = line(start, middle + out * genes.size(name + "tip", 0.25, 0.45) * (1 if style == "point" else -1), end)
    elif style == "wavy":
        edge = wave(start, end, genes.size(name + "wave", 0.15, 0.25), genes.pick(name + "waves", 1, 2))
    else:
        turn = {"round": 2.8, "bulge": 1.2, "hollow": -1.4}[style] * math.exp(genes.stray(0.17))
        edge = _bow(start, end, turn)
    if genes.pick(name + "echo", True, *[False] * 9, weight=0.6):
        gap = genes.size(name + "gap", 0.25, 0.45, 0.3) * out / abs(out)
        edge += moved(moved(edge, -middle), middle + gap, complex(1 + genes.stray(0.12), genes.stray(0.06)))
    return edge


def _bow(start: complex, end: complex, turn: float) -> Figure:
    """An arc that turns clockwise through `turn` radians."""
    along = np.exp(1j * turn * np.linspace(0, 1, 7 + int(abs(turn) * 3))) - 1
    return [start + (end - start) * along / along[-1]]


def _fitting(genes: Genes, name: str, room: float) -> Figure:
    """A part about 2 long that sticks out rightwards from 0, with `room` on either side."""
    kind = genes.pick(name, "bubble", "bubble", "bubble", "leads", "leads", "blob", "knob", "mark")
    if kind == "bubble":
        figure = _blob(genes, name + "bubble", "round", hollow=6)
        figure = moved(figure, 0.8 + genes.stray(0.15), 0.8)
        return figure + (line(1.6, 1.6 + genes.size(name + "tail", 1, 3)) if genes.pick(name + "on", 0, 0, 1) else [])
    if kind == "blob":
        return moved(_blob(genes, name + "blob"), 1)
    if kind == "mark":
        return moved(normalised(_mark(genes, name + "mark")), 2 + genes.stray(0.3), 2.6)
    if kind == "knob":
        length = genes.size(name + "neck", 1, 2.5)
        return line(0, length) + moved(_ending(genes, name + "end"), length, 0.8)
    count, fan = genes.pick(name + "leads", 1, 1, 2, 2, 3), genes.pick(name + "fan", 1, 1, 1, 2.2)
    rows = [2j * room * (i / (count - 1) - 0.5) if count > 1 else 0 for i in range(count)]
    return [piece for y in rows for piece in line(y, y * fan + genes.size(name + "length", 1.5, 3, 0.3))]


def _blob(genes: Genes, name: str, kind: str = "", hollow: int = 1) -> Figure:
    """A small closed shape of radius 1, hollow or scribbled in."""
    kind = kind or genes.pick(name, "round", "round", "round", "square", "triangle", "diamond")
    filled = genes.pick(name + "filled", True, *[False] * hollow, weight=3)
    flat = genes.size(name + "flat", 0.65, 1, 0.15) * (math.exp(-abs(genes.stray(0.5))) if filled else 1)
    if kind == "round":
        outline = arc(0, 1, 0, 360 + genes.stray(35), flat)
        outline = moved(outline, 0, cmath.rect(1, genes.stray(0.7)))
    elif kind == "square":
        outline = polygon(*(complex(x, y * flat) for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1))))
    else:
        outline = regular(0, 1.15, 3 if kind == "triangle" else 4)
    return _filled(genes, outline) if filled else outline


def _filled(genes: Genes, outline: Figure) -> Figure:
    """A convex outline about 0, filled in one of the ways that people do it. The way is no part of the class."""
    rng, rim = genes.rng, np.concatenate([np.linspace(*piece, 8) if len(piece) == 2 else piece for piece in outline])
    way = rng.random() if genes.looseness else 1
    if way < 0.45:
        turns = rng.uniform(2, 7)
        t = np.linspace(0, 1, int(turns * 12))
        radius = 1 - t * rng.uniform(0.7, 1) if way < 0.2 else 0.65 + 0.35 * np.cos(t * rng.uniform(8, 30))
        drift = complex(rng.gauss(0, 0.2), rng.gauss(0, 0.2)) * np.sin(t * rng.uniform(3, 12))
        return [rim[(t * turns % 1 * len(rim)).astype(int)] * radius + drift]
    heading, passes = cmath.rect(1, rng.uniform(0, math.pi)), rng.randint(4, 11)
    rim = rim / heading
    levels, zigzag = np.linspace(rim.imag.min(), rim.imag.max(), passes + 2)[1:-1], []
    for i, level in enumerate(levels):
        half = rim[rim.real * (-1) ** i >= 0]
        zigzag.append(half[np.abs(half.imag - level).argmin()] * (1 + genes.stray(0.15)))
    scribble = [np.array(zigzag).repeat(2) * heading]
    return scribble if way < 0.6 else outline + scribble


def _dot(genes: Genes) -> Figure:
    """A dot about 0 of radius 1: a tap, a dash or a little scribble."""
    way = genes.rng.random()
    if way < 0.6:
        return line(0, cmath.rect(way * 2, genes.rng.uniform(0, 7)))
    return _filled(genes, ellipse(0, 1))


def _ending(genes: Genes, name: str) -> Figure:
    """What ends a line that arrives at 0 from the left."""
    kind = genes.pick(name, "blob", "blob", "blob", "arrow", "bar", "fork", "hook")
    if kind == "blob":
        aside = genes.pick(name + "aside", 1, 1, 0.8j, -0.8j)
        return moved(_blob(genes, name + "blob"), aside + complex(genes.stray(0.25), genes.stray(0.25)))
    if kind == "hook":
        return _bow(0, 1.8j * (side := genes.pick(name + "side", 1, -1)), side * genes.size(name + "curl", 2.5, 4))
    back = {"arrow": -1.4, "bar": 0, "fork": 1.2}[kind]
    return line(back + 1.1j + genes.stray(0.25), 0, back - 1.1j + genes.stray(0.25))


def _mark(genes: Genes, name: str) -> Figure:
    return genes.pick(name, _blob, _blob, path, path, lattice, lattice, _row, _letter, _letter)(genes, name + ".")


def _letter(genes: Genes, name: str) -> Figure:
    drawings = genes.letters[genes.pick(name, *range(len(genes.letters)))]
    return genes.rng.choice(drawings) if genes.looseness else drawings[0]


def _row(genes: Genes, name: str) -> Figure:
    """One small thing, repeated."""
    count = genes.pick(name + "count", 2, 2, 3, 3, 4, weight=3)
    kind = genes.pick(name + "kind", "dots", "zigzag", "wave", "coil", "copies", "copies")
    if kind == "dots":
        figure = [piece for i in range(count) for piece in moved(_dot(genes), i + genes.stray(0.1), 0.04 * count)]
    elif kind == "copies":
        figure, gap = [], genes.size(name + "gap", 0.3, 0.8)
        for i in range(count):
            figure += moved(normalised(path(genes, name)), i * gap + complex(genes.stray(0.05), genes.stray(0.06)))
    elif kind == "zigzag":
        height = genes.size(name + "height", 0.6, 1.6)
        figure = line(
            *(i + genes.stray(0.15) + 1j * (-1) ** i * (height + genes.stray(0.15)) for i in range(2 * count))
        )
    elif kind == "wave":
        figure = wave(0, count, genes.size(name + "height", 0.25, 0.6), count / 2 + 0.5)
    else:
        t = np.linspace(0, 2 * np.pi * count, 14 * count)
        figure = [t * genes.pick(name + "pitch", 0.4, 1) - np.sin(t) + 1j * genes.size(name + "up", 1, 2) * np.cos(t)]
    return moved(figure, 0, genes.pick(name + "way", 1, 1j))


def stem(genes: Genes, name: str) -> Figure:
    """A long line, with things at its ends, along it and beside it."""
    tip = cmath.rect(1, genes.pick(name + "slope", 0, 0, 0, 0, 0.4, -0.4, 0.8, weight=0.3) + genes.stray(0.06))
    bend = genes.pick(name + "bend", 0, 0, 0, 0, 0, 0, 1.3)
    figure = _bow(-1, 1, bend) if bend else line(-1, 1)
    for end, often in ((1, 4), (-1, 1)):
        if genes.pick(f"{name}ended{end}", False, False, *[True] * often):
            figure += moved(
                _ending(genes, f"{name}end{end}"), end, end * genes.size(f"{name}head{end}", 0.17, 0.36, 0.35)
            )
    if count := genes.pick(name + "branches", 0, 0, 1, 1, 2, 2, 3, 4, weight=8):
        figure += _branches(genes, name + "branch", count)
    extra = genes.pick(name + "extra", "", "", "", "", "", "dot", "mark")
    if extra:
        place = genes.pick(name + "along", -0.8, 0, 0.8) + genes.pick(name + "off", 0.7j, -0.7j, 0 if count else 0.7j)
        part = moved(_dot(genes), 0, 0.07) if extra == "dot" else moved(normalised(_mark(genes, name + "m")), 0, 0.8)
        figure += moved(part, place + complex(genes.stray(0.13), genes.stray(0.1)))
    return moved(figure, 0, tip)


def _branches(genes: Genes, name: str, count: int) -> Figure:
    """Like strokes that leave the line from -1 to 1. The more there are, the closer they crowd."""
    root, gap = genes.pick(name + "from", -1, -1, -0.5), genes.size(name + "gap", 0.45, 0.65, 0.22) / count**0.5
    heading = cmath.rect(1, genes.pick(name + "angle", 0.9, 1.57, 2.2) + genes.stray(0.28))
    side, length = genes.pick(name + "side", 1, -1), genes.size(name + "length", 0.45, 0.8, 0.3)
    style = genes.pick(name, "tick", "tick", "across", "across", "curl", "knob")
    turn = side * (genes.stray(0.7) - (1.8 if style == "curl" else 0.01))
    figure = []
    for i in range(count):
        end = (
            complex(heading.real, heading.imag * side)
            * length
            * cmath.exp(complex(genes.stray(0.15), genes.stray(0.1)))
        )
        branch = line(-end * 0.7, end * 0.7) if style == "across" else _bow(0, end, turn)
        if style == "knob":
            branch += moved(_dot(genes), end, 0.09)
        figure += moved(branch, root + i * gap + complex(genes.stray(0.03), genes.stray(0.04)))
    return figure


def path(genes: Genes, name: str) -> Figure:
    """One line of a few straight and curved pieces."""
    figure, here = [], 0j
    heading = genes.pick(name + "heading", 0, 0, 1, 2, 2, 3) * math.pi / 4
    for i in range(genes.pick(name + "pieces", 1, 2, 2, 3, 3, 4, 5) + (not name)):
        if i:
            heading += genes.pick(f"{name}corner{i}", -2.5, -1.57, -1.57, 0, 0, 1.57, 1.57, 2.5)
        turn = genes.pick(f"{name}turn{i}", 0, 0, 0, 0, 0, 0, 1.57, -1.57, 3.14, -3.14, 4.9, -4.9)
        length = genes.size(f"{name}length{i}", 0.5, 1.3, 0.16) * (0.45 if abs(turn) > 4 else 1)
        there = here + cmath.rect(length, heading + turn / 2 + genes.stray(0.09))
        figure += _bow(here, there, turn * (1 + genes.stray(0.05))) if turn else line(here, there)
        here, heading = there, heading + turn
    if len(figure) > 1 and genes.pick(name + "closed", True, *[False] * 6):
        figure += line(here, 0)
    return figure


def lattice(genes: Genes, name: str) -> Figure:
    """Parallel bars, in one or two directions."""
    figure = []
    for i in range(genes.pick(name + "sets", 1, 2, 2, 2, 3) if name else genes.pick("sets", 2, 2, 3)):
        way = cmath.rect(1, (i * 2 + genes.pick(f"{name}way{i}", 0, 0, 0, 0.6, 1, -1)) * math.pi / 4 + (i == 2) * 0.8)
        count, length = (
            genes.pick(f"{name}bars{i}", 1, 1, 1, 2, 2, 3, weight=2),
            genes.size(f"{name}long{i}", 0.6, 1.1, 0.15),
        )
        gap, taper = (
            genes.size(f"{name}gap{i}", 0.4, 0.9),
            genes.pick(f"{name}taper{i}", 1, 1, 1, 0.55) if count > 1 else 1,
        )
        shift = genes.pick(f"{name}shift{i}", 0, 0, 0, 0.8j, -0.8j, 0.7) if i else 0
        for bar in range(count):
            middle = shift + 1j * gap * (bar - (count - 1) / 2) + complex(genes.stray(0.1), genes.stray(0.06))
            half = length * taper**bar * complex(1 + genes.stray(0.1), genes.stray(0.07))
            figure += line((middle - half) * way, (middle + half) * way)
    return figure


def group(genes: Genes, name: str) -> Figure:
    """Two or three things in a row."""
    figure, edge, way = [], 0.0, genes.pick("way", 1, 1j)
    parts: list[Callable[[Genes, str], Figure]] = [_mark, _mark, _mark, _letter, _letter, stem, body]
    for i in range(genes.pick("parts", 2, 2, 2, 2, 2, 3)):
        key = f"part{i if i and not genes.pick('repeats', True, False, False) else 0}."
        part = normalised(genes.pick(key + "is", *parts)(genes, key))
        part = moved(part, 0, genes.size(key + "size", 0.6, 1.1, 0.15) / way)
        half = max(piece.real.max() for piece in part)
        figure += moved(part, edge + half + 1j * genes.stray(0.07))
        edge += 2 * half + genes.pick("apart", -0.25, 0.05, 0.2, 0.2) + genes.stray(0.05)
        edge = max(edge, 0.2 * (i + 1))
    return moved(figure, 0, way)
