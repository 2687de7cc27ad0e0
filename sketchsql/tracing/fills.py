"""Filled outlines, as icons and glyphs are made: painted on a grid that suits their thickness, and traced."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Points, owners, ranges
from sketchsql.tracing.solids import SOLID, trace_mask

_SMALLEST, _LARGEST = 112, 2048  # pixels along the grid's longer side
_THICKNESS = 5  # pixels across ink of the mean thickness, so that its hairlines have one or two


class Fill(NamedTuple):
    """One filled shape. Each ring is (points,), and is closed by a line back to its start."""

    rings: Sequence[Points]
    even_odd: bool = False  # SVG's fill rule; the other is non-zero winding
    erases: bool = False  # painted in the colour of the paper


def trace_fills(fills: Sequence[Fill], thickest: float = 0) -> list[Points]:
    """The strokes in shapes painted one over another, in their units. Ink up to `thickest` is never solid."""
    edges = [_edges(fill.rings) for fill in fills]
    inked = [edge for fill, edge in zip(fills, edges, strict=True) if not fill.erases]
    if not inked:
        return []
    every = np.concatenate(inked, axis=1)
    corner = complex(every[0].real.min(), every[0].imag.min())
    extent = complex(every[0].real.max(), every[0].imag.max()) - corner
    size = max(extent.real, extent.imag)
    if not size:
        return []
    units = [(edge - corner) / size for edge in inked]
    area = sum(abs((start.conj() * end).imag.sum()) / 2 for start, end in units)
    thickness = 2 * area / np.abs(every[1] - every[0]).sum() * size
    scale = np.clip(_THICKNESS / max(thickness, 1e-9), _SMALLEST, _LARGEST) / size
    grid = np.zeros((int(extent.imag * scale) + 1, int(extent.real * scale) + 1), bool)
    for fill, edge in zip(fills, edges, strict=True):
        _paint(grid, (edge - corner) * scale, fill)
    return [stroke / scale + corner for stroke in trace_mask(grid, max(thickest, SOLID * size) * scale)]


def _edges(rings: Sequence[Points]) -> Points:
    """(2, edges): where each starts, and where it ends."""
    return np.array([np.concatenate(rings), np.concatenate([part for ring in rings for part in (ring[1:], ring[:1])])])


def _paint(grid: Bools, edges: Points, fill: Fill) -> None:
    """A pixel is inside by the winding number of its centre: the signed count of edges that cross its row before it."""
    start, end = edges
    first, last = np.ceil(edges.imag - 0.5).clip(0, len(grid)).astype(np.intp)
    counts = np.abs(last - first)
    if not counts.any():
        return
    edge, row = owners(counts), ranges(np.minimum(first, last), counts)
    start, move = start[edge], (end - start)[edge]
    x = start.real + (row + 0.5 - start.imag) / move.imag * move.real
    column = np.ceil(x - 0.5).clip(0, grid.shape[1]).astype(np.intp)
    top, left = row.min(), column.min()
    height, width = row.max() + 1 - top, column.max() + 1 - left
    crossings = np.bincount((row - top) * width + column - left, np.sign(move.imag), height * width)
    winding = crossings.astype(np.int32).reshape(height, width)[:, :-1].cumsum(axis=1, dtype=np.int32)
    grid[top : top + height, left : left + width - 1][
        (winding & 1 if fill.even_odd else winding) != 0
    ] = not fill.erases
