"""SVG's lengths, transforms and basic shapes, which svgelements reads."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import svgelements

from sketchsql.arrays import Points
from sketchsql.formats.svg.style import Style

_SHAPES = {
    "rect": svgelements.Rect,
    "circle": svgelements.Circle,
    "ellipse": svgelements.Ellipse,
    "line": svgelements.SimpleLine,
}
DRAWN = {*_SHAPES, "path", "polyline", "polygon"}
_NEEDED = {"rect": ("width", "height"), "circle": ("r",), "ellipse": ("rx", "ry")}  # or the shape is not drawn
_LONGEST = 2000  # characters in a transform, length or viewBox; svgelements takes quadratic time over some
_SHIFT = re.compile(r"translate(x|y|3d)?\(([^()]*)\)", re.IGNORECASE)
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


class Box(NamedTuple):
    left: float = -np.inf
    top: float = -np.inf
    right: float = np.inf
    bottom: float = np.inf

    @classmethod
    def around(cls, lines: Sequence[Points]) -> Box:
        points = np.concatenate(lines)
        x, y = points.real, points.imag
        return cls(float(x.min()), float(y.min()), float(x.max()), float(y.max()))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def size(self) -> float:
        return max(self.width, self.height)

    def grown(self, margin: float) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def cut(self, other: Box) -> Box:
        """What is in both. If nothing is, a side is negative."""
        return Box(*map(max, self[:2], other[:2], strict=True), *map(min, self[2:], other[2:], strict=False))

    def holds(self, other: Box) -> bool:
        return self.cut(other) == other

    def meets(self, other: Box) -> bool:
        both = self.cut(other)
        return both.width >= 0 and both.height >= 0


def join(boxes: Sequence[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return Box(min(left), min(top), max(right), max(bottom))


def area(ring: Points) -> float:
    """Positive if it runs clockwise."""
    moved = ring - ring[0]
    return float((moved[:-1].conj() * moved[1:]).imag.sum()) / 2


def placed(points: Points, matrix: Any) -> Points:
    across, down, shift = complex(matrix.a, matrix.b), complex(matrix.c, matrix.d), complex(matrix.e, matrix.f)
    return points.real * across + points.imag * down + shift


def path_data(element: Element, viewport: Box) -> str:
    if element.tag == "path":
        return "" if element.get("d") == "none" else element.get("d", "")
    if element.tag not in _SHAPES:
        points = element.get("points", "").strip()
        return points and f"M{points}{'Z' if element.tag == 'polygon' else ''}"
    wholes = dict.fromkeys(("x", "x1", "x2", "cx", "rx", "r", "width"), viewport.width)
    wholes |= dict.fromkeys(("y", "y1", "y2", "cy", "ry", "height"), viewport.height)
    sizes = {name: length(text, wholes[name]) for name, text in element.items() if name in wholes and text != "auto"}
    if not np.isfinite(list(sizes.values())).all():
        raise ValueError("a size is not finite, or is a percentage of a page that has no size")
    if not all(sizes.get(name, 0) > 0 for name in _NEEDED.get(element.tag, ())):
        return ""
    return str(_SHAPES[element.tag](sizes).d(transformed=False))


@lru_cache(256)
def length(text: str, whole: float) -> float:
    """In user units. A percentage is of `whole`."""
    if not svgelements.REGEX_LENGTH.match(_short(text).strip()):
        raise ValueError(f"{text!r} is not a length")
    value = svgelements.Length(text.replace("rem", "em")).value(96, whole, font_size=16, font_height=8)
    if not isinstance(value, float | int):
        raise ValueError(f"the length {text!r} has an unknown unit")
    return value


def pen_width(text: str, viewport: Box) -> float:
    """As in a browser, one that cannot be used is 1."""
    with suppress(ValueError):
        if 0 <= (width := length(text, viewport.size)) < np.inf:
            return width
    return 1


def viewbox(element: Element) -> Box | None:
    box = svgelements.Viewbox(_short(element.get("viewBox", "")))
    return (
        Box(box.x, box.y, box.x + box.width, box.y + box.height)
        if (box.width or 0) > 0 and (box.height or 0) > 0
        else None
    )


def page(root: Element) -> Box:
    """A side is endless if the page takes it from whatever shows the file."""
    if box := viewbox(root):
        return box
    sides = (root.get(name, "auto") for name in ("width", "height"))
    width, height = (np.inf if side in ("auto", "") else length(side, np.inf) or np.inf for side in sides)
    return Box(0 if width < np.inf else -np.inf, 0 if height < np.inf else -np.inf, width, height)


def fitting(box: Box, width: float, height: float, attributes: Mapping[str, str]) -> Any:
    """The matrix that fits a viewBox into a viewport at the origin."""
    aspect = _short(attributes.get("preserveAspectRatio", "xMidYMid"))
    return matrix(svgelements.Viewbox.viewbox_transform(0, 0, width, height, *box[:2], box.width, box.height, aspect))


def transform(own: Style, reference: Box) -> Any:
    """The matrix of an element's transform properties. Percentages, and the origin, are in the `reference` box."""

    def shift(found: re.Match[str]) -> str:
        parts = re.split(r"[\s,]+|(?<=\d)(?=-)", found[2].strip())
        x, y = ("0", parts[0]) if found[1] in ("y", "Y") else [*parts, "0"][:2]
        return f"translate({length(x, reference.width)},{length(y, reference.height)})"

    steps = [f"{name}({own[name]})" for name in ("translate", "rotate", "scale") if own.get(name, "none") != "none"]
    result = matrix(_SHIFT.sub(shift, _short(" ".join([*steps, own.get("transform", "")]))))
    words = _short(own.get("transform-origin", "")).lower().split()[:2]
    if words:
        words = [*words, "center"][:2]
        if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
            words.reverse()
    x, y = (_SIDES.get(word, word) for word in words or ("0", "0"))
    origin = complex(length(x, reference.width), length(y, reference.height))
    if own.get("transform-box") == "fill-box":
        origin += complex(reference.left, reference.top)
    return moving(-origin) * result * moving(origin) if origin and np.isfinite(origin) else result


def moving(by: complex) -> Any:
    return svgelements.Matrix(1, 0, 0, 1, by.real, by.imag)


@lru_cache(256)
def matrix(text: str) -> Any:
    try:
        read = svgelements.Matrix(_short(text), ppi=96)
        return svgelements.Matrix(*(float(getattr(read, name)) for name in "abcdef"))  # a percentage stays a Length
    except AttributeError, IndexError, TypeError, ValueError:
        raise ValueError(f"its transform {text!r} cannot be read") from None


def _short(text: str) -> str:
    if len(text) > _LONGEST:
        raise ValueError(f"an attribute is longer than the limit of {_LONGEST:,} characters")
    return text
