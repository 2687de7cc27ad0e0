"""The index's tables: reading cells for a search, and keeping them whole and balanced at commit."""

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.errors import DamageError
from sketchsql.index import cells as index
from sketchsql.index.cells import ENTRY, Centres, Entries, decode, encode, partition
from sketchsql.index.vectors import Vectors, within_reach
from sketchsql.methods import SHAPE
from sketchsql.store import vectors
from sketchsql.store.store import Mark, Store

ROUND = 32_768  # sketches placed at once: a cell is then rewritten once for many of them
_NEIGHBOURS = 4  # cells regrouped with one that is split, since some of their sketches lie nearer the new centres
_CACHED_BYTES = 128 * 2**20


class Cells:
    """The cells as a search reads them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._mark: Mark | None = None
        self._layout: object = None
        self._centres: Centres | None = None
        self._cached: dict[int, bytes] = {}
        self._bytes = 0

    def centres(self) -> Centres | None:
        """None if the file has no index. Call it before `read`, in the same snapshot."""
        store = self._store
        if self._mark != store.mark:
            self._cached, self._bytes = {}, 0
            self._mark, self._centres = store.mark, self.current() if store.mark.condition.usable else None
        return self._centres

    def current(self) -> Centres | None:
        """The centres as they are now, even in the middle of a commit. They are read again only if they have moved."""
        store = self._store
        if (layout := store.setting("cells")) is None:
            return None
        if layout != self._layout:
            found = vectors.unpack(store.rows("SELECT id, centre FROM sketch_cells ORDER BY id"), SHAPE)
            if not len(found.ids):
                raise DamageError("the index has lost its cells")
            self._loaded, self._layout = Centres(found), layout
        return self._loaded

    def read(self, cells: Ints) -> Entries:
        if self._bytes > _CACHED_BYTES:
            self._cached, self._bytes = {}, 0
        wanted, cached = cells.tolist(), self._cached
        if missing := [cell for cell in wanted if cell not in cached]:
            for cell, blob in _blobs(self._store, np.array(missing)).items():
                cached[cell] = blob
                self._bytes += len(blob)
        return np.frombuffer(b"".join([cached[cell] for cell in wanted]), ENTRY)


def _blobs(store: Store, cells: Ints) -> dict[int, bytes]:
    blobs = dict(store.rows("SELECT cell, entries FROM sketch_cell_entries WHERE cell IN carray(?)", cells))
    if len(blobs) < len(cells) or any(type(blob) is not bytes or len(blob) % ENTRY.itemsize for blob in blobs.values()):
        raise DamageError("a cell of the index is missing or cut short")
    # An entry's bytes have a length of at least 127, and at most 127 in every dimension.
    scales = np.frombuffer(b"".join(blobs.values()), ENTRY)["scale"]
    if len(scales) and not 1e-4 < scales.min() <= scales.max() < 1 / 126:
        raise DamageError("a cell of the index is garbled")
    return blobs


def entries(store: Store, cell: int) -> Entries:
    return np.frombuffer(_blobs(store, np.array([cell]))[cell], ENTRY)


def update(store: Store, changed: Ints, added: Vectors) -> None:
    """Take the `changed` sketches out of the index and put `added` in. Build or drop it as the file's size asks."""
    try:
        if centres := store.part(Cells).current():
            _Edit(store, centres).apply(changed, added)
            return
    except DamageError:
        clear(store)
    if _holds(store, index.INDEXED_FROM):
        try:
            _build(store)
        except DamageError:  # searches will say so; the app's commit must not fail for it
            clear(store)


def clear(store: Store) -> None:
    store.run("DELETE FROM sketch_cells; DELETE FROM sketch_cell_entries; DELETE FROM sketch_cell_members")
    store.set("cells", None)


def _holds(store: Store, count: int) -> bool:
    return bool(store.value("SELECT 1 FROM sketch_derived INDEXED BY sketch_by_topology LIMIT 1 OFFSET ?", count - 1))


def _build(store: Store) -> None:
    clear(store)
    ids = store.ids("SELECT sketch_id FROM sketch_derived ORDER BY sketch_id")
    for some in np.array_split(ids, len(ids) // ROUND + 1):
        centres = store.part(Cells).current() or Centres(vectors.unpack([], SHAPE))
        _Edit(store, centres).apply(some[:0], vectors.stored(store, SHAPE, some))


class _Edit:
    """One round of changes. Cells are written as it goes, so its memory does not grow with the index."""

    def __init__(self, store: Store, centres: Centres) -> None:
        self._store, self._centres = store, centres
        self._moved = False

    def apply(self, changed: Ints, added: Vectors) -> None:
        store = self._store
        strays = self._remove(changed)
        if self._moved and not (len(self._centres.ids) and _holds(store, index.INDEXED_FROM // 2)):
            clear(store)
            return
        self._place(np.concatenate([*strays, encode(added)]))
        if self._moved:
            store.run("REPLACE INTO sketch_settings (name, value) VALUES ('cells', random())")

    def _remove(self, ids: Ints) -> list[Entries]:
        """Returns what was left in the cells that are dissolved."""
        store, strays, dissolved = self._store, [], []
        sql = "DELETE FROM sketch_cell_members WHERE sketch_id IN carray(?) RETURNING cell, sketch_id"
        leaving: dict[int, list[int]] = {}
        for cell, sketch in store.rows(sql, ids):
            leaving.setdefault(cell, []).append(sketch)
        for cell, sketches in leaving.items():
            held = entries(store, cell)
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
        homes = self._centres.nearest(decode(arriving))
        self._enrol(arriving["id"], homes)
        order = homes.argsort(kind="stable")
        cells, starts = np.unique(homes[order], return_index=True)
        full = set()
        for cell, new in zip(cells.tolist(), np.split(arriving[order], starts[1:]), strict=True):
            held = np.frombuffer(entries(self._store, cell).tobytes() + new.tobytes(), ENTRY)
            self._write(cell, held)
            if len(held) > index.LARGEST_SIZE:
                full.add(cell)
        while full:
            centres = self._centres
            nearness = centres.nearness(centres.values[centres.ids.searchsorted(cell := full.pop())])
            near = within_reach(-nearness, _NEIGHBOURS + 1)[: 2 * _NEIGHBOURS]  # copies of one sketch all tie
            group = np.union1d(centres.ids[near], [cell])
            full -= set(group.tolist())
            self._regroup(group, np.frombuffer(b"".join(_blobs(self._store, group).values()), ENTRY))

    def _regroup(self, old: Ints, held: Entries) -> None:
        """Replace the cells `old`, which hold `held`."""
        store, centres = self._store, Vectors(self._centres.ids, self._centres.values)
        made = partition(held, centres.only(old).values)
        ids = np.arange(len(made)) + centres.ids.max(initial=0) + 1
        self._drop(old)
        for cell, (centre, inside) in zip(ids.tolist(), made, strict=True):
            store.run("INSERT INTO sketch_cells (id, centre) VALUES (?, ?)", cell, centre.astype("<f4").tobytes())
            self._write(cell, inside)
            self._enrol(inside["id"], np.full(len(inside), cell))
        self._centres = Centres(centres.without(old).joined(Vectors(ids, np.stack([centre for centre, _ in made]))))

    def _write(self, cell: int, held: Entries) -> None:
        self._store.run("REPLACE INTO sketch_cell_entries (cell, entries) VALUES (?, ?)", cell, held.tobytes())

    def _enrol(self, sketches: Ints, cells: Ints) -> None:
        sql = "REPLACE INTO sketch_cell_members (sketch_id, cell) VALUES (?, ?)"
        self._store.run_many(sql, zip(sketches.tolist(), cells.tolist(), strict=True))

    def _drop(self, cells: Ints) -> None:
        self._store.run("DELETE FROM sketch_cells WHERE id IN carray(?)", cells)
        self._store.run("DELETE FROM sketch_cell_entries WHERE cell IN carray(?)", cells)
        self._moved = True
