"""Any picture as strokes. Art in flat colours and photographs of paper need different eyes."""

import numpy as np
from PIL import Image
from scipy import ndimage

from sketchsql.arrays import Bools, Ints, Points
from sketchsql.tracing.colours import THICKNESS, inks, trace_colours
from sketchsql.tracing.paper import trace_photograph
from sketchsql.tracing.pixels import border, extent, mean_thickness, resized, scaled, scaled_back

_SMALLEST = 144  # pixels along the longer side of art as it is traced
_EVEN = 3  # of 255: how much a flat colour varies, once it is compressed
_PLAIN_BORDER = 0.5  # of the border: flat art has at least this much in the paper's colour
_FAINT = 0.35  # of the greatest contrast with the paper: a smoothed hairline has more
_CORE = 0.7  # of the contrast nearby: paler pixels are a line's smoothed edge, or a narrow gap between two
_STRAY = 0.04  # faint pixels away from any ink, for each pixel of ink: with more, the paper has grain, shade or ruling
_LINE = 0.04  # of the drawing's size: with thinner ink, a pale patch is a highlighter's, and no part of the art
_LEVELS = 16  # in a channel, for counting colours
_SHADED = 12  # colours in patches: art with more has gradients, whose bands are no lines
_PATCH = 0.01  # of the ink: the least that one of its colours covers


def trace_picture(rgb: Ints) -> list[Points]:
    """The strokes in uint8 (rows, columns, 3), in pixels."""
    paper = _plain_paper(rgb)
    if paper is not None:
        contrast = _contrast(rgb, paper)
        if contrast.max() <= _EVEN:
            return []
        ink = contrast > _FAINT * contrast.max()
        size, thickness = extent(ink), mean_thickness(ink)
        if _is_flat(contrast > 4 * _EVEN, ink, has_patches=thickness > _LINE * size):
            art = resized(rgb, scaled(rgb.shape, max(_SMALLEST / size, min(THICKNESS / thickness, 2))))
            return scaled_back(trace_colours(_inks(art, paper)), art.shape, rgb.shape)
    return trace_photograph(np.asarray(Image.fromarray(rgb).convert("L"), np.float32) / 255)


def _plain_paper(rgb: Ints) -> Ints | None:
    """The one colour behind the drawing, if there is one. Art that fills its picture leaves only white corners."""
    if (rgb[[0, 0, -1, -1], [0, -1, 0, -1]] >= 255 - _EVEN).all():
        return np.full(3, 255, np.int16)
    edge = border(rgb).astype(np.int16)
    paper = np.sort(edge, axis=0)[len(edge) // 2]
    return paper if np.mean(np.abs(edge - paper).max(axis=1) <= _EVEN) >= _PLAIN_BORDER else None


def _is_flat(marked: Bools, ink: Bools, has_patches: bool) -> bool:
    """Whether all that is `marked` is ink, its smoothed edge, or a patch of a pale colour."""
    explained = ndimage.maximum_filter(ink, 5)
    if has_patches:
        explained |= ndimage.maximum_filter(ndimage.minimum_filter(marked, 7), 11)
    return bool(np.count_nonzero(marked & ~explained) < _STRAY * np.count_nonzero(ink))


def _contrast(rgb: Ints, colour: Ints) -> Ints:
    """The greatest difference from `colour` in a channel."""
    red, green, blue = (np.abs(rgb[..., channel] - np.int16(colour[channel])) for channel in range(3))
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def _inks(rgb: Ints, paper: Ints) -> Ints:
    """(rows, columns): the number of each pixel's ink. Colours count only in patches, since edges blend any two."""
    contrast = _contrast(rgb, paper)
    steps = rgb // (256 // _LEVELS)
    codes = (steps[..., 0].astype(np.int16) * _LEVELS + steps[..., 1]) * _LEVELS + steps[..., 2]
    middle = codes[1:-1, 1:-1]
    even = (middle == codes[:-2, 1:-1]) & (middle == codes[2:, 1:-1])
    even &= (middle == codes[1:-1, :-2]) & (middle == codes[1:-1, 2:])
    areas = np.bincount(middle[even & (contrast[1:-1, 1:-1] > 256 // _LEVELS)], minlength=_LEVELS**3)
    patches = np.flatnonzero(areas > _PATCH * areas.sum())
    every = (np.stack(np.unravel_index(np.arange(_LEVELS**3), (_LEVELS,) * 3), axis=1) + 0.5) / _LEVELS
    palette = np.concatenate([[paper / 255], every[patches]])
    numbers = inks(palette, np.concatenate([[0], areas[patches]]))
    if numbers.max() <= 1 or len(patches) > _SHADED:
        core = contrast > _CORE * ndimage.maximum_filter(contrast, THICKNESS + 2)
        return np.asarray(core & (contrast > _FAINT * contrast.max()), np.uint8)
    return np.asarray(numbers[np.square(every[:, None] - palette).sum(axis=2).argmin(axis=1)][codes])
