"""Cutting strokes to the parts that pass a test."""

from collections.abc import Callable

import numpy as np

from sketchsql.arrays import Bools, Points, owners, ranges


def subdivided(line: Points, step: float, most: float = np.inf) -> tuple[Points, Bools]:
    """`line` with points added so that none is over `step` from the next, and which of them are its own.

    The step is longer if that would add more than `most` points.
    """
    moves = line[1:] - line[:-1]
    lengths = np.abs(moves)
    pieces = (lengths / max(step, lengths.sum() / most)).astype(np.intp) + 1
    move, piece = owners(pieces), ranges(np.zeros_like(pieces), pieces)
    return np.append(line[move] + moves[move] * (piece / pieces[move]), line[-1]), np.append(piece == 0, True)


def kept_parts(line: Points, step: float, keeps: Callable[[Points], Bools], most: float = np.inf) -> list[Points]:
    """The runs of `line` on which `keeps` holds, tested every `step`. They have no new points but their ends."""
    points, own = subdivided(line, step, most)
    kept = keeps(points)
    if kept.all():
        return [line]
    parts = []
    for start, stop in np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2):
        own[[start, stop - 1]] = True
        if stop - start > 2:  # less is the rounding at an edge
            parts.append(points[start:stop][own[start:stop]])
    if len(parts) > 1 and parts[-1][-1] == parts[0][0]:  # a ring was cut elsewhere than at its start
        parts[0] = np.concatenate([parts.pop(), parts[0][1:]])
    return parts
