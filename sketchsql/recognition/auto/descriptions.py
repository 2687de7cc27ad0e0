"""What is compared of a drawing: its embedding and its pen trace."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sketchsql import shape
from sketchsql.arrays import Floats, Ints
from sketchsql.graphs import Graph
from sketchsql.ink import Batch

TRACE = Graph(Path(__file__).with_name("trace.onnx"), optimize=False)
TRACE_BYTES = 133
TOUCH = 0.06  # of a drawing's size: the length that putting the pen down counts for, so that dots get a step


class Descriptions(NamedTuple):
    """Those of several drawings, or without the first dimension, of one."""

    vectors: Floats  # float32 (drawings, shape.DIMENSIONS)
    traces: Ints  # int8 (drawings, TRACE_BYTES)

    @classmethod
    def of(cls, batch: Batch) -> Descriptions:
        return cls(*map(np.array, zip(*describe(batch), strict=True)))

    @classmethod
    def joined(cls, parts: Iterable[Descriptions]) -> Descriptions:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Ints | int) -> Descriptions:
        return Descriptions(self.vectors[rows], self.traces[rows])


def describe(batch: Batch) -> list[Descriptions]:
    """Each drawing's, on its own."""
    return [Descriptions(reading.vector, trace(reading)) for reading in shape.read(batch)]


def trace(reading: shape.Reading) -> Ints:
    """Where the pen was and where it was heading, at even steps along one drawing: int8 (TRACE_BYTES,)."""
    return TRACE.run(["trace"], path=reading.path, down=reading.down, dashed=reading.dashed)[0]


def trace_version() -> str:
    """A name for all that a trace depends on: its own graph, and the embedding's, which cleans the ink."""
    return f"{TRACE.digest} of {shape.version()}"
