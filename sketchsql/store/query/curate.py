"""What is worth a look in a collection. Nothing here writes."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from sketchsql import curation
from sketchsql.arrays import Ints
from sketchsql.ink import Ink
from sketchsql.results import Suspect
from sketchsql.store import inks, slim
from sketchsql.store.query.shape import embeddings
from sketchsql.store.snapshot import Cache, Snapshot
from sketchsql.store.store import Store

_KEPT_INKS = 1024  # that are held while copies are compared


def suspects(store: Store, within: Ints | None) -> list[Suspect]:
    with store.snapshot() as snapshot:
        labelled = snapshot.run("SELECT id, CAST(label AS BLOB) FROM main.sketches WHERE label > ''")
        names = {sketch: snapshot.text(label) for sketch, label in labelled.fetchall()}
        originals = _originals(snapshot, within)
        ids, vectors = embeddings(snapshot, np.array(sorted(names.keys() & originals.keys()), np.int64))
    listed, numbers = ids.tolist(), dict[str, int]()
    labels = np.array([numbers.setdefault(names[sketch], len(numbers)) for sketch in listed], np.intp)
    copy_of = np.unique([originals[sketch] for sketch in listed], return_inverse=True)[1]
    rows, like, scores = curation.suspects(vectors, labels, copy_of)
    found = zip(ids[rows].tolist(), ids[like].tolist(), scores.tolist(), strict=True)
    return [Suspect(sketch, names[sketch], names[other], score, other) for sketch, other, score in found]


def duplicates(store: Store, within: Ints | None) -> list[list[int]]:
    """The ids of each drawing that is stored more than once, the first stored first."""
    kin = defaultdict(list)
    with store.snapshot() as snapshot:
        for sketch, original in _originals(snapshot, within).items():
            kin[original].append(sketch)
    return [ids for ids in kin.values() if len(ids) > 1]


def clusters(store: Store, within: Ints | None) -> list[list[int]]:
    with store.snapshot() as snapshot:
        bare = snapshot.ids("SELECT id FROM main.sketches WHERE label IS NULL OR label = '' ORDER BY id")
        ids, vectors = embeddings(snapshot, bare if within is None else np.intersect1d(bare, within))
    return [ids[rows].tolist() for rows in curation.clusters(vectors)]


def _originals(snapshot: Snapshot, within: Ints | None) -> dict[int, int]:
    return snapshot.cache(_Originals, None if within is None else within.tobytes()).of


class _Originals(Cache):
    """`of` gives, for each sketch with valid ink, the first that is the same drawing. `within` is the bytes of ids."""

    def __init__(self, within: bytes | None) -> None:
        self._within = None if within is None else np.frombuffer(within, np.int64)
        self._checksums: dict[int, int] = {}

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        """A new label changes nothing, and labels are what a review edits."""
        changed = changed if self._within is None else np.intersect1d(changed, self._within)
        now = {pair for rows in inks.read(snapshot, changed) for pair in zip(rows.ids, rows.checksums, strict=True)}
        if now != {(sketch, self._checksums[sketch]) for sketch in changed.tolist() if sketch in self._checksums}:
            self.reload(snapshot)

    def reload(self, snapshot: Snapshot) -> None:
        slim.require_ink(snapshot, snapshot.mark.state)
        wanted = snapshot.ids("SELECT id FROM main.sketches") if self._within is None else self._within
        ids, checksums, prints = list[int](), list[int](), []
        for rows in inks.read(snapshot, wanted):
            if rows.ids:
                ids += rows.ids
                checksums += rows.checksums
                prints.append(curation.fingerprints(rows.batch))

        @lru_cache(_KEPT_INKS)
        def ink(row: int) -> Ink:
            return inks.exactly(snapshot, np.array([ids[row]]))[0]

        originals = curation.copies(np.vstack(prints), ink).tolist() if ids else []
        self.of = {sketch: ids[row] for sketch, row in zip(ids, originals, strict=True)}
        self._checksums = dict(zip(ids, checksums, strict=True))
        self.size = 200 * len(ids)
