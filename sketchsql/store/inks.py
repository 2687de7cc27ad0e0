"""Stored ink, read in batches of bounded size."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from sketchsql.arrays import Ints
from sketchsql.errors import DamageError, SketchError
from sketchsql.ink import Batch, Ink, as_ink
from sketchsql.store.statements import Statements


def as_bytes(column: str) -> str:
    """SQL that reads a column's text as bytes, since another tool may have stored text that is not valid UTF-8."""
    return f"iif(typeof({column}) = 'text', CAST({column} AS BLOB), {column})"


RAW_INK = as_bytes("ink")
_GROUPS = "(SELECT CAST(groups AS BLOB) FROM main.sketch_origins WHERE sketch_id = sketches.id)"
_BATCH_SKETCHES = 512  # enough to hide numpy's cost for each call
_BATCH_POINTS = 250_000  # so that a batch of pages takes no more memory than a batch of symbols
_KEPT_POINTS = 8_000_000  # about 300 MB: 60,000 symbols


@dataclass
class Inks:
    """Some rows of `sketches`. `ids`, `inks` and `checksums` run in step; `errors` has the rows with no valid ink."""

    ids: list[int] = field(default_factory=list)
    inks: list[Ink] = field(default_factory=list)
    checksums: list[int] = field(default_factory=list)
    errors: list[tuple[int, str]] = field(default_factory=list)
    groups: dict[int, object] = field(default_factory=dict)  # by id: from `sketch_origins`, if they were asked for
    _shared: dict[object, Any] = field(default_factory=dict)

    @cached_property
    def batch(self) -> Batch:
        return Batch.of(self.inks)

    def shared[T](self, work: Callable[[Batch], T]) -> T:
        """`work(batch)`, done once however many derivations need it."""
        if work not in self._shared:
            self._shared[work] = work(self.batch)
        return cast(T, self._shared[work])

    def part(self, rows: slice) -> Inks:
        return Inks(self.ids[rows], self.inks[rows], self.checksums[rows], groups=self.groups)


class Parsed:
    """Ink that was read to check a statement, kept so that the commit need not read it again."""

    def __init__(self) -> None:
        self.clear()

    def add(self, value: object) -> None:
        if value not in self.inks:
            ink = parse(value)
            self._points += ink.channels.shape[1] + 20  # an Ink's own size, in points
            if self._points < _KEPT_POINTS:
                self.inks[value] = ink

    def clear(self) -> None:
        self.inks: dict[object, Ink] = {}
        self._points = 0


def parse(value: object) -> Ink:
    """`as_ink`, but ink is bad only if it fails twice: an app's signal handler may raise just what a parser catches."""
    try:
        return as_ink(value)
    except SketchError as error:
        as_ink(value)
        interruption: BaseException = error
        while isinstance(interruption, SketchError) and interruption.__context__:
            interruption = interruption.__context__
        raise interruption from None


def checksum(raw: object) -> int:
    return zlib.crc32(raw) - 2**31 if isinstance(raw, bytes) else 0  # signed, which SQLite stores in four bytes


def read(sql: Statements, ids: Ints, parsed: Parsed | None = None, groups: bool = False) -> Iterator[Inks]:
    """The rows that exist among `ids`, in order of id."""
    rows, points, known = Inks(), 0, parsed.inks if parsed else {}
    columns = f"id, {RAW_INK}, {_GROUPS if groups else 'NULL'}"
    for sketch, raw, marked in sql.run(f"SELECT {columns} FROM main.sketches WHERE id IN carray(?) ORDER BY id", ids):
        try:
            ink = known.get(raw) or parse(raw)
        except SketchError as error:
            rows.errors.append((sketch, str(error)))
            continue
        rows.ids.append(sketch)
        rows.inks.append(ink)
        rows.checksums.append(checksum(raw))
        if marked:
            rows.groups[sketch] = marked
        points += ink.channels.shape[1]
        if len(rows.ids) == _BATCH_SKETCHES or points > _BATCH_POINTS:
            yield rows
            rows, points = Inks(), 0
    if rows.ids or rows.errors:
        yield rows


def exactly(sql: Statements, ids: Ints) -> list[Ink]:
    """The ink of each of these ascending ids, which are known to have some."""
    found = [ink for rows in read(sql, ids) for ink in rows.inks]
    if len(found) != len(ids):
        raise DamageError("a sketch has derived rows but no valid ink")
    return found
