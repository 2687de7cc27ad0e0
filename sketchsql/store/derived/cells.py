"""The index's tables: keeping them whole and balanced as embeddings come and go."""

import os
import struct
from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

import numpy as np

from sketchsql.arrays import Ints, union
from sketchsql.errors import DamageError
from sketchsql.index import cells as index
from sketchsql.index.cells import Centres, partition
from sketchsql.index.codes import ENTRY, Entries, decode, encode
from sketchsql.index.vectors import Vectors, within_reach
from sketchsql.shape import DIMENSIONS
from sketchsql.store.derived.derivation import CLOSE, ROUND
from sketchsql.store.drivers import Driver
from sketchsql.store.statements import Statements

Stored = Callable[[Ints], Vectors]  # the stored embeddings of some sketches

_NEIGHBOURS = 4  # cells regrouped with one that is split, since some of their sketches lie nearer the new centres
_AROUND = 48  # cells among which a better one is sought for those sketches: centres have moved since they were placed
_SCALE = struct.Struct("<8xf")  # the start of an ENTRY
_read = WeakKeyDictionary[Driver, tuple[object, Centres]]()  # the setting 'cells', which changes when centres move


def centres(sql: Statements) -> Centres | None:
    """The centres as they are now, even in the middle of a commit; None if the file has no index."""
    if (layout := sql.setting("cells")) is None:
        return None
    if layout != _read.get(sql.driver, (None,))[0]:
        ids, data = [], bytearray()
        for cell, blob in sql.run("SELECT id, centre FROM sketch_cells ORDER BY id"):
            ids.append(cell)
            data += blob if type(blob) is bytes and len(blob) == 4 * DIMENSIONS else b""
        if not ids or len(data) != 4 * DIMENSIONS * len(ids):
            raise DamageError("the index has lost its cells")
        values = np.frombuffer(data, "<f4").reshape(-1, DIMENSIONS)
        if not -2 < values.min() <= values.max() < 2:
            raise DamageError("a centre of the index is out of range")
        _read[sql.driver] = layout, Centres(Vectors(np.array(ids), values))
    return _read[sql.driver][1]


def blobs(sql: Statements, cells: Ints) -> dict[int, bytes]:
    """The entries of these cells, checked."""
    found = dict[int, bytes](sql.rows("SELECT cell, entries FROM sketch_cell_entries WHERE cell IN carray(?)", cells))
    if len(found) < len(cells) or any(type(blob) is not bytes or len(blob) % ENTRY.itemsize for blob in found.values()):
        raise DamageError("a cell of the index is missing or cut short")
    # An entry's bytes have a length of at least 1, and at most 128 in every dimension. `problems` looks at every entry.
    if not all(1e-4 < _SCALE.unpack_from(blob, -ENTRY.itemsize)[0] <= 1 for blob in found.values() if blob):
        raise DamageError("a cell of the index is garbled")
    return found


def _entries(sql: Statements, cell: int) -> Entries:
    return np.frombuffer(blobs(sql, np.array([cell]))[cell], ENTRY)


def update(sql: Statements, changed: Ints, stored: Stored) -> None:
    """Put the `changed` sketches where they now belong. Build or drop the index as the file's size asks."""
    try:
        if found := centres(sql):
            _Edit(sql, found).apply(changed, stored(changed))
            return
    except DamageError:
        clear(sql)
    if _holds(sql, index.INDEXED_FROM):
        try:
            _build(sql, stored)
        except DamageError:  # searches will say so; the app's commit must not fail for it
            clear(sql)


def problems(sql: Statements, late: Ints, stored: Stored) -> Iterator[tuple[int | None, str, str]]:
    """Where the index disagrees with the embeddings."""
    if (found := centres(sql)) is None:
        return
    indexed, members = [], "SELECT count(*) FROM sketch_cell_members WHERE sketch_id IN carray(?) AND cell = ?"
    for cell in found.ids.tolist():
        held = _entries(sql, cell)
        held = held[~np.isin(held["id"], late)]
        held = held[held["id"].argsort()]
        indexed.append(held["id"].copy())
        true = stored(held["id"])
        whole = len(held) == len(true.ids) == sql.value(members, held["id"], cell)
        with np.errstate(all="ignore"):
            if not (whole and (np.linalg.norm(decode(held) - true.values, axis=1) < CLOSE).all()):
                yield None, "sketch_cell_entries", f"cell {cell} disagrees with the vectors"
    everything = sql.ids("SELECT sketch_id FROM sketch_embeddings")
    for sketch in np.setdiff1d(everything, np.concatenate([late, *indexed])).tolist():
        yield sketch, "sketch_cell_entries", "is missing"


def clear(sql: Statements) -> None:
    for table in ("sketch_cells", "sketch_cell_entries", "sketch_cell_members"):
        sql.run(f"DELETE FROM {table}")
    sql.set("cells", None)


def _holds(sql: Statements, count: int) -> bool:
    """Whether that many sketches have an embedding. The checksums are as many or more, and far quicker to count."""
    tables = ("sketch_checksums", "sketch_embeddings")
    return all(sql.value(f"SELECT 1 FROM {table} LIMIT 1 OFFSET ?", count - 1) for table in tables)


def _build(sql: Statements, stored: Stored) -> None:
    clear(sql)
    ids = sql.ids("SELECT sketch_id FROM sketch_embeddings ORDER BY sketch_id")
    nothing = Centres(Vectors(ids[:0], np.empty((0, DIMENSIONS), np.float32)))
    for some in np.array_split(ids, len(ids) // ROUND + 1):
        _Edit(sql, centres(sql) or nothing).apply(some[:0], stored(some))


class _Edit:
    """One round of changes. Cells are written as it goes, so its memory does not grow with the index."""

    def __init__(self, sql: Statements, centres: Centres) -> None:
        self._sql, self._centres = sql, centres
        self._moved = False

    def apply(self, changed: Ints, added: Vectors) -> None:
        sql = self._sql
        strays = self._remove(changed)
        if self._moved and not (len(self._centres.ids) and _holds(sql, index.INDEXED_FROM // 2)):
            clear(sql)
            return
        self._place(np.concatenate([*strays, encode(added)]))
        if self._moved:
            sql.set("cells", os.urandom(8))

    def _remove(self, ids: Ints) -> list[Entries]:
        """Returns what was left in the cells that are dissolved."""
        sql, strays, dissolved = self._sql, [], []
        delete = "DELETE FROM sketch_cell_members WHERE sketch_id IN carray(?) RETURNING cell, sketch_id"
        leaving: dict[int, list[int]] = {}
        for cell, sketch in sql.rows(delete, ids):
            leaving.setdefault(cell, []).append(sketch)
        for cell, sketches in leaving.items():
            held = _entries(sql, cell)
            kept = held[~np.isin(held["id"], sketches)]
            if len(kept) < index.SMALLEST_SIZE:
                strays.append(kept)
                dissolved.append(cell)
            else:
                self._write(cell, kept)
        if dissolved:
            self._drop(np.array(dissolved))
            self._centres = Centres(Vectors(self._centres.ids, self._centres.values).without(np.array(dissolved)))
        return strays

    def _place(self, arriving: Entries) -> None:
        if not len(arriving):
            return
        if not len(self._centres.ids):
            self._regroup(self._centres.ids, arriving)
            return
        misplaced = [self._split(cell, loosen=True) for cell in self._append(arriving)]
        if len(arriving := np.concatenate([arriving[:0], *misplaced])):
            for cell in self._append(arriving):
                self._split(cell, loosen=False)

    def _append(self, arriving: Entries) -> list[int]:
        """Put each in the nearest cell. Returns the cells that are then too full."""
        homes = self._centres.nearest(decode(arriving))
        self._note_homes(arriving["id"], homes)
        order = homes.argsort(kind="stable")
        cells, starts = np.unique(homes[order], return_index=True)
        full = []
        for cell, new in zip(cells.tolist(), np.split(arriving[order], starts[1:]), strict=True):
            held = np.frombuffer(_entries(self._sql, cell).tobytes() + new.tobytes(), ENTRY)
            self._write(cell, held)
            if len(held) > index.LARGEST_SIZE:
                full.append(cell)
        return full

    def _split(self, cell: int, loosen: bool) -> Entries:
        """Regroup it with its neighbours. With `loosen`, take out and return the entries that lie nearer another."""
        centres = self._centres
        place = centres.ids.searchsorted(cell)
        if centres.ids[place : place + 1].tolist() != [cell]:  # it was among another's neighbours
            return np.empty(0, ENTRY)
        farness = -centres.nearness(centres.values[place])
        near = within_reach(farness, _NEIGHBOURS + 1)[: 2 * _NEIGHBOURS]  # copies of one sketch all tie
        group = union(centres.ids[near], np.array([cell]))
        held = np.frombuffer(b"".join(blobs(self._sql, group).values()), ENTRY)
        loose = np.zeros(len(held), bool)
        if loosen:
            around = union(within_reach(farness, _AROUND)[: 2 * _AROUND], centres.ids.searchsorted(group))
            loose = ~np.isin(Centres(Vectors(centres.ids, centres.values).take(around)).nearest(decode(held)), group)
            loose &= 2 * np.count_nonzero(loose) < len(held)
        self._regroup(group, held[~loose])
        return held[loose]

    def _regroup(self, old: Ints, held: Entries) -> None:
        """Replace the cells `old`, which hold `held`."""
        sql, centres = self._sql, Vectors(self._centres.ids, self._centres.values)
        made = partition(held, centres.only(old).values)
        ids = np.arange(len(made)) + centres.ids.max(initial=0) + 1
        self._drop(old)
        for cell, (centre, inside) in zip(ids.tolist(), made, strict=True):
            sql.run("REPLACE INTO sketch_cells (id, centre) VALUES (?, ?)", cell, centre.astype("<f4").tobytes())
            self._write(cell, inside)
            self._note_homes(inside["id"], np.full(len(inside), cell))
        self._centres = Centres(centres.without(old).joined(Vectors(ids, np.stack([centre for centre, _ in made]))))

    def _write(self, cell: int, held: Entries) -> None:
        self._sql.run("REPLACE INTO sketch_cell_entries (cell, entries) VALUES (?, ?)", cell, held.tobytes())

    def _note_homes(self, sketches: Ints, cells: Ints) -> None:
        insert = "REPLACE INTO sketch_cell_members (sketch_id, cell) VALUES (?, ?)"
        self._sql.run_many(insert, zip(sketches.tolist(), cells.tolist(), strict=True))

    def _drop(self, cells: Ints) -> None:
        self._sql.run("DELETE FROM sketch_cells WHERE id IN carray(?)", cells)
        self._sql.run("DELETE FROM sketch_cell_entries WHERE cell IN carray(?)", cells)
        self._moved = True
