"""An unfinished drawing's labels: it is compared with how examples looked when they were as far along."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Bools, Floats, Ints, offsets
from sketchsql.graphs import Graph
from sketchsql.ink import Batch, Ink
from sketchsql.recognition.answer import Score
from sketchsql.recognition.auto.descriptions import TOUCH, Descriptions
from sketchsql.recognition.auto.examples import Examples
from sketchsql.recognition.auto.scoring import ranked

SHARES = (1 / 3, 1 / 2, 2 / 3)  # of an example's ink, at which it is embedded as if unfinished

OPENINGS = Graph(Path(__file__).with_name("openings.onnx"), optimize=False)
COMPLETE = Graph(Path(__file__).with_name("complete.onnx"), optimize=False)

Opening = tuple[int, bool]  # an example's id, and whether it is taken as drawn from its other end
Begun = Callable[[list[Opening]], list[Floats]]  # gives what `begun` does, for each


def begun(ink: Ink, backwards: bool) -> Floats:
    """A drawing's embeddings when it had come to each of the SHARES: (shares, dimensions)."""
    way = -1 if backwards else 1
    points, lengths = Batch.of([ink]).points[::way], ink.lengths[::way]
    starts, steps = offsets(lengths)[:-1], np.empty(len(points))
    steps[1:], steps[starts] = np.abs(points[1:] - points[:-1]), TOUCH
    along, vectors = steps.cumsum(), []
    for reached in (share * along[-1] for share in SHARES):
        last = along.searchsorted(reached)
        part, strokes = points[: last + 1].copy(), starts.searchsorted(last, "right")
        if last > starts[strokes - 1]:  # the pen is on its way there
            part[last] -= (part[last] - part[last - 1]) * (along[last] - reached) / steps[last]
        cut = np.minimum(lengths, len(part) - starts)[:strokes]
        vectors.append(shape.embed(Batch(part, np.full(len(part), np.nan), cut, np.array([strokes]))))
    return np.concatenate(vectors)


def complete(query: Descriptions, examples: Examples, own: Bools, embedded: Begun) -> Iterator[Score]:
    """For one drawing: every label, best first, with the probability that the drawing will be of it."""
    if not len(examples):
        return iter([])
    rows, inputs = opened(query, examples, own, embedded)
    totals: dict[str, float] = {}
    [scores] = COMPLETE.run(["scores"], **inputs)
    for label, score in zip(examples.labels[rows].tolist(), scores.tolist(), strict=True):
        totals[label] = totals.get(label, 0) + score
    return ranked(totals, query, examples)


def opened(query: Descriptions, examples: Examples, own: Bools, embedded: Begun) -> tuple[Ints, dict[str, np.ndarray]]:
    """The rows of the most promising openings, and the inputs of the graph that scores them."""
    [openings] = OPENINGS.run(["openings"], **examples.inputs(query, own))
    rows, backwards = np.divmod(np.where(openings < 0, openings[0], openings), 2)  # an empty slot repeats the first
    parts = np.array(embedded(list(zip(examples.ids[rows].tolist(), (backwards > 0).tolist(), strict=True))))
    vectors, traces = examples.descriptions.take(rows)
    compared = {"vectors": vectors, "traces": traces, "own": own[rows], "begun": parts, "openings": openings}
    return rows, {"vector": query.vectors, "trace": query.traces, **compared}
