"""Reading a page into the symbols that a file's labelled rows teach."""

from collections.abc import Iterable, Sequence

import numpy as np

from sketchsql import spotting
from sketchsql.arrays import Ints
from sketchsql.ink import Batch, Ink
from sketchsql.recognition.auto import Examples
from sketchsql.results import Symbol
from sketchsql.store import inks
from sketchsql.store.query.examples import Held, HeldWithin
from sketchsql.store.query.recognize import recognize
from sketchsql.store.snapshot import Cache, Snapshot
from sketchsql.store.store import Store

_EXAMPLE_BYTES = 1000  # with its silhouette


def symbols(
    store: Store, page: Ink, author: str | None, within: Ints | None, marked: Sequence[Iterable[int]]
) -> list[Symbol]:
    """The surest first. `marked` are groups of strokes that the page's own file has."""
    with store.snapshot() as snapshot:
        taught = snapshot.cache(_Taught, None if within is None else within.tobytes())
        if taught.vocabulary is None:
            return []
        locator = spotting.Locator(page)
        found = spotting.read(spotting.Survey(locator.pieces, marked), taught.vocabulary)
        if not len(found.labels):
            return []
        drawings = found.groups.drawings(locator.pieces.batch, found.turns).slices(range(len(found.labels)), 1)
        labels = [
            spotting.name(taught.names[label], recognize(store, drawing, author, within).scores, author is not None)
            for label, drawing in zip(found.labels.tolist(), drawings, strict=True)
        ]
    rows = zip(labels, found.chances.tolist(), found.groups.split(), strict=True)
    return [Symbol(label, score, *locator.locate(some.tolist())) for label, score, some in rows]


class _Taught(Cache):
    """The examples that recognition holds, as a `vocabulary` if there are any. `within` is the bytes of ids."""

    def __init__(self, within: bytes | None) -> None:
        self._within = within
        self._examples: Examples | None = None

    def reload(self, snapshot: Snapshot) -> None:
        held = snapshot.cache(Held, None) if self._within is None else snapshot.cache(HeldWithin, self._within, None)
        if held.examples is self._examples:
            return
        examples = self._examples = held.examples
        names, labels = np.unique(examples.labels, return_inverse=True)

        def drawings(rows: Ints) -> Batch:
            return Batch.of(inks.exactly(snapshot, examples.ids[rows]))

        self.names: list[str] = names.tolist()
        self.vocabulary = spotting.Vocabulary(examples.embeddings, labels, drawings) if len(labels) else None
        self.size = _EXAMPLE_BYTES * len(labels)
