"""The labelled sketches that recognition keeps in memory: everyone's, and those of each author who has asked."""

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.index import cells
from sketchsql.methods import SHAPE
from sketchsql.recognition.auto import Examples
from sketchsql.store import vectors
from sketchsql.store.mirror import Mirror
from sketchsql.store.store import Store

_SAMPLE = 4  # examples of each label, on a shelf that cannot hold them all


def read(store: Store, ids: Ints, author: str | None) -> Examples:
    """The sketches among `ids` that have a label and valid ink, in order of id. Call it inside a snapshot."""
    sql = "SELECT id, CAST(label AS BLOB), author = ? FROM sketches WHERE id IN carray(?) AND +label > ''"
    rows = {sketch: (label, own) for sketch, label, own in store.run(sql, author, ids)}
    ids, embeddings = vectors.vectors(store, SHAPE, np.array(sorted(rows), np.int64))
    found = [rows[sketch] for sketch in ids.tolist()]
    labels, own = np.array([store.text(row[0]) for row in found], object), np.array([row[1] for row in found], bool)
    return Examples(ids, labels, own, embeddings, vectors.vectors(store, vectors.TRACE, ids).values)


class Shelf(Mirror):
    """One author's `examples`, or with None everyone's. Unless it is `whole`, it holds only a few of each label."""

    examples: Examples
    whole: bool

    def __init__(self, store: Store, author: str | None) -> None:
        super().__init__(store)
        self._author = author
        self._whose = "?1 IS NULL" if author is None else "author = ?1"

    def reload(self) -> None:
        self.whole = self._fits()
        everything = f"SELECT id FROM sketches WHERE label > '' AND {self._whose}"
        ids = self.store.ids(everything, self._author) if self.whole else self._sample()
        self.examples = read(self.store, ids, self._author)

    def update(self, changed: Ints) -> None:
        if not len(changed):
            return
        if self._fits() != self.whole:
            self.reload()
            return
        held = self.examples.ids
        kept = ~np.isin(held, changed)
        if self.whole:
            sql = f"SELECT id FROM sketches NOT INDEXED WHERE id IN carray(?2) AND {self._whose}"
            wanted = self.store.ids(sql, self._author, changed)
        else:
            sample = self._sample()
            kept &= np.isin(held, sample)
            wanted = np.setdiff1d(sample, held[kept])
        examples = self.examples if kept.all() else self.examples.take(kept.nonzero()[0])
        new = read(self.store, wanted, self._author)
        self.examples = examples.joined(new) if len(new.ids) else examples

    def _fits(self) -> bool:
        sql = f"SELECT 1 FROM sketches WHERE label > '' AND {self._whose} LIMIT 1 OFFSET ?2"
        return not self.store.value(sql, self._author, cells.INDEXED_FROM)

    def _sample(self) -> Ints:
        """It steps through the index from label to label, so its cost does not grow with the rows."""
        sql = f"""
            WITH RECURSIVE labels (name) AS (
                SELECT ''
                UNION ALL
                SELECT (SELECT min(label) FROM sketches WHERE label > name AND {self._whose})
                FROM labels WHERE name IS NOT NULL)
            SELECT s.id FROM labels CROSS JOIN sketches AS s WHERE name > '' AND s.id IN (
                SELECT id FROM sketches WHERE label = name AND {self._whose} ORDER BY author DESC, id DESC LIMIT ?2)"""
        return self.store.ids(sql, self._author, _SAMPLE)
