"""The labelled sketches that recognition keeps in memory: everyone's, an author's, or those of a list of ids."""

import numpy as np

from sketchsql.arrays import Bools, Ints, among
from sketchsql.index import cells
from sketchsql.recognition.auto import Descriptions, Examples
from sketchsql.store.derived.trace import TRACE
from sketchsql.store.query.shape import embeddings
from sketchsql.store.snapshot import Cache, Snapshot

_SAMPLE = 4  # examples of each label, where there are too many to hold them all
_EXAMPLE_BYTES = 600


def taught(snapshot: Snapshot, author: str | None, within: Ints | None) -> Taught:
    return snapshot.cache(Taught, author, None if within is None else within.tobytes())


def labels(snapshot: Snapshot, ids: Ints) -> dict[int, str]:
    """By id, for those that have one."""
    sql = "SELECT id, CAST(label AS BLOB) FROM main.sketches WHERE id IN carray(?) AND +label > ''"
    return {sketch: snapshot.text(label) for sketch, label in snapshot.run(sql, ids)}


def read(snapshot: Snapshot, ids: Ints) -> Examples:
    """The sketches among `ids` that have a label and valid ink, in order of id."""
    named = labels(snapshot, ids)
    shapes = embeddings(snapshot, np.array(sorted(named), np.int64))
    traces = TRACE.vectors(snapshot.derived(TRACE, shapes.ids))
    ids, vectors = shapes if len(traces.ids) == len(shapes.ids) else shapes.only(traces.ids)
    found = np.array([named[sketch] for sketch in ids.tolist()], object)
    return Examples(ids, found, Descriptions(vectors, traces.values))


class _Held(Cache):
    """One author's `examples`, or with None everyone's. Unless it is `whole`, it holds only a few of each label."""

    examples: Examples
    whole: bool

    def __init__(self, author: str | None) -> None:
        self._author = author
        self._whose = "?1 IS NULL" if author is None else "author = ?1"

    def reload(self, snapshot: Snapshot) -> None:
        self.whole = self._fits(snapshot)
        everything = f"SELECT id FROM main.sketches WHERE label > '' AND {self._whose}"
        ids = snapshot.ids(everything, self._author) if self.whole else self._sample(snapshot)
        self.examples = read(snapshot, ids)
        self.size = _EXAMPLE_BYTES * len(ids)

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        if not len(changed):
            return
        if self._fits(snapshot) != self.whole:
            self.reload(snapshot)
            return
        held = self.examples.ids
        kept = ~np.isin(held, changed)
        if self.whole:
            sql = f"SELECT id FROM main.sketches NOT INDEXED WHERE id IN carray(?2) AND {self._whose}"
            wanted = snapshot.ids(sql, self._author, changed)
        else:
            sample = self._sample(snapshot)
            kept &= np.isin(held, sample)
            wanted = np.setdiff1d(sample, held[kept])
        examples = self.examples if kept.all() else self.examples.take(kept.nonzero()[0])
        new = read(snapshot, wanted)
        self.examples = examples.joined(new) if len(new.ids) else examples

    def _fits(self, snapshot: Snapshot) -> bool:
        sql = f"SELECT 1 FROM main.sketches WHERE label > '' AND {self._whose} LIMIT 1 OFFSET ?2"
        return not snapshot.value(sql, self._author, cells.INDEXED_FROM)

    def _sample(self, snapshot: Snapshot) -> Ints:
        """It steps through the index from label to label, so its cost does not grow with the rows."""
        sql = f"""
            WITH RECURSIVE labels (name) AS (
                SELECT ''
                UNION ALL
                SELECT (SELECT min(label) FROM main.sketches WHERE label > name AND {self._whose})
                FROM labels WHERE name IS NOT NULL)
            SELECT s.id FROM labels CROSS JOIN main.sketches AS s WHERE name > '' AND s.id IN (
                SELECT id FROM main.sketches WHERE label = name AND {self._whose}
                ORDER BY author DESC, id DESC LIMIT ?2)"""
        return snapshot.ids(sql, self._author, _SAMPLE)


class Taught(Cache):
    """The `examples` that teach one author, and which are their `own`. `within` is the bytes of a list of ids."""

    examples: Examples
    own: Bools
    whole: bool

    def __init__(self, author: str | None, within: bytes | None) -> None:
        self._author = author
        self._within: Ints | None = None if within is None else np.frombuffer(within, np.int64)

    def reload(self, snapshot: Snapshot) -> None:
        everyone, within = snapshot.cache(_Held, None), self._within
        self.examples, self.whole = everyone.examples, everyone.whole
        if within is None:
            if not self.whole and self._author is not None:
                self.examples = self.examples.joined(snapshot.cache(_Held, self._author).examples)
        elif self.whole:  # then no vector is read, so leaving out each row in turn is quick
            self.examples = self.examples.take(np.flatnonzero(among(self.examples.ids, within)))
        else:
            self.whole = len(within) <= cells.INDEXED_FROM
            self.examples = read(snapshot, within if self.whole else self._sample(snapshot))
        if everyone.whole and self._author is not None:
            self.own = among(self.examples.ids, snapshot.cache(_Held, self._author).examples.ids)
        else:
            self.own = self.marks(snapshot, self.examples.ids)
        self.size = _EXAMPLE_BYTES * len(self.examples) + (0 if within is None else within.nbytes)

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        if len(changed) and (self._within is None or among(changed, self._within).any()):
            self.reload(snapshot)

    def marks(self, snapshot: Snapshot, ids: Ints) -> Bools:
        """Which of these sketches are the author's."""
        if self._author is None:
            return np.zeros(len(ids), bool)
        sql = "SELECT id FROM main.sketches WHERE id IN carray(?) AND +author = ?"
        return np.isin(ids, snapshot.ids(sql, ids, self._author))

    def _sample(self, snapshot: Snapshot) -> Ints:
        """A few of each label by the author, and as many by others."""
        sql = """
            SELECT id FROM (
                SELECT id, row_number() OVER (PARTITION BY label, author = ? IS TRUE ORDER BY id DESC) AS place
                FROM main.sketches WHERE id IN carray(?) AND +label > '')
            WHERE place <= ?"""
        return snapshot.ids(sql, self._author, self._within, _SAMPLE)
