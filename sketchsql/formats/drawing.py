"""What every reader yields: plain sequences of numbers, which `Ink` checks."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import ArrayLike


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
    meta: dict[str, Any] = field(default_factory=dict)
