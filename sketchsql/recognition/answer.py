"""What every recognition method gives."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

METHODS = ("auto", "habit", "habit-exact")

Score = tuple[str, float]


class Answer(NamedTuple):
    known: bool  # whether the drawing is like something taught
    scores: Iterator[Score]  # every label, best first


def best_first(scores: Iterable[Score]) -> list[Score]:
    """Equal scores are in order of label."""
    return sorted(scores, key=lambda score: (-score[1], score[0]))
