"""The index of groups of strokes inside larger drawings: filling its table, and its copy in memory."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np

from sketchsql import spotting
from sketchsql.arrays import Ints, owners
from sketchsql.errors import DamageError
from sketchsql.ink import Batch
from sketchsql.store import inks
from sketchsql.store.mirror import Mirror
from sketchsql.store.store import Store
from sketchsql.store.vectors import Backlog

Row = tuple[int, bytes, bytes]  # of sketch_pages
_STROKE = np.dtype("<u4")
_STORED = "SELECT sketch_id, candidates, strokes FROM sketch_pages WHERE sketch_id IN carray(?)"


def disagreeing(store: Store, ids: Ints, derived: list[Row]) -> list[int]:
    """The sketches whose stored groups are not those of their ink, allowing for another processor's rounding."""
    wanted = {row[0]: row for row in derived}
    found = {row[0]: row for row in store.rows(_STORED, ids)}
    return [sketch for sketch in sorted(wanted | found) if not _alike(found.get(sketch), wanted.get(sketch))]


def _alike(found: Row | None, wanted: Row | None) -> bool:
    if found is None or wanted is None or found[2] != wanted[2]:
        return False
    try:
        _unpack([found])
    except DamageError:
        return False
    ours, theirs = (np.frombuffer(row[1], spotting.CANDIDATE) for row in (found, wanted))
    return len(ours) == len(theirs) and all(
        np.allclose(ours[field], theirs[field], rtol=0.02, atol=0 if field == "scale" else 1)
        for field in spotting.CANDIDATE.names or ()
    )


def describe(ids: Ints, batch: Batch) -> Iterator[Row]:
    """A row for each page. An exception would roll back the app's transaction, so a page that fails has no row."""
    pages = spotting.is_page(batch).nonzero()[0]
    for sketch, page in zip(ids[pages].tolist(), batch.slices(pages, 1), strict=True):
        try:
            groups, members = spotting.describe(page)
        except Exception:
            logging.getLogger("sketchsql").exception("sketch %d can be spotted only as a whole", sketch)
            continue
        if len(groups):
            yield sketch, groups.tobytes(), members.astype(_STROKE).tobytes()


class Pages(Mirror):
    """`index` has every current page: as stored, or worked out in memory for those in the backlog."""

    index: spotting.Index

    def reload(self) -> None:
        store = self.store
        stored = store.ids("SELECT sketch_id FROM sketch_pages") if store.mark.condition.usable else self._late()
        self.index = self._current(np.union1d(stored, self._late()))

    def update(self, changed: Ints) -> None:
        if len(changed):
            self.index = self.index.without(changed).joined(self._current(changed))

    def _late(self) -> Ints:
        backlog = self.store.part(Backlog)
        backlog.refresh()
        return backlog.ids

    def _current(self, ids: Ints) -> spotting.Index:
        store, rows = self.store, []
        late = np.isin(ids, self._late())
        if store.mark.condition.usable:
            rows = store.rows(_STORED, ids[~late])
        for read in inks.read(store, ids[late]):
            if read.ids:
                rows += describe(np.array(read.ids), Batch.of(read.inks))
        return _unpack(rows)


def _unpack(rows: Sequence[Row]) -> spotting.Index:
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
