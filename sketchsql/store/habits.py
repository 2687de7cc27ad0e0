"""Each author's habit forest, kept in line with the labelled rows, and what is stored for it at commit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.ink import Batch
from sketchsql.recognition import habit
from sketchsql.recognition.habit import HabitForest, StrokeSVM
from sketchsql.store import inks, parallel
from sketchsql.store.cells import ROUND
from sketchsql.store.classifiers import Author, Classifiers, parse_answer
from sketchsql.store.mirror import Mirror
from sketchsql.store.store import Store

OTHERS = 0.5  # what a match in everyone's forest counts for, beside the same match in the author's own
_STEPS = re.compile(rb"(?:[\x00-\x0d][\x00-\x02][\x00-\x08]{2})+")  # each class, sense, direction and relation in range


class _Example(NamedTuple):
    author: Author
    label: str
    steps: bytes


class Habits(Mirror):
    """Get it with `store.part(Habits)`. A forest is grown when it is first asked, and from then on changed in place."""

    def scores(self, batch: Batch, author: Author, *, exact: bool = False) -> dict[str, float]:
        """Every taught label's score for one drawing, from 0 to 1: max(own forest's, OTHERS · everyone's).

        For NULL, or an author with no examples, it is that of everyone's forest.
        """
        with self.store.snapshot():
            self.refresh()
            [drawing] = habit.describe(batch, self.classifier(author))
        everyone = self._forest(None)
        own = self._forest(author) if author in self._authors else everyone
        scores = everyone.scores(drawing, exact=exact)
        if own is everyone:
            return scores
        mine = own.scores(drawing, exact=exact)
        return {label: max(OTHERS * score, mine.get(label, 0.0)) for label, score in scores.items()}

    def classifier(self, author: Author) -> StrokeSVM:
        """The author's stroke classifier."""
        with self.store.snapshot():
            return _classifiers(self.store).get(author)

    def reload(self) -> None:
        self._examples: dict[int, _Example] = {}
        self._authors: dict[Author, set[int]] = {}
        self._forests: dict[Author, HabitForest] = {}  # None has everyone's
        self._digests = _classifiers(self.store).digests()
        self._add(_examples(self.store, None))

    def update(self, changed: Ints) -> None:
        before, self._digests = self._digests, _classifiers(self.store).digests()
        ids = set(changed.tolist())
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
            self._add(_examples(self.store, np.array(sorted(ids))))

    def _add(self, examples: dict[int, _Example]) -> None:
        self._examples.update(examples)
        for sketch, example in examples.items():
            self._authors.setdefault(example.author, set()).add(sketch)
            for owner in self._forests.keys() & {None, example.author}:
                self._forests[owner].add(_array(example.steps), example.label)

    def _forest(self, author: Author) -> HabitForest:
        if len(self._authors) == 1:
            author = None
        if author not in self._forests:
            forest, ids = HabitForest(), self._examples if author is None else self._authors[author]
            for (label, steps), times in Counter(self._examples[sketch][1:] for sketch in ids).items():
                forest.add(_array(steps), label, times)
            self._forests[author] = forest
        return self._forests[author]


def among(store: Store, ids: Ints, batch: Batch, author: Author) -> dict[str, float]:
    """One drawing's scores in a forest of just these sketches. Call it inside a snapshot."""
    [drawing], forest = habit.describe(batch, _classifiers(store).get(author)), HabitForest()
    for example in _examples(store, ids).values():
        forest.add(_array(example.steps), example.label)
    return forest.scores(drawing)


def _array(steps: bytes) -> Ints:
    return np.frombuffer(steps, np.uint8).reshape(-1, 4)


def _classifiers(store: Store) -> Classifiers:
    classifiers = store.part(Classifiers)
    classifiers.refresh()
    return classifiers


def _examples(store: Store, ids: Ints | None) -> dict[int, _Example]:
    """The labelled sketches with valid ink, among `ids` or of all. Steps not stored for them are worked out."""
    classifiers, condition = store.part(Classifiers), store.mark.condition
    trusted = condition.usable and condition.logged and store.setting("habits") == habit.version()
    stored = "sketch_habits" if trusted else "(SELECT NULL AS sketch_id, NULL AS classifier, NULL AS steps)"
    sql = f"""
        SELECT s.id, CAST(s.author AS BLOB), CAST(s.label AS BLOB), CAST(h.classifier AS INT), CAST(h.steps AS BLOB)
        FROM sketches AS s LEFT JOIN {stored} AS h ON h.sketch_id = s.id WHERE s.label > ''"""
    rows: Iterable[tuple[int, bytes | None, bytes, int | None, bytes | None]]
    rows = store.run(sql) if ids is None else store.run(f"{sql} AND s.id IN carray(?)", ids)
    examples, late = {}, defaultdict[int, dict[int, tuple[Author, str]]](dict)  # by the digest of their classifier
    for sketch, raw_author, raw_label, digest, steps in rows:
        author, label = store.text(raw_author), store.text(raw_label)
        if digest == classifiers.digest(author) and steps and _STEPS.fullmatch(steps):
            examples[sketch] = _Example(author, label, steps)
        else:
            late[classifiers.digest(author)][sketch] = author, label
    for named in late.values():
        author, _ = next(iter(named.values()))
        for found in parallel.mapped(partial(_steps, classifiers.get(author)), inks.read(store, np.array(list(named)))):
            examples |= {sketch: _Example(*named[sketch], steps) for sketch, steps in found.items()}
    return examples


def _steps(svm: StrokeSVM, rows: inks.Rows) -> dict[int, bytes]:
    drawings = habit.describe(Batch.of(rows.inks), svm) if rows.ids else []
    return {sketch: one.steps[: habit.DEPTH].tobytes() for sketch, one in zip(rows.ids, drawings, strict=True)}


def check_label(ink: object, name: object) -> None:
    """Called for each row that we write to sketch_stroke_labels. Raises SketchError if it is not a valid answer."""
    parse_answer(ink, name)


def _models_behind(store: Store) -> bool:
    learned = store.setting("stroke_labels") == store.setting("stroke_labels_learned")
    return not learned or store.setting("habits") != habit.version() or bool(store.part(Classifiers).unsaved)


def behind(store: Store) -> bool:
    """Whether `commit` has anything to write. Called on each writable connect."""
    _classifiers(store).check_stored()
    return _models_behind(store) or bool(store.value("SELECT 1 FROM sketch_habits WHERE classifier IS NULL LIMIT 1"))


def commit(store: Store) -> None:
    """Called inside every commit of ours, after the sketches are derived."""
    if _models_behind(store):
        _save_models(store)
    pending = store.ids("SELECT sketch_id FROM sketch_habits WHERE classifier IS NULL")
    for at in range(0, len(pending), ROUND):
        classifiers, examples = _classifiers(store), _examples(store, pending[at : at + ROUND])
        rows = [(sketch, classifiers.digest(example.author), example.steps) for sketch, example in examples.items()]
        store.run_many("REPLACE INTO sketch_habits (sketch_id, classifier, steps) VALUES (?, ?, ?)", rows)
    if len(pending):
        store.run("DELETE FROM sketch_habits WHERE classifier IS NULL")


def _save_models(store: Store) -> None:
    """Store the classifiers, and mark as pending the sketches that another classifier described."""
    classifiers = _classifiers(store)
    classifiers.save()
    if store.setting("habits") != habit.version():
        store.run("DELETE FROM sketch_habits")
        store.set("habits", habit.version())
    rows = store.rows("""
        SELECT s.id, CAST(s.author AS BLOB), CAST(h.classifier AS INT)
        FROM sketches AS s LEFT JOIN sketch_habits AS h ON h.sketch_id = s.id WHERE s.label > ''""")
    stale = [(sketch,) for sketch, author, digest in rows if digest != classifiers.digest(store.text(author))]
    store.run_many("REPLACE INTO sketch_habits (sketch_id) VALUES (?)", stale)
    store.set("stroke_labels_learned", store.setting("stroke_labels"))
