"""What each stroke is, and which of its neighbours belong with it, judged by a graph network over the layout."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Floats, Ints
from sketchsql.spotting import networks
from sketchsql.spotting.layout import Layout

ROLES = SYMBOL, LETTER, ARROW, WIRE = range(4)
ROUNDS = 3  # of messages between neighbours: what a stroke is depends on ink that many steps away
NO_LINK = -12.0  # log-odds


class Links(NamedTuple):
    odds: Floats  # (strokes, NEIGHBOURS): the log-odds that the two are of one symbol, letter or arrow
    roles: Floats  # (strokes, len(ROLES)): the chance of each


def link(layout: Layout) -> Links:
    odds, roles = pass_messages(np, networks.run, layout.stroke_measures, layout.pair_measures, layout.neighbours)
    roles = np.exp(roles - roles.max(axis=1, keepdims=True))
    odds = np.where(repeated(layout.neighbours), NO_LINK, odds.clip(NO_LINK, -NO_LINK))
    return Links(odds, roles / roles.sum(axis=1, keepdims=True))


def repeated(neighbours: Ints) -> Bools:
    """Which of (strokes, NEIGHBOURS) only fill the row."""
    again = np.logical_or.accumulate(neighbours[:, 1:] == neighbours[:, :1], axis=1)
    return np.hstack([neighbours[:, :1] == np.arange(len(neighbours))[:, None], again])


def pass_messages(
    arrays: ModuleType, run: Callable[[str, Any], Any], strokes: Any, pairs: Any, neighbours: Any
) -> tuple[Any, Any]:
    """The logits of each link and of each role. `arrays` is numpy here, and torch in training."""
    strokes, pairs = run("stroke", strokes), run("pair", pairs)
    for number in range(ROUNDS + 1):
        pairs = pairs + run(f"own{number}", strokes)[:, None] + run(f"other{number}", strokes)[neighbours]
        pairs = pairs.clip(0)
        if number < ROUNDS:
            heard = arrays.concatenate([strokes, arrays.amax(pairs, 1), pairs.mean(1)], 1)
            strokes, pairs = strokes + run(f"hear{number}", heard), run(f"pass{number}", pairs)
    return run("link", pairs)[..., 0], run("role", strokes)
