"""Photographs and scans: telling ink from paper, its ruling and its grain."""

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from sketchsql.arrays import Bools, Floats, Points
from sketchsql.tracing.lighting import darkness
from sketchsql.tracing.pixels import border, mean_thickness, resized, scaled, scaled_back
from sketchsql.tracing.ruling import ruling
from sketchsql.tracing.solids import trace_mask

_PEN = 4.0  # pixels: the picture is scaled until its lines are this wide
_SMALLEST = 128  # pixels along the longer side, however broad the pen
_BLUR = 0.9  # pixels: evens out grain and the pencil's texture
_FAINTEST = 0.07  # darkness: with no line darker than this, the page is blank
_WEAK = 0.3  # of the usual line's darkness: all ink is darker
_STRONG = 0.6  # and each piece of it is somewhere darker than this
_CORE = 0.6  # of the darkest within a pen's width: paler pixels are a line's blurred edge, or the gap between two
_RULE = 1.3  # times a ruled line's darkness: ink on it is darker
_SPECK = 1.0  # squares of the pen's width: less ink is dirt, and a smaller hole is grain
_CUT_OFF = 0.25  # of the largest piece of ink: less, at the picture's edge, is a part of something else
_MARGIN = 0.04  # of the shorter side: what only runs along the edge, such as a sliver of desk, has no size
_RIM = 4  # pixels: a line that runs off the picture has the tip of its skeleton this near to the edge
_AROUND = np.ones((3, 3), bool)


def trace_photograph(grey: Floats) -> list[Points]:
    """The strokes in float32 (rows, columns) of brightness from 0 to 1, in pixels."""
    dark = darkness(grey)
    if dark.max() < _FAINTEST:
        return []
    soft = ndimage.gaussian_filter(dark, _BLUR / 2)
    pen = mean_thickness(soft > _level(soft) / 2)
    dark = resized(dark, scaled(dark.shape, max(_PEN / max(pen, 1.5), _SMALLEST / max(dark.shape))))
    ink = _ink(ndimage.gaussian_filter(dark, _BLUR))
    rim = np.ones_like(ink)
    rim[_RIM:-_RIM, _RIM:-_RIM] = False
    return scaled_back(trace_mask(ink, rim=rim), ink.shape, grey.shape)


def _level(dark: Floats) -> float:
    """How dark the middle of the drawing's lines is."""
    marked = dark[dark > _FAINTEST / 2]
    if not len(marked) or np.ptp(marked) < _FAINTEST / 10:
        return float(dark.max())
    return float(np.quantile(marked[marked > threshold_otsu(marked)], 0.75))


def _ink(dark: Floats) -> Bools:
    level, upright = ruling(dark, _level(dark))
    level, upright = ndimage.maximum_filter1d(level, 3, axis=0), ndimage.maximum_filter1d(upright, 3, axis=1)
    ruled = np.maximum(level, upright) + np.minimum(level, upright) / 2
    clear = (dark - _RULE * ruled).clip(0)
    usual = _level(clear)
    core = dark > _CORE * ndimage.maximum_filter(dark, int(_PEN) // 2 * 2 + 1)
    ink = core & (clear > 0) & (dark - ruled > _WEAK * usual)
    ink |= core & (dark > _WEAK * usual) & (_across(ink, level, usual, 0) | _across(ink, upright, usual, 1))
    return _without_dirt(ink, clear > max(_STRONG * usual, _FAINTEST))


def _across(ink: Bools, rules: Floats, usual: float, axis: int) -> Bools:
    """The gaps that a ruled line leaves in ink that crosses it."""
    reach = 2 * int(_PEN) + 1
    closed = ndimage.minimum_filter1d(ndimage.maximum_filter1d(ink, reach, axis), reach, axis)
    return np.asarray(closed & (rules > _WEAK * usual / 2))


def _without_dirt(ink: Bools, strong: Bools) -> Bools:
    pieces, count = ndimage.label(ink, _AROUND)
    areas = np.bincount(pieces[ink], minlength=count + 1)
    kept = (areas >= _SPECK * _PEN**2) & (np.bincount(pieces[ink & strong], minlength=count + 1) > 0)
    at_edge = border(pieces)
    margin = int(_MARGIN * min(ink.shape))
    inner = pieces[margin : ink.shape[0] - margin, margin : ink.shape[1] - margin]
    within = np.bincount(inner.ravel(), minlength=count + 1)
    kept &= within > 0
    kept[at_edge] &= within[at_edge] >= _CUT_OFF * (areas * kept).max()
    holes, _ = ndimage.label(~kept[pieces])
    return np.asarray(kept[pieces] | (np.bincount(holes.ravel()) < _SPECK * _PEN**2 / 2)[holes])
