"""Reading a page into the symbols that a file's labelled rows teach."""

from collections.abc import Iterable, Sequence

import numpy as np

from sketchsql import spotting
from sketchsql.arrays import Ints
from sketchsql.ink import Batch, Ink
from sketchsql.recognition.auto import Examples
from sketchsql.results import Symbol
from sketchsql.store import inks, slim
from sketchsql.store.query.examples import taught
from sketchsql.store.query.recognize import recognize_each
from sketchsql.store.snapshot import Cache, Snapshot
from sketchsql.store.store import Store

_EXAMPLE_BYTES = 1000  # with its silhouette


def symbols(
    store: Store, page: Ink, author: str | None, within: Ints | None, marked: Sequence[Iterable[int]]
) -> list[Symbol]:
    """The surest first. `marked` are groups of strokes that the page's own file has."""
    with store.snapshot() as snapshot:
        vocabulary = snapshot.cache(_Vocabulary, None if within is None else within.tobytes())
        if vocabulary.matcher is None:
            return []
        locator = spotting.Locator(page)
        found = spotting.read(spotting.Survey(locator.pieces, marked), vocabulary.matcher)
        if not len(found.labels):
            return []
        answers = recognize_each(store, found.groups.drawings(locator.pieces.batch, found.turns), author, within)
    rows = zip(found.labels.tolist(), answers, found.chances.tolist(), found.groups.split(), strict=True)
    return [
        Symbol(
            spotting.name(vocabulary.names[label], answer.scores, author is not None), score, *locator.locate(pieces)
        )
        for label, answer, score, pieces in rows
    ]


class _Vocabulary(Cache):
    """The examples that recognition holds, as a `matcher` if there are any. `within` is the bytes of ids."""

    def __init__(self, within: bytes | None) -> None:
        self._within = within
        self._examples: Examples | None = None

    def reload(self, snapshot: Snapshot) -> None:
        within = None if self._within is None else np.frombuffer(self._within, np.int64)
        examples = taught(snapshot, None, within).examples
        if examples is self._examples:
            return

        def drawings(rows: Ints) -> Batch:
            slim.require_ink(snapshot, snapshot.mark.state)
            return Batch.of(inks.exactly(snapshot, examples.ids[rows]))

        self._examples, self.names, self.size = examples, examples.names, _EXAMPLE_BYTES * len(examples)
        vectors = examples.descriptions.vectors
        self.matcher = spotting.Vocabulary(vectors, examples.numbers, drawings) if len(examples) else None
