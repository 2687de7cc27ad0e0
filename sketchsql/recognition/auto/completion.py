"""An unfinished drawing's labels: it is compared with how examples looked when they were as far along."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Bools, Ints, offsets, ranges
from sketchsql.graphs import Graph
from sketchsql.ink import Batch
from sketchsql.recognition.answer import Score
from sketchsql.recognition.auto.descriptions import Descriptions
from sketchsql.recognition.auto.examples import Examples
from sketchsql.recognition.auto.scoring import ranked

SHARES = (0.2, 0.33, 0.46, 0.59, 0.72, 0.85, 1.0)  # of an example's ink, at each of its stages

OPENINGS = Graph(Path(__file__).with_name("openings.onnx"))
COMPLETE = Graph(Path(__file__).with_name("complete.onnx"))

Opening = tuple[int, bool]  # an example's id, and whether it is taken as drawn from its other end
Staged = Callable[[list[Opening]], list[Descriptions]]  # gives the `stages` of each


def stages(drawing: Batch, backwards: bool) -> Descriptions:
    """One drawing as it was at each of the SHARES."""
    [reading] = shape.read(drawing)
    points, first = reading.path[0] + 1j * reading.path[1].astype(float), reading.down == 0
    if backwards:
        points, first = points[::-1], np.roll(first, -1)[::-1]
    sizes = np.ceil(len(points) * np.array(SHARES)).astype(np.intp)
    chosen = ranges(np.zeros_like(sizes), sizes)
    lengths = np.diff(np.flatnonzero(first[chosen]), append=len(chosen))
    counts = np.add.reduceat(first[chosen], offsets(sizes)[:-1], dtype=np.intp)
    return Descriptions.of(Batch(points[chosen], np.full(len(chosen), np.nan), lengths, counts))


def complete(query: Descriptions, examples: Examples, own: Bools, staged: Staged) -> Iterator[Score]:
    """For one drawing: every label, best first, with the probability that the drawing will be of it."""
    if not len(examples):
        return iter([])
    rows, inputs = opened(query, examples, own, staged)
    totals: dict[str, float] = {}
    [scores] = COMPLETE.run(["scores"], **inputs)
    for label, score in zip(examples.labels[rows].tolist(), scores.tolist(), strict=True):
        totals[label] = totals.get(label, 0) + score
    return ranked(totals, query, examples)


def opened(query: Descriptions, examples: Examples, own: Bools, staged: Staged) -> tuple[Ints, dict[str, np.ndarray]]:
    """The rows of the most promising openings, and the inputs of the graph that scores them."""
    [openings] = OPENINGS.run(["openings"], **examples.inputs(query, own))
    rows, backwards = np.divmod(np.where(openings < 0, openings[0], openings), 2)  # an empty slot repeats the first
    wanted = zip(examples.ids[rows].tolist(), (backwards > 0).tolist(), strict=True)
    vectors, traces = Descriptions.joined(staged(list(wanted)))
    compared = {"vectors": vectors, "traces": traces, "openings": openings, "own": own[rows]}
    return rows, {"vector": query.vectors, "trace": query.traces, **compared}
