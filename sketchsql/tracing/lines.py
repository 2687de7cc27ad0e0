"""Centre lines: thin the ink to a skeleton, drop its spurs, and go straight on at each junction."""

from collections import defaultdict
from itertools import combinations

import numpy as np
from skimage.morphology import skeletonize

from sketchsql.arrays import Bools, Floats, Points, offsets, owners

_SPUR = 1.7  # radii of the ink at a junction: a branch whose ink ends this near to it is a corner or a bump
_ROUGH_SPUR = 2.2  # the same in a photograph, where ink has blots and ragged edges
_STUB = 0.2  # of the drawing's size
_CROSSING = 1.3  # of the sum of two junctions' radii: if they are nearer, they are one crossing that thinning split
_AIM = 3.0  # radii along a branch at which its direction is taken, clear of the bend that a junction gives it
_STRAIGHT = 0.5  # the cosine of the sharpest turn that a stroke takes through a junction
_SMOOTHING = 4  # passes of [1 2 1] / 4, which take out the pixels' stairs; more would round corners
_STEP = 3  # pixels between the points that are kept

Branch = list[int]  # neighbouring pixels of the skeleton, by number
_End = tuple[int, bool]  # a branch's number, and whether this is its last pixel


def centre_lines(ink: Bools, depth: Floats, rim: Bools | None = None) -> list[Points]:
    """The strokes in `ink` (rows, columns), whose border is blank. `depth` is each pixel's distance from the paper.

    `rim` marks the edge of a photograph: a short branch that ends there is the stub of a line to something else.
    """
    skeleton = skeletonize(ink)
    flat = np.flatnonzero(skeleton)
    if not len(flat):
        return []
    rows, columns = np.divmod(flat, ink.shape[1])
    points, radius = columns + 0.5 + 1j * (rows + 0.5), depth.ravel()[flat].tolist()
    places = points.tolist()
    stubs = np.zeros(len(flat)) if rim is None else rim.ravel()[flat] * (_STUB * max(ink.shape))
    spur = _SPUR if rim is None else _ROUGH_SPUR
    branches = _without_spurs(_branches(_neighbours(skeleton, flat)), places, radius, spur, stubs)
    return _smoothed(points, _joined(branches, places, radius))


def _neighbours(skeleton: Bools, flat: np.ndarray) -> list[list[int]]:
    """A diagonal neighbour counts only if there is no way to it round the corner."""
    width = skeleton.shape[1]
    steps = np.array([1, width, -1, -width, width + 1, width - 1, -width - 1, -width + 1])
    linked = skeleton.ravel()[flat[:, None] + steps]
    linked[:, 4:] &= ~(linked[:, :4] | linked[:, [1, 2, 3, 0]])
    pixel, step = np.nonzero(linked)
    others, bounds = flat.searchsorted(flat[pixel] + steps[step]).tolist(), offsets(linked.sum(axis=1)).tolist()
    return list(map(others.__getitem__, map(slice, bounds[:-1], bounds[1:], strict=True)))


def _branches(neighbours: list[list[int]]) -> list[Branch]:
    """The runs between tips and junctions; then the rings, which have neither. A dot is a branch of one pixel."""
    seen = [False] * len(neighbours)

    def walk(start: int, at: int) -> Branch:
        branch = [start, at]
        before = start
        while len(around := neighbours[at]) == 2 and at != start:
            seen[at] = True
            before, at = at, around[around[0] == before]
            branch.append(at)
        return branch

    branches = []
    for pixel, around in enumerate(neighbours):
        if len(around) != 2:
            seen[pixel] = True
            branches += [walk(pixel, other) for other in around if not seen[other]] if around else [[pixel]]
    return branches + [walk(pixel, around[0]) for pixel, around in enumerate(neighbours) if not seen[pixel]]


def _meetings(branches: list[Branch]) -> dict[int, list[_End]]:
    ends = defaultdict(list)
    for number, branch in enumerate(branches):
        ends[branch[0]].append((number, False))
        ends[branch[-1]].append((number, True))
    return ends


def _without_spurs(
    branches: list[Branch], places: list[complex], radius: list[float], spur: float, stubs: Floats
) -> list[Branch]:
    """`stubs` is the length below which a branch to each pixel is dropped too.

    Where all of a junction's branches are spurs, as in a blot, the longest two stay.
    """
    meetings, dropped = _meetings(branches), set()
    for junction, ends in meetings.items():
        if len(ends) > 2:
            tips = [(branches[number][0 if last else -1], number) for number, last in ends]
            reaches = [(abs(places[tip] - places[junction]) + radius[tip], tip, number) for tip, number in tips]
            spurs = [
                number
                for reach, tip, number in sorted(reaches)
                if len(meetings[tip]) == 1
                and max(reach, len(branches[number])) < max(spur * radius[junction] + 1.5, stubs[tip])
            ]
            dropped.update(spurs[:-2] if len(spurs) == len(ends) else spurs)
    return [branch for number, branch in enumerate(branches) if number not in dropped]


def _joined(branches: list[Branch], places: list[complex], radius: list[float]) -> list[Branch]:
    """Branches that run on from one another, as strokes."""
    meetings, bridges, merged = _meetings(branches), set(), set[int]()
    for number in sorted(range(len(branches)), key=lambda number: len(branches[number])):
        a, b = branches[number][0], branches[number][-1]
        short = len(branches[number]) <= _CROSSING * (radius[a] + radius[b]) + 1
        if short and a != b and not merged & {a, b} and min(len(meetings[a]), len(meetings[b])) > 2:
            meetings[a] = [end for end in meetings[a] + meetings.pop(b) if end[0] != number]
            bridges.add(number)
            merged |= {a, b}

    def heading(end: _End) -> complex:
        branch = branches[end[0]][::-1] if end[1] else branches[end[0]]
        far = min(int(_AIM * radius[branch[0]]) + 4, len(branch) // (1 + (branch[0] == branch[-1])) - 1)
        move = places[branch[far]] - places[branch[far // 4]]
        return move / (abs(move) or 1)

    onward: dict[_End, _End] = {}
    for ends in meetings.values():
        if len(ends) == 2:
            onward[ends[0]], onward[ends[1]] = ends[1], ends[0]
        elif len(ends) > 2:
            onward |= _paired({end: heading(end) for end in ends})
    return _chains(branches, onward, bridges)


def _paired(headings: dict[_End, complex]) -> dict[_End, _End]:
    """The ends that run on into one another at a junction: the straightest pairs, and then the two that are left."""
    pairs = sorted(((u * v.conjugate()).real, p, q) for (p, u), (q, v) in combinations(headings.items(), 2))
    onward: dict[_End, _End] = {}
    for cosine, one, other in pairs:
        if cosine < -_STRAIGHT and one not in onward and other not in onward:
            onward |= {one: other, other: one}
    left = [end for end in headings if end not in onward]
    if not onward or len(left) == 2:  # the barbs of an arrow, or the arms of a K or a fork
        one, other = left if onward else pairs[0][1:]
        onward |= {one: other, other: one}
    return onward


def _chains(branches: list[Branch], onward: dict[_End, _End], used: set[int]) -> list[Branch]:
    ends = [(number, last) for number in range(len(branches)) for last in (False, True)]
    chains = []
    for start in sorted(ends, key=onward.__contains__):  # free ends first; what is left then is closed
        chain: Branch = []
        end: _End | None = start
        while end and end[0] not in used:
            number, last = end
            used.add(number)
            branch = branches[number][::-1] if last else branches[number]
            chain += branch[1:] if chain and chain[-1] == branch[0] else branch
            end = onward.get((number, not last))
        if chain:
            chains.append(chain + chain[:1] if end and chain[0] != chain[-1] else chain)
    return chains


def _smoothed(points: Points, chains: list[Branch]) -> list[Points]:
    counts = np.array([len(chain) for chain in chains])
    bounds = offsets(counts)
    line = points[np.concatenate(chains)]
    inner = np.ones(len(line), bool)
    inner[bounds[:-1]] = inner[bounds[1:] - 1] = False
    for _ in range(_SMOOTHING):
        line[1:-1] += inner[1:-1] * (line[:-2] + line[2:] - 2 * line[1:-1]) / 4
    kept = ~inner | ((np.arange(len(line)) - bounds[owners(counts)]) % _STEP == 0)
    return list(np.split(line[kept], kept.cumsum()[bounds[1:-1] - 1]))
