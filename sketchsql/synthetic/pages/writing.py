"""Handwriting on a page: words that mean nothing, printed or joined up."""

from collections.abc import Sequence

import numpy as np

from sketchsql.ink import Ink
from sketchsql.synthetic.figures import Piece
from sketchsql.synthetic.pages.canvas import Canvas, dense, fitted, smooth

_RING = 0.4 * np.exp(1j * np.linspace(-1.4, -7.8, 14))
_STEM = np.array([-0.5j, 0.5j])
_BAR = np.array([-0.35, 0.35], complex)
_BOWL = 0.5 * np.exp(1j * np.linspace(-1.6, 1.6, 9))
# The plain marks that any script has, and that are most easily taken for symbols.
_PLAIN: list[list[Piece]] = [
    [_RING],
    [_RING],
    [_RING.real * 0.7 + 1.2j * _RING.imag],
    [_RING * 0.8, _STEM + 0.33],
    [_STEM],
    [_STEM * 0.6 + 0.2j, np.array([-0.4j, -0.42j])],
    [_STEM, _BAR - 0.2j],
    [_STEM, _BOWL],
    [_STEM, _BOWL * 0.6 - 0.2j],
    [_STEM - 0.35, _BAR - 0.5j, _BAR, _BAR + 0.5j],
    [np.array([-0.35 + 0.5j, -0.5j, 0.35 + 0.5j]), _BAR * 0.6 + 0.1j],
    [_BAR],
    [_BAR - 0.15j, _BAR + 0.15j],
    [_STEM * (0.7 + 0.5j), _STEM * (0.7 - 0.5j)],
    [np.array([-0.3 - 0.3j, 0.3, -0.3 + 0.3j])],
]


class Pen:
    """One hand, which writes with the given letters and with plain marks, or squiggles if there are none."""

    def __init__(self, canvas: Canvas, letters: Sequence[Ink]) -> None:
        rng = self._rng = canvas.rng
        self._canvas, self._letters = canvas, letters
        self._joins = rng.choice([0, 0, 0.2, 0.5, 0.9])  # how often the pen stays down between letters
        self._slant, self._narrow = rng.normal(0.08, 0.12), rng.uniform(0.6, 1.1)
        self._spacing = rng.uniform(0.1, 0.45)  # of the height, at most

    def word(self, start: complex, height: float, count: int, centred: bool = False, delay: float = 0) -> complex:
        """Write that many letters, from the middle of the word's left side or around its centre. Returns its end."""
        rng, at = self._rng, 0.0
        runs: list[list[Piece]] = []
        for _ in range(count):
            size = rng.uniform(0.8, 1.1) if count == 1 or rng.random() < 0.45 else rng.uniform(0.5, 0.75)
            drop = (1 - size) / 2 + rng.normal(0, 0.06) + 0.3 * (rng.random() < 0.1)
            letter = [s.real * self._narrow * size + 1j * (s.imag * size + drop) for s in self._letter()]
            x = np.concatenate(letter).real
            letter = [stroke + (at - x.min()) for stroke in letter]
            at += x.max() - x.min() + self._spacing * rng.uniform(-0.1, 1)
            if runs and rng.random() < self._joins:
                runs[-1] = [np.concatenate([runs[-1][0], letter[0]]), *runs[-1][1:], *letter[1:]]
            else:
                runs.append(letter)
        start -= centred * at * height / 2
        scale = height * np.exp(1j * rng.normal(0, 0.05))
        for run in runs:
            strokes = [(stroke - self._slant * stroke.imag) * scale + start for stroke in run]
            self._canvas.letters.append(self._canvas.add(strokes, delay))
        return complex(start + at * height)

    def _letter(self) -> list[Piece]:
        rng = self._rng
        if rng.random() < 0.35:
            return [s + rng.normal(0, 0.025, 2 * len(s)).view(complex) for s in _PLAIN[rng.integers(len(_PLAIN))]]
        if self._letters:
            return fitted(self._letters[int(rng.integers(len(self._letters)))], 0, 1)
        knots = rng.uniform(-0.5, 0.5, (rng.integers(1, 3), 4, 2)) @ np.array([0.7, 1j])
        return [smooth(dense(stroke, 16)) for stroke in knots]
