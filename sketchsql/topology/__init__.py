"""Retrieval by spatial relations: ink, to primitives, to eight graphs, to their spectra, to an 8-D vector.

>>> from sketchsql.ink import Batch, Ink
>>> square = Ink([[[0, 10, 10, 0, 0], [0, 0, 10, 10, 0]]])
>>> relation_counts(segment(Batch.of([square]))).tolist()
[[4, 0, 0, 2, 0, 0, 0, 0]]
"""

from sketchsql.topology.graphs import THRESHOLD, features, relation_counts, relation_graphs, spectrum
from sketchsql.topology.primitives import KINDS, Primitives
from sketchsql.topology.relations import RELATIONS
from sketchsql.topology.segmentation import segment

VERSION = "2"  # changes whenever any result does, so that stored primitives and vectors are rebuilt

__all__ = [
    "KINDS",
    "RELATIONS",
    "THRESHOLD",
    "VERSION",
    "Primitives",
    "features",
    "relation_counts",
    "relation_graphs",
    "segment",
    "spectrum",
]
