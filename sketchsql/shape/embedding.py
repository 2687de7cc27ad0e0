"""Runs the graph that cleans a drawing and embeds it. `tools/train` defines the graph, and trains its weights."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.graphs import Graph
from sketchsql.ink import Batch

DIMENSIONS = 96
THRESHOLD = 1.4  # the median distance between drawings of different held-out classes, which training prints
GRAPH = Graph(Path(__file__).with_name("embedding.onnx"), optimize=False)  # it would run 3% faster, for 30 ms


class Reading(NamedTuple):
    """What the graph makes of one drawing. All is float32."""

    vector: Floats  # (DIMENSIONS,), of length 1
    path: Floats  # (2, samples), x above y: the cleaned ink at even steps, as drawn, in a box of size 1 about 0
    down: Floats  # (samples,): 1 where the pen came on the paper, and 0 where a stroke starts
    dashed: Floats  # (1,): the share of the path that bridges gaps between dashes


def embed(batch: Batch) -> Floats:
    """One unit vector for each drawing: float32 (drawings, DIMENSIONS). Similar shapes lie close together."""
    return np.array([vector for (vector,) in _run(GRAPH, ["vector"], batch)])


def read(batch: Batch, graph: Graph = GRAPH) -> Iterator[Reading]:
    """Each drawing's vector, with its cleaned ink."""
    return map(Reading._make, _run(graph, list(Reading._fields), batch))


def version() -> str:
    """A name for the graph. Vectors of different versions cannot be compared."""
    return GRAPH.digest


def _run(graph: Graph, outputs: list[str], batch: Batch) -> Iterator[list[np.ndarray]]:
    """The graph takes one drawing a run, so nothing else in a batch can sway its vector."""
    points = batch.drawn.view(np.float64).reshape(-1, 2)  # as drawn: only its units tell a slipped tap from a swipe
    lengths, first, start = batch.lengths.astype(np.int32), 0, 0
    for count in batch.counts.tolist():
        own = lengths[first : first + count]
        end = start + sum(own.tolist())
        yield graph.run(outputs, points=points[start:end], lengths=own)
        first, start = first + count, end
