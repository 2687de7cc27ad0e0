"""A generated page as the networks see it, by pen or photographed and traced, with what each piece is part of."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from sketchsql.arrays import offsets, owners
from sketchsql.ink import Batch, Ink
from sketchsql.spotting.links import WIRE
from sketchsql.spotting.pieces import Pieces, cut
from sketchsql.tracing.solids import trace_mask


class Truth(NamedTuple):
    pieces: Pieces
    owner: np.ndarray  # (pieces,): the number of each one's symbol, letter or arrow, in the page's order; or -1
    roles: np.ndarray  # (things + 1,): the role of each of those, and last that of a wire
    weight: np.ndarray  # (pieces,): what each counts for in an overlap

    def overlaps(self, groups):
        """For each group, the thing that it overlaps most, and their intersection over their union."""
        things, group = len(self.roles), owners(groups.sizes)
        owner, weight = self.owner % things, self.weight[groups.strokes]
        shared = np.bincount(group * things + owner[groups.strokes], weight, len(groups.sizes) * things)
        shared = shared.reshape(-1, things)
        ratios = shared / (shared.sum(axis=1, keepdims=True) + np.bincount(owner, self.weight, things) - shared)
        ratios[:, -1] = 0
        return ratios.argmax(axis=1), ratios.max(axis=1)


def traced(ink, scale=1.0, width=2):
    """The ink as a tracer finds it in a picture with `scale` pixels to each of its units, in the ink's coordinates."""
    x0, y0, x1, y1 = ink.box
    corner = complex(x0, y0) - (6 + 6j) / scale
    picture = Image.new("L", (int((x1 - x0) * scale) + 12, int((y1 - y0) * scale) + 12))
    pen = ImageDraw.Draw(picture)
    for x, y, *_ in ink.split():
        points = (np.append(x + 1j * y, complex(x[-1], y[-1]) + 1 / scale) - corner) * scale
        pen.line(points.view(float).tolist(), 1, width)
    lines = [(line - 0.5 - 0.5j) / scale + corner for line in trace_mask(np.asarray(picture) > 0)]
    return Ink([[line.real, line.imag] for line in lines])


def truth(page, ink=None):
    """`ink` is a tracing of the page. Each of its pieces belongs where most of its points do."""
    things = [group for kind in page[1:] for group in kind]
    roles = np.append(owners(np.array([len(kind) for kind in page[1:]])), WIRE)
    owner = np.full(len(page.ink), -1)
    for number, strokes in enumerate(things):
        owner[strokes] = number
    drawn = Batch.of([page.ink])
    if ink is None:
        pieces = cut(drawn)
        return Truth(pieces, owner[pieces.stroke], roles, np.ones(len(pieces.stroke)))
    pieces, arc = cut(Batch.of([ink])), drawn.arc()
    steps = (arc.length * drawn.size).astype(int) // 2 + 1
    source, found = (
        (points * batch.size + batch.centre).view(float).reshape(-1, 2)
        for points, batch in ((arc.resample(steps), drawn), (pieces.batch.points, pieces.batch))
    )
    nearest = owner[owners(steps + 1)[KDTree(source).query(found)[1]]] + 1
    votes = [np.bincount(some).argmax() - 1 for some in np.split(nearest, offsets(pieces.batch.lengths)[1:-1])]
    return Truth(pieces, np.array(votes), roles, pieces.last - pieces.first + 0.5)
