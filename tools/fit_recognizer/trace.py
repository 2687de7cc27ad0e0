"""The pen trace: where the pen was and where it was heading, at even steps along the cleaned ink, as a row of bytes.

A trace is four rows of STEPS (x, y, and the heading's x and y), scaled together to the length PATH_NORM so that a dot
product compares two. The FACTS follow, in units of 1 / FACT_SCALE.
"""

import torch
from torch import Tensor, nn

STEPS = 32
PATH_BYTES = 4 * STEPS
FACTS = ("strokes", "length", "dashes", "swipe x", "swipe y")
PATH_NORM, FACT_SCALE = 320.0, 32.0

_TOUCH = 0.06  # of the drawing's size: the length that putting the pen down counts for, so that dots get a step
_THINNEST = 0.15  # the least spread, as a share of the greater one: a line's wobble is not stretched into a shape
_REACH = 2.8  # standard deviations from the centre, towards which farther places are drawn in
_HEADING = 0.8  # what a unit of heading counts for, beside a standard deviation of place
_STRAIGHT = 0.95  # a plain swipe is one stroke whose ends are this share of its length apart: an arc of under 63°
_DASHED = 0.3  # the share of a typical dashed line that is gaps
_TINY = 1e-6


class Trace(nn.Module):
    def forward(self, path: Tensor, down: Tensor, dashed: Tensor) -> Tensor:
        """One drawing's int8 trace, from what the embedding's graph gives: (2, samples), (samples,) and (1,)."""
        moves = (path - torch.cat([path[:, :1], path[:, :-1]], 1)) * down
        lifts = 1 - down
        lengths = (moves * moves).sum(0).sqrt() + lifts * _TOUCH
        length, strokes = lengths.sum(0, keepdim=True), lifts.sum(0, keepdim=True)

        # Even marks along the ink: the odd ones are the steps, and a step's heading is the ink between its neighbours.
        marks = _at_marks(torch.cat([path, moves.cumsum(1)]), torch.cat([moves, moves]), lengths * (2 * STEPS / length))
        places = marks[:2, 1::2]
        headings = (marks[2:, 2::2] - marks[2:, :-2:2]) * (STEPS / length)

        flat = torch.cat([_standard(places), headings * _HEADING]).flatten() + _TINY  # a lone dot gets a direction too
        flat = flat * (PATH_NORM / (flat * flat).sum(0, keepdim=True).sqrt())
        facts = torch.cat([torch.cat([strokes, length]).log(), dashed / _DASHED, _swipe(headings, strokes)])
        return torch.cat([flat, facts * FACT_SCALE]).round().clamp(-127, 127).to(torch.int8)


def _at_marks(values: Tensor, changes: Tensor, lengths: Tensor) -> Tensor:
    """`values`, (k, samples), at 0, 1 … 2 · STEPS along a path on which they come to each sample by `changes`.

    ONNX cannot search a sorted list, so the samples before each mark are counted.
    """
    along, marks = lengths.cumsum(0), torch.arange(2 * STEPS + 1.0)
    passed = (along[:-1] + 1).long().clamp(max=2 * STEPS + 1)
    after = torch.zeros(2 * STEPS + 2, dtype=torch.long).scatter_add(0, passed, torch.ones_like(passed)).cumsum(0)[:-1]
    back = (along.index_select(0, after) - marks) / (lengths.index_select(0, after) + _TINY)
    return values.index_select(1, after) - back.clamp(0, 1) * changes.index_select(1, after)


def _standard(places: Tensor) -> Tensor:
    """Places, (2, STEPS), in standard deviations from their centre, with half of the aspect ratio corrected."""
    places = places - places.mean(1, keepdim=True)
    spread = (places * places).mean(1, keepdim=True).sqrt()
    widest = spread.amax(0, keepdim=True) + _TINY
    return (places / (_REACH * (torch.maximum(spread, _THINNEST * widest) * widest).sqrt())).tanh() * _REACH


def _swipe(headings: Tensor, strokes: Tensor) -> Tensor:
    """The direction of a plain swipe, (2,), of length about 1. It is 0 for any other drawing."""
    chord, length = headings.sum(1), (headings * headings).sum(0).sqrt().sum(0, keepdim=True) + _TINY
    direction = chord / length
    plain = ((direction * direction).sum(0, keepdim=True) > _STRAIGHT**2) & (strokes < 1.5)
    return direction * plain.float()
