"""The record that each derivation fills in, and running some of them over stored ink."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from sketchsql.arrays import Ints
from sketchsql.errors import SketchError
from sketchsql.store.drivers.base import Row
from sketchsql.store.inks import Inks
from sketchsql.store.statements import Statements
from sketchsql.store.threads import mapped

ROUND = 32_768  # sketches derived in one step: a cell of the index is then rewritten once for many of them
CLOSE = 1e-3  # another processor may round differently; any change to the ink moves a number much further


class Derivation(ABC):
    """Rows for each sketch, which depend only on its ink and its file's groups. A row begins with the sketch's id."""

    name: str  # that of its module and of its schema file
    table: str

    @abstractmethod
    def version(self) -> str:
        """Names the code and weights. Stored rows of another version are never used, and are derived again."""

    @abstractmethod
    def compute(self, inks: Inks) -> list[Row]:
        """In order of id. It may run in another thread. SketchError means that some ink cannot be described."""

    def write(self, sql: Statements, rows: list[Row]) -> None:
        """`rows` is not empty."""
        sql.run_many(f"REPLACE INTO {self.table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def load(self, sql: Statements, ids: Ints | None) -> list[Row]:
        """What `write` stored of these sketches, or of all, in order of id."""
        if ids is None:
            return sql.rows(f"SELECT * FROM {self.table} ORDER BY sketch_id")
        return sql.rows(f"SELECT * FROM {self.table} WHERE sketch_id IN carray(?) ORDER BY sketch_id", ids)

    def verify(self, stored: Row, computed: Row) -> bool:
        """Whether a stored row is right, allowing for another processor's rounding."""
        return stored == computed

    def finish(self, sql: Statements, changed: Ints) -> None:  # noqa: B027
        """Called when a round's rows are written, with the sketches that it derived or found deleted."""

    def emptied(self, sql: Statements) -> None:  # noqa: B027
        """Called when its tables have been emptied, to be filled again."""

    def problems(self, sql: Statements, late: Ints) -> Iterator[tuple[int | None, str, str]]:
        """Damage in its other tables: a sketch or None, a table, and what is wrong."""
        return iter(())


Computed = dict[Derivation, list[Row]]


def computed(derivations: Sequence[Derivation], batches: Iterable[Inks]) -> Iterator[tuple[Inks, Computed]]:
    """Each batch with its rows. Ink that cannot be described has none, and joins the batch's `errors`."""
    return mapped(partial(_batch, derivations), batches)


def _batch(derivations: Sequence[Derivation], inks: Inks) -> tuple[Inks, Computed]:
    try:
        return inks, {one: one.compute(inks) if inks.ids else [] for one in derivations}
    except SketchError as error:
        if len(inks.ids) == 1:
            return _batch(derivations, Inks(errors=[*inks.errors, (inks.ids[0], str(error))]))
    middle = len(inks.ids) // 2
    (a, first), (b, second) = (_batch(derivations, inks.part(half)) for half in (slice(middle), slice(middle, None)))
    good = Inks(a.ids + b.ids, a.inks + b.inks, a.checksums + b.checksums, inks.errors + a.errors + b.errors)
    return good, {one: first[one] + second[one] for one in derivations}
