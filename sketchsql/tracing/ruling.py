"""The printed lines of ruled and squared paper, in a photograph.

A ruled line is dark all along its length, and ink lies on only a part of it. So a low quantile of the darkness along
parallel lines, at the right slope, is the ruling alone. Paper bends and is seen in perspective, so the slope is found
anew in each tile of the picture.
"""

from itertools import pairwise, product

import numpy as np

from sketchsql.arrays import Floats

_TILE = 256  # pixels, or about sixty pen widths
_SAMPLES = 48  # along a line in a tile
_QUANTILE = 0.2  # a line must be dark along all but this share of a tile
_ANY_SLOPE = np.tan(np.radians(np.arange(-45, 45.1, 1.0)))
_BENDS = np.tan(np.radians(np.arange(-6, 6.1, 0.5)))  # how a tile's slope may differ from the page's
_FAN = np.tan(np.radians([-1.2, -0.6, 0, 0.6, 1.2]))  # and a line's from its tile's: in perspective, they converge
_PROBES = 5  # tiles in which the page's slope is looked for
_FAINTEST = 0.03  # the darkness of a line that matters
_FAINTER = 0.8  # of the ink's darkness: lines that are darker were drawn, unless they are everywhere
_EVERYWHERE = 12  # lines across the picture, as the usual tile has them
_PRINTED = 0.35  # the darkness that such lines stay under, unless a pen drew them
_VARIES = 1.6  # times the usual line's darkness: no ruled line is darker, so a drawn one is kept


def ruling(darkness: Floats, ink: float) -> tuple[Floats, Floats]:
    """The darkness, (rows, columns), of the lines that are nearer level, and of those nearer upright.

    `ink` is the darkness of the drawing's lines.
    """
    return _family(darkness, ink), _family(np.ascontiguousarray(darkness.T), ink).T


def _family(darkness: Floats, ink: float) -> Floats:
    cuts = (np.linspace(0, side, max(round(side / _TILE), 1) + 1).astype(int).tolist() for side in darkness.shape)
    tiles = [(range(*rows), range(*columns)) for rows, columns in product(*map(pairwise, cuts))]
    probes = [tiles[len(tiles) * number // (_PROBES + 1)] for number in range(1, _PROBES + 1)]
    scores = sum(_sharpness(_profiles(darkness, *tile, _ANY_SLOPE)) for tile in set(probes))
    slopes = _ANY_SLOPE[np.argmax(scores)] + _BENDS
    found, peaks = np.zeros_like(darkness), []
    for rows, columns in tiles:
        profiles = _profiles(darkness, rows, columns, slopes)
        best = _sharpness(profiles).argmax()
        peaks.append(_peaks(profiles[best]))
        tile = found[rows.start : rows.stop, columns.start : columns.stop]
        for slope in slopes[best] + _FAN:
            np.maximum(tile, _lines(darkness, rows, columns, slope), out=tile)
    count = np.median([len(lines) for lines in peaks])
    usual = float(np.median(np.concatenate(peaks))) if count >= 1 else 0
    everywhere = count * len(darkness) / len(tiles[0][0]) >= _EVERYWHERE and usual < _PRINTED
    return np.minimum(found, _VARIES * usual if everywhere or usual < _FAINTER * ink else 0)


def _lines(darkness: Floats, rows: range, columns: range, slope: float) -> Floats:
    """(rows, columns): the lines of one slope in a tile."""
    shifts = np.rint(slope * (np.array(columns) - (columns.start + columns.stop - 1) / 2)).astype(np.intp)
    reach = np.abs(shifts).max()
    (profile,) = _profiles(darkness, range(rows.start - reach, rows.stop + reach), columns, np.array([slope]))
    return np.asarray(profile[np.arange(len(rows))[:, None] + reach - shifts])


def _profiles(darkness: Floats, rows: range, columns: range, slopes: Floats) -> Floats:
    """(slopes, rows): the low quantile along the line through each row, at the middle column."""
    across = np.linspace(columns.start, columns.stop - 1, _SAMPLES).astype(np.intp)
    shifts = np.rint(slopes[:, None] * (across - (columns.start + columns.stop - 1) / 2)).astype(np.intp)
    reach = np.abs(shifts).max()
    top, bottom = rows.start - reach, rows.stop + reach
    strip = np.zeros((_SAMPLES, bottom - top), darkness.dtype)
    strip[:, max(-top, 0) : len(darkness) - top] = darkness[max(top, 0) : bottom, across].T
    windows = np.lib.stride_tricks.sliding_window_view(strip, len(rows), axis=1)
    along = np.ascontiguousarray(windows[np.arange(_SAMPLES), shifts + reach].transpose(0, 2, 1))
    along.sort(axis=2)
    return np.asarray(along[:, :, int(_QUANTILE * _SAMPLES)])


def _sharpness(profiles: Floats) -> Floats:
    return np.asarray(np.square(profiles[:, 2:] - profiles[:, :-2]).sum(axis=1))


def _peaks(profile: Floats) -> Floats:
    """The darkest of each run that stands out."""
    dark = profile > np.median(profile) + max(_FAINTEST, (profile.max() - np.median(profile)) / 8)
    starts = np.flatnonzero(np.diff(dark, prepend=False) & dark)
    return np.maximum.reduceat(profile * dark, starts) if len(starts) else profile[:0]
