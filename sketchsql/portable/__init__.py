"""The graphs that a bundle carries, so that other languages need no arithmetic of their own.

`tools/portable_graphs.py` defines those beside this file. docs/bundle.md lists the inputs and outputs of all.
"""

from pathlib import Path

import numpy as np

from sketchsql.arrays import Floats, Ints
from sketchsql.graphs import Graph
from sketchsql.recognition.auto.descriptions import TRACE
from sketchsql.recognition.auto.scoring import RECOGNIZE
from sketchsql.shape.embedding import GRAPH as EMBEDDING

INTERFACE = 1  # of the graphs and the tables: raise it with any change that an app's code would have to follow

GRAPHS = {"embedding": EMBEDDING, "trace": TRACE, "recognize": RECOGNIZE} | {
    name: Graph(Path(__file__).with_name(f"{name}.onnx")) for name in ("nearest", "rank", "pack", "unpack")
}


def pack(vector: Floats) -> Ints:
    """One embedding, float32 (dimensions,), as a code of a byte for each dimension."""
    return GRAPHS["pack"].run(["code"], vector=vector)[0]


def unpack(codes: Ints) -> Floats:
    """The embeddings of int8 (sketches, dimensions) codes."""
    return np.asarray(GRAPHS["unpack"].run(["vectors"], codes=codes)[0])
