"""From relations to graphs, their spectra, and the 8-D vector."""

from itertools import pairwise

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets
from sketchsql.errors import SketchError
from sketchsql.topology.pairs import components
from sketchsql.topology.primitives import Primitives
from sketchsql.topology.relations import RELATIONS, relate

THRESHOLD = 5.5  # where similarity reaches 0: nine in ten pairs from one class are nearer (tools/topology.py)
LARGEST_COMPONENT = 3000  # vertices: eigenvalues take memory as the square of this, and time as its cube


def relation_graphs(primitives: Primitives) -> dict[str, Ints]:
    """G_i = (V, E_i) for each relation: its edges, (edges, 2), as sorted pairs of indices into the primitives."""
    edges = np.concatenate([np.zeros((3, 0), np.intp), *relate(primitives)], axis=1)
    edges = edges[:, np.lexsort(edges[::-1])]
    return {name: edges[1:, edges[0] == number].T for number, name in enumerate(RELATIONS)}


def spectrum(edges: Ints, vertices: int) -> Floats:
    """The eigenvalues of a graph's adjacency matrix, (vertices,), by falling absolute value. `edges` is (edges, 2).

    They are those of its connected components together, so no matrix is larger than one component.
    """
    label = components(vertices, *edges.T)
    size = np.bincount(label)[label]
    if size.sum() > LARGEST_COMPONENT**2:  # the cells of all the matrices
        raise SketchError(
            f"the graph is too large for a spectrum: it connects as many as {size.max():,} primitives, and the limit "
            f"is the work of one component of {LARGEST_COMPONENT:,}"
        )
    # Numbered by size and then by component, the components of one size are a stack of equal matrices.
    place = np.empty(vertices, np.intp)
    place[np.lexsort((label, size))] = np.arange(vertices)
    a, b = place[edges.T]
    sizes, counts = np.unique(size, return_counts=True)
    values = np.zeros(vertices)
    for n, (low, high) in zip(sizes.tolist(), pairwise(offsets(counts).tolist()), strict=True):
        chosen = (a >= low) & (a < high)
        i, j = a[chosen] - low, b[chosen] - low
        stack = np.zeros((high - low, n))
        stack[i, j % n] = stack[j, i % n] = 1
        values[low:high] = np.linalg.eigvalsh(stack.reshape(-1, n, n)).ravel()
    values = values.round(10) + 0.0  # so that λ and −λ tie, and the positive one comes first
    return values[np.lexsort((-values, -np.abs(values)))]


def relation_counts(primitives: Primitives) -> Ints:
    """|E_i|, (drawings, 8): the edges in each relation's graph."""
    counts = np.zeros((len(primitives.unit), len(RELATIONS)), np.intp)
    for relation, a, _ in relate(primitives):
        np.add.at(counts, (primitives.drawing[a], relation), 1)
    return counts


def features(counts: Ints) -> Floats:
    """The 8-D vector, float32: d_i = ‖spectrum(G_i)‖ = √(2 |E_i|), since Σλ² = trace(A²) counts each edge twice."""
    return np.asarray(np.sqrt(2 * counts), np.float32)
