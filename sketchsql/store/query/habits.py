"""Each author's habit forest, kept in line with the labelled rows."""

from collections import Counter, defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.ink import Batch
from sketchsql.recognition import habit
from sketchsql.recognition.answer import Answer
from sketchsql.recognition.habit import HabitForest, StrokeSVM
from sketchsql.store import inks, slim
from sketchsql.store.classifiers import Author, Classifiers
from sketchsql.store.snapshot import Cache, Snapshot
from sketchsql.store.store import Store
from sketchsql.store.threads import mapped

_AMONG = "id IN carray(?) AND +label > ''"
_EXAMPLE_BYTES = 1000  # with its share of the forests


class _Example(NamedTuple):
    author: Author
    label: str
    steps: bytes


def recognize(store: Store, batch: Batch, author: Author, exact: bool, within: Ints | None) -> Answer:
    """Every taught label's score for one drawing, from 0 to 1."""
    with store.snapshot() as snapshot:
        if snapshot.mark.state.slim:
            raise slim.lacking("habits")
        forests = snapshot.cache(_Forests) if within is None else snapshot.cache(_Forests, within.tobytes())
        [drawing] = habit.describe(batch, classifier(store, author))
    return habit.answer(drawing, forests.of(author), forests.of(None), exact)


def classifier(store: Store, author: Author) -> StrokeSVM:
    """The author's stroke classifier."""
    with store.snapshot() as snapshot:
        return snapshot.cache(Classifiers).get(snapshot, author)


class _Forests(Cache):
    """Of all rows, or of the ids whose bytes are `within`. A forest is grown when first asked, then kept."""

    def __init__(self, within: bytes | None = None) -> None:
        self._within: Ints | None = None if within is None else np.frombuffer(within, np.int64)

    def of(self, author: Author) -> HabitForest:
        """For None, or an author with no examples, everyone's."""
        if len(self._authors) == 1 or author not in self._authors:
            author = None
        if author not in self._forests:
            forest, ids = HabitForest(), self._examples if author is None else self._authors[author]
            for (label, path), times in Counter(self._examples[sketch][1:] for sketch in ids).items():
                forest.add(_array(path), label, times)
            self._forests[author] = forest
        return self._forests[author]

    def reload(self, snapshot: Snapshot) -> None:
        self._examples: dict[int, _Example] = {}
        self._authors: dict[Author, set[int]] = {}
        self._forests: dict[Author, HabitForest] = {}  # None has everyone's
        self._digests = snapshot.cache(Classifiers).digests()
        self._add(_examples(snapshot, self._within))

    def update(self, snapshot: Snapshot, changed: Ints) -> None:
        before, self._digests = self._digests, snapshot.cache(Classifiers).digests()
        ids = set((changed if self._within is None else np.intersect1d(changed, self._within)).tolist())
        for author, _ in before.items() ^ self._digests.items():  # their strokes may have other classes now
            ids.update(self._authors.get(author, ()))
        for sketch in ids:
            if example := self._examples.pop(sketch, None):
                self._authors[example.author].remove(sketch)
                if not self._authors[example.author]:
                    del self._authors[example.author]
                for owner in self._forests.keys() & {None, example.author}:
                    self._forests[owner].remove(_array(example.steps), example.label)
        if ids:
            self._add(_examples(snapshot, np.array(sorted(ids))))

    def _add(self, examples: dict[int, _Example]) -> None:
        self._examples.update(examples)
        self.size = _EXAMPLE_BYTES * len(self._examples)
        for sketch, example in examples.items():
            self._authors.setdefault(example.author, set()).add(sketch)
            for owner in self._forests.keys() & {None, example.author}:
                self._forests[owner].add(_array(example.steps), example.label)


def _array(path: bytes) -> Ints:
    return np.frombuffer(path, np.uint8).reshape(-1, 4)


def _examples(snapshot: Snapshot, ids: Ints | None) -> dict[int, _Example]:
    """The labelled sketches with valid ink, among `ids` or of all. Few files use these, so no commit pays for them."""
    sql = "SELECT id, CAST(author AS BLOB), CAST(label AS BLOB) FROM main.sketches WHERE"
    rows = snapshot.run(f"{sql} label > ''") if ids is None else snapshot.run(f"{sql} {_AMONG}", ids)
    named = {sketch: (snapshot.text(author), snapshot.text(label)) for sketch, author, label in rows}
    classifiers, by_classifier = snapshot.cache(Classifiers), defaultdict[int, list[int]](list)
    for sketch, (author, _) in named.items():
        by_classifier[classifiers.digest(author)].append(sketch)
    examples: dict[int, _Example] = {}
    for sketches in by_classifier.values():
        svm = classifiers.get(snapshot, named[sketches[0]][0])
        for found in mapped(partial(_steps, svm), inks.read(snapshot, np.array(sketches))):
            examples |= {sketch: _Example(*named[sketch], steps) for sketch, steps in found.items()}
    return examples


def _steps(svm: StrokeSVM, rows: inks.Inks) -> dict[int, bytes]:
    drawings = habit.describe(rows.batch, svm) if rows.ids else []
    return {sketch: one.steps[: habit.DEPTH].tobytes() for sketch, one in zip(rows.ids, drawings, strict=True)}
