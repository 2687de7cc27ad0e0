"""The labelled sketches that recognition keeps in memory: everyone's, an author's, or those of a list of ids."""

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.index import cells
from sketchsql.recognition.auto import Examples
from sketchsql.store.derived.trace import TRACE
from sketchsql.store.query.shape import embeddings
from sketchsql.store.snapshot import Cache, Snapshot

_SAMPLE = 4  # examples of each label, where there are too many to hold them all
_EXAMPLE_BYTES = 600


def read(snapshot: Snapshot, ids: Ints, author: str | None) -> Examples:
    """The sketches among `ids` that have a label and valid ink, in order of id."""
    sql = "SELECT id, CAST(label AS BLOB), author = ? FROM main.sketches WHERE id IN carray(?) AND +label > ''"
    rows = {sketch: (label, own) for sketch, label, own in snapshot.run(sql, author, ids)}
    shapes = embeddings(snapshot, np.array(sorted(rows), np.int64))
    traces = TRACE.vectors(snapshot.derived(TRACE, shapes.ids))
    ids, vectors = shapes if len(traces.ids) == len(shapes.ids) else shapes.only(traces.ids)
    found = [rows[sketch] for sketch in ids.tolist()]
    labels, own = np.array([snapshot.text(row[0]) for row in found], object), np.array([row[1] for row in found], bool)
    return Examples(ids, labels, own, vectors, traces.values)


class Held(Cache):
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
        self.examples = read(snapshot, ids, self._author)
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
        new = read(snapshot, wanted, self._author)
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


class HeldWithin(Cache):
    """The same for the rows of a list, with the author's own marked. `within` is the bytes of the ids."""

    examples: Examples
    whole: bool

    def __init__(self, within: bytes, author: str | None) -> None:
        self._ids: Ints = np.frombuffer(within, np.int64)
        self._author = author

    def reload(self, snapshot: Snapshot) -> None:
        everyone = snapshot.cache(Held, None)
        if everyone.whole:  # then nothing is read, so leaving out each row in turn is quick
            examples = everyone.examples.take(np.isin(everyone.examples.ids, self._ids).nonzero()[0])
            mine = examples.ids[:0] if self._author is None else snapshot.cache(Held, self._author).examples.ids
            self.examples, self.whole = examples._replace(own=np.isin(examples.ids, mine)), True
        else:
            self.whole = len(self._ids) <= cells.INDEXED_FROM
            self.examples = read(snapshot, self._ids if self.whole else self._sample(snapshot), self._author)
        self.size = self._ids.nbytes + _EXAMPLE_BYTES * len(self.examples.ids)

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        if np.isin(changed, self._ids).any():
            self.reload(snapshot)

    def _sample(self, snapshot: Snapshot) -> Ints:
        """A few of each label by the author, and as many by others."""
        sql = """
            SELECT id FROM (
                SELECT id, row_number() OVER (PARTITION BY label, author = ? IS TRUE ORDER BY id DESC) AS place
                FROM main.sketches WHERE id IN carray(?) AND +label > '')
            WHERE place <= ?"""
        return snapshot.ids(sql, self._author, self._ids, _SAMPLE)
