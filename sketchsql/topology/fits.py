"""Least-squares lines, circles and ellipses, in closed form from the moments of a set of points.

Moments add, so the fit of any run of a stroke costs the same, however long the run is. Points are complex.
"""

from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats

_RIDGE = 1e-10  # added to variances, so that points in a row give a poor curve and not a division by zero
_FLATTEST = 0.4975  # bound on |e| in `Moments.ellipse`: axes of 20 to 1; 0.5 is a parabola


def powers(z: np.ndarray) -> np.ndarray:
    """(7, points): z, z², |z|² + i|z|⁴, z|z|², and for ellipses z³, z⁴, z²|z|²."""
    table = np.empty((7, len(z)), complex)
    norm = z.real**2 + z.imag**2
    table[0] = z
    square = np.multiply(z, z, out=table[1])
    table[2].real, table[2].imag = norm, norm * norm
    np.multiply(table[:2], norm, out=table[3::3])
    np.multiply(table[:2], square, out=table[4:6])
    return table


class Circle(NamedTuple):
    centre: np.ndarray
    radius: Floats
    error: Floats  # mean squared distance of the points from it


class Ellipse(NamedTuple):
    centre: np.ndarray
    axis: np.ndarray  # unit vector along the longer axis
    major: Floats  # radius
    minor: Floats
    error: Floats


class Moments:
    """Central moments of many sets of points, from the means of their `powers`: (4 or 7, sets).

    With w a point less the mean, `spread` is E|w|², `stretch` is E w², `skew` is E w|w|² and `fourth` is E|w|⁴.
    """

    def __init__(self, raw: np.ndarray) -> None:
        self._raw = raw
        self.mean = mean = raw[0]
        back = mean.conj()
        norm, second, turned = (mean * back).real, raw[2].real, back * raw[1]
        self.spread: Floats = np.maximum(second - norm, 0) + _RIDGE
        self.stretch = raw[1] - mean * mean
        self.skew = raw[3] - turned - mean * (2 * (second - norm))
        self.fourth: Floats = raw[2].imag + (back * (2 * turned - 4 * raw[3])).real + norm * (4 * second - 3 * norm)
        self._length = np.abs(self.stretch)
        self._determinant = np.maximum(self.spread**2 - self._length**2, _RIDGE * self.spread)
        # The regression of |w|² on w: its slope is the circle's centre, and the ellipse starts from what it leaves.
        self._slope = (self.spread * self.skew - self.stretch * self.skew.conj()) * (1 / self._determinant)
        self._residual = self.fourth - self.spread**2 - 2 * (self._slope.conj() * self.skew).real

    def line_error(self) -> Floats:
        """Mean squared distance from the best line: the covariance's smaller eigenvalue, (E|w|² − |E w²|) / 2."""
        return np.asarray((self.spread - self._length) / 2)

    def line_heading(self) -> np.ndarray:
        """A unit vector along that line."""
        return _half_turn(self.stretch)

    def circle(self) -> Circle:
        """The circle that minimises E(|w − c|² − r²)²."""
        squared = self.spread + self._slope.real**2 + self._slope.imag**2
        return Circle(self.mean + self._slope, np.sqrt(squared), np.abs(self._residual) / (4 * squared))

    def ellipse(self) -> Ellipse:
        """The conic that minimises E(|w|² − 2 Re(ē w²) − 2 Re(c̄ w) − k)², by eliminating c and then solving for e."""
        raw, mean, spread, stretch, skew = self._raw, self.mean, self.spread, self.stretch, self.skew
        back, square = mean.conj(), mean * mean
        cube = raw[4] - mean * (3 * stretch + square)
        quartic = raw[5] - mean * (4 * cube + mean * (6 * stretch + square))
        mixed = raw[6] - back * raw[4] - mean * (3 * skew + 3 * mean * spread)

        # w² ≈ αw + βw̄; what that leaves has the three moments below.
        alpha = (spread * skew - stretch.conj() * cube) / self._determinant
        beta = (spread * cube - stretch * skew) / self._determinant
        left_spread = self.fourth - self._length**2 - (alpha.conj() * skew + beta.conj() * cube).real
        left_stretch = quartic - stretch * stretch - alpha * cube - beta * skew
        left_skew = mixed - spread * stretch - alpha * skew - beta * skew.conj()
        determinant = np.maximum(left_spread**2 - np.abs(left_stretch) ** 2, _RIDGE * spread**4)
        e = (left_spread * left_skew - left_stretch * left_skew.conj()) / determinant
        residual = np.abs(self._residual - 2 * (e.conj() * left_skew).real)

        flatness = np.abs(e)
        is_ellipse = flatness < _FLATTEST
        e, flatness = e * is_ellipse, flatness * is_ellipse
        linear = self._slope - e * alpha.conj() - e.conj() * beta
        centre = (linear + 2 * e * linear.conj()) / (1 - 4 * flatness**2)
        about, lean = spread + np.abs(centre) ** 2, 2 * (e.conj() * (stretch + centre * centre)).real
        gradient = 4 * ((1 + 4 * flatness**2) * about - 2 * lean)  # its mean square turns the residual into a distance
        major, minor = np.sqrt((about - lean) / (1 - 2 * flatness)), np.sqrt((about - lean) / (1 + 2 * flatness))
        return Ellipse(mean + centre, _half_turn(e), major, minor, np.where(is_ellipse, residual / gradient, np.inf))


def _half_turn(z: np.ndarray) -> np.ndarray:
    """The unit vector at half of each angle."""
    return np.asarray(np.exp(0.5j * np.arctan2(z.imag, z.real)))
