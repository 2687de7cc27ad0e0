"""The `Ink` type: one drawing, checked."""

import json
import struct
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets
from sketchsql.errors import SketchError
from sketchsql.formats import layouts
from sketchsql.formats.drawing import Stroke
from sketchsql.ink import blob, svg
from sketchsql.limits import MAX_COORDINATE, MAX_INK_BYTES, MAX_POINTS, MAX_STROKES


class Ink:
    """One drawing: strokes of x and y (down), with time and pressure where the device gave them.

    It binds as an SQL parameter, and shows itself in a notebook.

    >>> ink = Ink([[[0, 10, 10], [0, 0, 5]], [[3], [4]]])
    >>> len(ink), ink.box
    (2, (0.0, 0.0, 10.0, 5.0))
    >>> Ink.from_blob(ink.to_blob()).to_json()
    '[[[0,10,10],[0,0,5]],[[3],[4]]]'
    """

    __slots__ = ("channels", "lengths")
    channels: Floats  # (4, points): x, y, time, pressure; NaN where a stroke has no time or pressure
    lengths: Ints  # (strokes,): the points in each

    def __init__(self, strokes: Sequence[Any]) -> None:
        """Each stroke is `[xs, ys]`, `[xs, ys, ts]` or a list of `{x, y, t, pressure}` dictionaries."""
        checked = layouts.from_arrays(strokes)
        self._set(*(_gather_lists(checked) or _gather(checked)))

    def _set(self, channels: Floats, lengths: Ints) -> Self:
        channels.setflags(write=False)
        lengths.setflags(write=False)
        self.channels, self.lengths = channels, lengths
        return self

    @classmethod
    def from_points(cls, strokes: Sequence[Any]) -> Self:
        """Each stroke is a list of `[x, y]`, `[x, y, t]` or `[x, y, t, pressure]`."""
        return cls(layouts.from_points(strokes))

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """JSON text in a layout that the constructor takes."""
        if len(text) > MAX_INK_BYTES:
            raise SketchError(f"the ink is longer than the limit of {MAX_INK_BYTES:,} bytes")
        if not text or text.isspace():
            raise SketchError("the ink is empty")
        return cls(layouts.parse_json(text.removeprefix("\ufeff") if isinstance(text, str) else text))

    @classmethod
    def from_blob(cls, data: bytes) -> Self:
        return cls.__new__(cls)._set(*blob.decode(data))

    @property
    def strokes(self) -> list[Stroke]:
        """Each stroke's `x`, `y`, `time` and `pressure`: arrays, or None for a channel that it lacks."""
        return [Stroke(x, y, *(None if np.isnan(row[0]) else row for row in rest)) for x, y, *rest in self.split()]

    def split(self) -> list[Floats]:
        """`channels`, cut into one (4, points) array for each stroke."""
        return [self.channels[:, start:end] for start, end in pairwise(offsets(self.lengths).tolist())]

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The bounding box: x0, y0, x1, y1."""
        (x0, y0), (x1, y1) = self.channels[:2].min(axis=1).tolist(), self.channels[:2].max(axis=1).tolist()
        return x0, y0, x1, y1

    def to_blob(self) -> bytes:
        return to_blobs([self])[0]

    def to_json(self, layout: str = "quickdraw") -> str:
        """JSON text. The 'quickdraw' layout has no place for pressure; 'objects' keeps it."""
        strokes = [
            {name: _numbers(row) for name, row in zip(_KEYS, stroke, strict=True) if not np.isnan(row[0])}
            for stroke in self.split()
        ]
        value: list[Any]
        if layout == "quickdraw":
            value = [[row for name, row in stroke.items() if name != "pressure"] for stroke in strokes]
        elif layout == "objects":
            value = [[dict(zip(s, point, strict=True)) for point in zip(*s.values(), strict=True)] for s in strokes]
        else:
            raise SketchError(f"unknown layout {layout!r}: use 'quickdraw' or 'objects'")
        return json.dumps(value, separators=(",", ":"))

    def to_svg(self, size: int = svg.SIZE, highlight: Collection[int] = ()) -> str:
        """A picture whose longer side is `size` pixels, with the strokes numbered in `highlight` in colour."""
        return svg.picture([stroke[:2] for stroke in self.split()], size, highlight)

    def __len__(self) -> int:
        return len(self.lengths)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Ink)
            and np.array_equal(self.lengths, other.lengths)
            and np.array_equal(self.channels, other.channels, equal_nan=True)
        )

    def __hash__(self) -> int:
        return hash((self.box, len(self)))

    def __repr__(self) -> str:
        return f"<Ink: {len(self)} strokes, {self.channels.shape[1]} points>"

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __conform__(self, protocol: object) -> bytes:
        """How the standard library's sqlite3 binds it."""
        return self.to_blob()


_KEYS = ("x", "y", "t", "pressure")


def as_ink(value: object) -> Ink:
    """An ink argument: an `Ink`, an ink blob, JSON text, or strokes as the constructor takes them."""
    if isinstance(value, Ink):
        return value
    if isinstance(value, bytes) and value.startswith(blob.MAGIC):
        return Ink.from_blob(value)
    if isinstance(value, str | bytes):
        try:
            return Ink.from_json(value)
        except SketchError as error:
            if isinstance(value, bytes) and value.strip() and b"[" not in value[:256]:
                raise SketchError("the value is neither an ink blob nor a JSON array of strokes") from error
            raise
    if isinstance(value, list | tuple):
        return Ink(value)
    raise SketchError(f"ink must be an ink blob or JSON text, not {'NULL' if value is None else type(value).__name__}")


def to_blobs(inks: Sequence[Ink]) -> list[bytes]:
    """The blob of each. Many small drawings are packed faster together."""
    return blob.encode(*joined(inks))


def joined(inks: Sequence[Ink]) -> tuple[Floats, Ints, Ints]:
    """Their `channels` and their `lengths`, end to end, and the number of strokes in each."""
    counts = np.array([len(ink.lengths) for ink in inks])
    if len(inks) == 1:
        return inks[0].channels, inks[0].lengths, counts
    return np.concatenate([ink.channels for ink in inks], 1), np.concatenate([ink.lengths for ink in inks]), counts


def _gather_lists(strokes: list[Any]) -> tuple[Floats, Ints] | None:
    """The quick way, for what JSON mostly gives: good strokes of lists, all with time or all without. Else None."""
    xs: list[Any] = []
    ys: list[Any] = []
    times: list[Any] = []
    lengths = []
    for x, y, time, pressure in strokes:
        if not (type(x) is type(y) is list and len(x) == len(y) > 0 and type(x[0]) is not bool and pressure is None):
            return None
        if time is not None and not (type(time) is list and len(time) == len(x)):
            return None
        xs += x
        ys += y
        times += time or ()
        lengths.append(len(x))
    if len(times) not in (0, len(xs)) or not 0 < len(xs) <= min(MAX_STROKES, MAX_POINTS):
        return None
    count, channels = 2 * len(xs) + len(times), np.empty(4 * len(xs))
    try:
        struct.pack_into(f"{count}d", channels.data, 0, *xs, *ys, *times)
    except struct.error, OverflowError:
        return None
    if not np.maximum.reduce(np.abs(channels[:count])) <= MAX_COORDINATE:  # which NaN is not
        return None
    channels[count:] = np.nan
    return channels.reshape(4, -1), np.array(lengths)


def _gather(strokes: list[Stroke]) -> tuple[Floats, Ints]:
    if not strokes:
        raise SketchError("the ink is empty")
    if len(strokes) > MAX_STROKES:
        raise SketchError(f"the ink has {len(strokes):,} strokes; the limit is {MAX_STROKES:,}")
    tables = [_table(stroke, number) for number, stroke in enumerate(strokes)]
    lengths = np.array([table.shape[1] for table in tables])
    bounds = offsets(lengths).tolist()
    if bounds[-1] > MAX_POINTS:
        raise SketchError(f"the ink has {bounds[-1]:,} points; the limit is {MAX_POINTS:,}")
    channels = np.full((4, bounds[-1]), np.nan)
    for stroke, table, start, end in zip(strokes, tables, bounds, bounds[1:], strict=False):
        channels[:2, start:end] = table[:2]
        if stroke.time is not None:
            channels[2, start:end] = table[2]
        if stroke.pressure is not None:
            channels[3, start:end] = table[-1]
    blob.check_range(channels)
    return channels, lengths


def _table(stroke: Stroke, number: int) -> Floats:
    """The channels that the stroke has, as rows."""
    try:
        table = np.array([stroke.x, stroke.y, *(row for row in stroke[2:] if row is not None)])
    except ValueError:
        raise SketchError(f"stroke {number} is ragged: its channels are not lists of one length") from None
    if table.ndim != 2 or table.dtype.kind not in "iuf":
        raise SketchError(f"stroke {number} holds something other than finite numbers")
    if not table.size:
        raise SketchError(f"stroke {number} is empty")
    if table.dtype.kind == "f" and not np.isfinite(table).all():
        raise SketchError(f"stroke {number} has a value that is not finite")
    return table


def _numbers(row: Floats) -> list[float | int]:
    return [int(value) if value.is_integer() and abs(value) < 2**53 else value for value in row.tolist()]
