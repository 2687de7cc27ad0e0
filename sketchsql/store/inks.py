"""Stored ink, read in batches of bounded size."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from sketchsql.arrays import Ints
from sketchsql.errors import SketchError
from sketchsql.ink import Ink, as_ink
from sketchsql.store.store import Store

# Text is read as bytes, since another tool may have stored text that is not valid UTF-8.
RAW_INK = "iif(typeof(ink) = 'text', CAST(ink AS BLOB), ink)"
_BATCH_SKETCHES = 512  # enough to hide numpy's cost for each call
_BATCH_POINTS = 250_000  # so that a batch of pages takes no more memory than a batch of symbols
_KEPT_POINTS = 8_000_000  # about 300 MB: 60,000 symbols


@dataclass
class Rows:
    """Some rows of `sketches`. `ids`, `inks` and `checksums` run in step; `errors` has the rows with no valid ink."""

    ids: list[int] = field(default_factory=list)
    inks: list[Ink] = field(default_factory=list)
    checksums: list[int] = field(default_factory=list)
    errors: list[tuple[int, str]] = field(default_factory=list)


class Checked:
    """Ink that was read to check a statement, kept so that the commit need not read it again."""

    def __init__(self, store: Store) -> None:
        self.inks: dict[object, Ink] = {}
        self._points = 0

    def add(self, value: object) -> None:
        ink = as_ink(value)
        self._points += ink.channels.shape[1] + 20  # an Ink's own size, in points
        if self._points < _KEPT_POINTS:
            self.inks[value] = ink

    def clear(self) -> None:
        self.inks, self._points = {}, 0


def checksum(raw: object) -> int:
    return zlib.crc32(raw) - 2**31 if isinstance(raw, bytes) else 0  # signed, which SQLite stores in four bytes


def read(store: Store, ids: Ints) -> Iterator[Rows]:
    """The rows that exist among `ids`, in order of id."""
    rows, points, checked = Rows(), 0, store.part(Checked).inks
    for sketch, raw in store.run(f"SELECT id, {RAW_INK} FROM sketches WHERE id IN carray(?) ORDER BY id", ids):
        try:
            ink = checked.get(raw) or as_ink(raw)
        except SketchError as error:
            rows.errors.append((sketch, str(error)))
            continue
        rows.ids.append(sketch)
        rows.inks.append(ink)
        rows.checksums.append(checksum(raw))
        points += ink.channels.shape[1]
        if len(rows.ids) == _BATCH_SKETCHES or points > _BATCH_POINTS:
            yield rows
            rows, points = Rows(), 0
    if rows.ids or rows.errors:
        yield rows
