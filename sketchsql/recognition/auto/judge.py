"""Evidence into probabilities, by a small network that says what each measure weighs. `tools/fit_recognizer` fits it.

An example's logit is b − Σ wᵢ · measureᵢ, where b and every wᵢ > 0 depend on its context. A label's odds are the sum
of its examples', against odds of 1 that the drawing is none of them.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from sketchsql.arrays import Floats
from sketchsql.recognition.auto.evidence import Evidence

WEIGHTS = Path(__file__).with_name("judge.npz")
_HABIT_FLOOR = 0.1


class Verdict:
    """`odds`, (labels,), are those of `evidence.names`."""

    def __init__(self, evidence: Evidence) -> None:
        model, self._evidence = _model(), evidence
        context = np.minimum(np.maximum(evidence.context, model["least"]), model["most"])
        hidden = np.maximum(context @ model["kernel0"] + model["bias0"], 0)
        outputs = hidden @ model["kernel1"] + model["bias1"]
        weights = np.logaddexp(0, outputs[:, 1:])
        self._habit_weights = weights[:, -1]
        self._logits = outputs[:, 0] - (weights[:, :-1] * (evidence.measures - model["typical"])).sum(axis=1)
        self.odds = self._odds(self._logits)

    def scores(self) -> dict[str, float]:
        """The probability of each shortlisted label. What they lack of 1 is that of none of them."""
        return dict(zip(self._evidence.names, (self.odds / (1 + self.odds.sum())).tolist(), strict=True))

    def lead(self) -> float:
        """The best label's odds over the next one's."""
        best = sorted(self.odds.tolist())[-2:]
        return float(best[1] / best[0]) if len(best) == 2 else np.inf

    def add_habit(self, scores: Mapping[str, float]) -> None:
        """Count the scores of the author's habit forest too."""
        self.weigh(-self._habit_weights * habit_measure(self._evidence, scores))

    def weigh(self, logits: Floats) -> None:
        """Add to each example's logit."""
        self._logits = self._logits + logits
        self.odds = self._odds(self._logits)

    def _odds(self, logits: Floats) -> Floats:
        return np.asarray(np.bincount(self._evidence.labels, np.exp(logits.astype(float).clip(-300, 300))))


def habit_measure(evidence: Evidence, scores: Mapping[str, float]) -> Floats:
    """(examples,): how much worse each one's label fits the author's habits than the best; 0 if they lack it."""
    best = max(scores.values(), default=0)
    fits = np.array([scores.get(name, best) for name in evidence.names])
    return np.asarray(np.log((best + _HABIT_FLOOR) / (fits + _HABIT_FLOOR))[evidence.labels])


@cache
def _model() -> dict[str, Floats]:
    with np.load(WEIGHTS) as file:
        return dict(file)
