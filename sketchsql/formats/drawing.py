"""What every reader yields: plain sequences of numbers, which `Ink` checks."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from sketchsql.errors import SketchError
from sketchsql.limits import MAX_FILE_POINTS


class Stroke(NamedTuple):
    """One pen-down movement, as channels of equal length. y points down; time is in milliseconds."""

    x: ArrayLike
    y: ArrayLike
    time: ArrayLike | None = None
    pressure: ArrayLike | None = None


@dataclass
class Drawing:
    """One page, library item or line of a file."""

    strokes: list[Stroke]
    label: str | None = None
    author: str | None = None
    meta: Any = None  # any JSON value; readers make it an object
    key: str | None = None  # the file's own name for the drawing, which outlasts edits to it
    place: str = ""  # for messages: "line 3", "page 2"
    elements: list[str | int | None] | None = None  # for each stroke, the id or number of its element in the file
    groups: list[list[int]] | None = None  # the strokes of each group that the file makes, nested ones too
    picture: bytes | None = None  # for traced art: how it looks, as a small SVG, PNG, JPEG or WebP file


class NotInkError(SketchError):
    """A file of a kind that holds no strokes. In a folder it is passed over; named alone, it is a mistake."""


def refuse(message: str) -> None:
    raise SketchError(message) from None


@dataclass
class Reading:
    """How one file is to be read, and what was left out of it."""

    groups: bool = False  # one drawing for each labelled InkML trace group, or each frame of a whiteboard
    on_fault: Callable[[str], None] = refuse  # told of a bad line; if it returns, the next line is read
    skipped: Counter[str] = field(default_factory=Counter)  # what is not ink, by kind: {"typed text": 3}
    characters: Container[int] | None = None  # the code points to read from a font; None for all
    _work: int = 0

    def spend(self, points: int) -> None:
        """Count points that a reader makes rather than reads, so that a small file cannot ask for billions."""
        self._work += points
        if self._work > MAX_FILE_POINTS:
            raise SketchError(f"its curves, copies and erasers pass the limit of {MAX_FILE_POINTS:,} points")
