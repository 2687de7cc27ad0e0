"""The tracer. Solid ink is hollowed out to a thin wall, so that one skeleton gives both outlines and centre lines."""

import numpy as np
from scipy import ndimage

from sketchsql.arrays import Bools, Floats, Points
from sketchsql.tracing.lines import centre_lines

SOLID = 0.22  # of the drawing's size: ink that is thicker than this is an area, which people draw by its outline
_PENS = 10  # widths of the pen: ink this thick is an area too, however large the page is
_WALL = 0.5  # of the least depth of solid ink: the wall that is left of it; lines up to twice as thick stay whole
_CORNER = 1.5  # such depths from the solid ink's core are hollowed: a little over √2, to reach into a square corner
_BLOT = 0.1  # squares of that depth: a smaller core is only where bold lines cross
_KNOCK_OUT = 0.75  # of the depth of the ink round it: a hole that is thinner was drawn on that ink
_BESIDE, _AROUND = (ndimage.generate_binary_structure(2, reach) for reach in (1, 2))


def solid_from(size: float, pen: float | None = None) -> float:
    """The thickness past which ink is solid, in a drawing of this size whose lines are `pen` wide."""
    return SOLID * size if pen is None else min(SOLID * size, max(_PENS * pen, size / _PENS**2))


def trace_mask(ink: Bools, thickest: float | None = None, rim: Bools | None = None) -> list[Points]:
    """The strokes in `ink` (rows, columns), in pixels from its top left corner, and in reading order.

    Ink is solid where it is over `thickest` pixels thick, which `solid_from` decides unless it is given.
    A thin hole in solid ink is a line drawn in the paper's colour, and gives its centre line.
    `rim`, of the same shape, marks the edge of a photograph, where stubs of lines are dropped.
    """
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows):
        return []
    drawing = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    ink, rim = ink[drawing], None if rim is None else _bordered(rim[drawing])
    size, ink = max(ink.shape), _bordered(ink)
    depth, strokes = _depth(ink), []
    core = max((thickest or solid_from(size, _pen(depth))) / 2, 3)
    if np.count_nonzero(depth > core) > _BLOT * core**2:
        knocked, hole_depth = _knock_outs(ink, depth, core)
        if knocked.any():
            strokes = centre_lines(knocked, hole_depth)
            ink = ink | knocked
            depth = _depth(ink)
        wall = _WALL * core
        hollow = _hollow(depth, core, wall)
        ink = ink & ~hollow
        depth = np.minimum(depth, wall)
    corner = complex(columns[0] - 1, rows[0] - 1)
    strokes = [_forwards(stroke) + corner for stroke in centre_lines(ink, depth, rim) + strokes]
    return sorted(strokes, key=lambda stroke: stroke[0].real + stroke[0].imag)


def _bordered(ink: Bools) -> Bools:
    """Also made of true 0s and 1s: Pillow's booleans hold 255, with which skeletonize reads past its table."""
    bordered = np.zeros((ink.shape[0] + 2, ink.shape[1] + 2), bool)
    bordered[1:-1, 1:-1] = ink.view(np.uint8) > 0
    return bordered


def _depth(ink: Bools) -> Floats:
    """Each pixel's distance from the nearest that is not ink. scipy's own last step is slower."""
    nearest = ndimage.distance_transform_edt(ink, return_distances=False, return_indices=True)
    nearest[0] -= np.arange(ink.shape[0], dtype=np.int32)[:, None]
    nearest[1] -= np.arange(ink.shape[1], dtype=np.int32)
    nearest *= nearest
    return np.asarray(np.sqrt(nearest[0] + nearest[1], dtype=np.float32))


def _pen(depth: Floats) -> float:
    """The usual width of the lines: twice the median depth along their ridges."""
    middle = depth[1:-1, 1:-1]
    ridge = (2 * middle > depth[:-2, 1:-1] + depth[2:, 1:-1] + 0.9) | (
        2 * middle > depth[1:-1, :-2] + depth[1:-1, 2:] + 0.9
    )
    return 2 * float(np.median(middle[ridge]))


def _knock_outs(ink: Bools, depth: Floats, core: float) -> tuple[Bools, Floats]:
    """The thin holes in pieces of ink that have a solid part, and the depth of every hole."""
    holes, count = ndimage.label(~ink, _BESIDE)
    if count == 1:
        return np.zeros_like(ink), depth
    pieces, piece_count = ndimage.label(ink, _AROUND)
    inside = np.flatnonzero(holes > 1)  # the first is the paper round the drawing
    hole_depth, hole = _depth(holes > 1), holes.ravel()[inside]
    deepest, widest, first = (
        np.zeros(piece_count + 1, depth.dtype),
        np.zeros(count + 1, depth.dtype),
        np.full(count + 1, ink.size - 1),
    )
    np.maximum.at(deepest, pieces.ravel(), depth.ravel())
    np.maximum.at(widest, hole, hole_depth.ravel()[inside])
    np.minimum.at(first, hole, inside)
    around = deepest[pieces.ravel()[first - 1]]  # the pixel before a hole's first is of the piece that holds it
    thin = (around > core) & (widest < np.minimum(_KNOCK_OUT * around, core))
    thin[:2] = False
    return thin[holes], hole_depth


def _hollow(depth: Floats, core: float, wall: float) -> Bools:
    """What lies within the wall, near a core and joined to it."""
    solid = depth > core
    near = (depth > wall) & (_depth(~solid) < _CORNER * core)
    parts, count = ndimage.label(near, _BESIDE)
    joined = np.zeros(count + 1, bool)
    joined[parts[solid]] = True
    return np.asarray(joined[parts])


def _forwards(stroke: Points) -> Points:
    """As most people draw: down and to the right, or anticlockwise round a ring."""
    move = stroke[-1] - stroke[0]
    backwards = move.real + 1.5 * move.imag < 0 if move else (stroke[:-1].conj() * stroke[1:]).imag.sum() > 0
    return stroke[::-1] if backwards else stroke
