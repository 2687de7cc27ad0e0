"""The search methods: how each turns ink into a vector, and a distance into a similarity."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sketchsql import shape, topology
from sketchsql.arrays import Floats
from sketchsql.ink import Batch


class Method(NamedTuple):
    name: str
    column: str  # of sketch_vectors
    dimensions: int
    threshold: float  # the distance at which similarity reaches 0
    describe: Callable[[Batch], Floats]  # (drawings, dimensions), float32
    exact: bool  # whether to search every row, however large the file


def _features(batch: Batch) -> Floats:
    return topology.features(topology.relation_counts(topology.segment(batch))).astype(np.float32)


SHAPE = Method("shape", "embedding", shape.DIMENSIONS, shape.THRESHOLD, shape.embed, exact=False)
TOPOLOGY = Method("topology", "features", len(topology.RELATIONS), topology.THRESHOLD, _features, exact=True)
METHODS = {method.name: method for method in (SHAPE, SHAPE._replace(name="shape-exact", exact=True), TOPOLOGY)}


def similarity(distance: float, threshold: float) -> float:
    """The retrieval paper's formula: 1 − distance / threshold, and 0 beyond the threshold."""
    return 1 - distance / threshold if distance < threshold else 0.0
