"""The groups of strokes inside larger drawings, among which spotting looks."""

from collections.abc import Iterable, Sequence

import numpy as np

from sketchsql import spotting
from sketchsql.arrays import owners
from sketchsql.errors import DamageError
from sketchsql.store import origins
from sketchsql.store.derived.derivation import Derivation
from sketchsql.store.drivers.base import Row
from sketchsql.store.inks import Inks

_STROKE = np.dtype("<u4")


class _Pages(Derivation):
    name, table = "pages", "sketch_pages"

    def version(self) -> str:
        return spotting.version()

    def compute(self, inks: Inks) -> list[Row]:
        def marked(place: int) -> Sequence[Iterable[int]]:
            return origins.groups(inks.groups.get(inks.ids[place]), int(inks.batch.counts[place])) or ()

        return sorted(
            (inks.ids[place], groups.tobytes(), members.astype(_STROKE).tobytes())
            for place, groups, members in spotting.describe(inks.batch, marked)
            if len(groups)
        )

    def verify(self, stored: Row, computed: Row) -> bool:
        try:
            unpack([stored])
        except DamageError:
            return False
        found, wanted = (np.frombuffer(row[1], spotting.CANDIDATE) for row in (stored, computed))
        return (stored[2], len(found)) == (computed[2], len(wanted)) and all(
            np.allclose(found[field], wanted[field], rtol=0.02, atol=0 if field == "scale" else 1)
            for field in spotting.CANDIDATE.names or ()
        )


def unpack(rows: Sequence[Row]) -> spotting.Index:
    width = spotting.CANDIDATE.itemsize
    if any(
        type(groups) is not bytes or type(strokes) is not bytes or len(groups) % width for _, groups, strokes in rows
    ):
        raise DamageError("the index of a page is cut short")
    groups = np.frombuffer(b"".join(row[1] for row in rows), spotting.CANDIDATE)
    page = owners(np.array([len(row[1]) // width for row in rows], np.intp))
    if (np.bincount(page, groups["size"], len(rows)) * _STROKE.itemsize != [len(row[2]) for row in rows]).any():
        raise DamageError("the index of a page has lost strokes")
    if not (np.abs(groups["scale"]) < 1).all():
        raise DamageError("the index of a page is out of range")
    strokes = np.frombuffer(b"".join(row[2] for row in rows), _STROKE)
    return spotting.Index(np.array([row[0] for row in rows], np.int64)[page], groups, strokes)


DERIVATION = PAGES = _Pages()
