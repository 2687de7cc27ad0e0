"""How dark each pixel of a photograph is, against the paper round it. Shadows and the desk are not dark."""

import numpy as np
from scipy import ndimage

from sketchsql.arrays import Bools, Floats
from sketchsql.tracing.pixels import border, resized, scaled

_BROADEST = 0.2  # of the longer side: the widest line, in a close picture of one symbol
_BROADEST_ON_PAGE = 60  # pixels, where that is less
_NIGHT = 0.04  # brightness that is added to both sides of a ratio, so that noise in black is not ink
_COARSE = 256  # pixels along the longer side, at which the sheet is looked for
_EDGE = 1.3  # the ratio of brightness within five of those pixels that a sheet's edge has, and a soft shadow's has not
_SHEET = 0.15  # of the picture: the least that a sheet covers
_ALL_ROUND = 0.75  # of the border: if this much is not the lit sheet, it is a desk, and not a hard shadow
_ROUGH = 0.04  # darkness: a surface with this much more grain than the sheet is not paper
_SOLID = 0.6  # of the sheet's brightness: a patch on it with sharp edges that is darker is solid ink


def darkness(grey: Floats) -> Floats:
    """From 0 for paper to 1 for black, of float32 (rows, columns) of brightness. Chalk on a board counts as dark."""
    shape = scaled(grey.shape, min(_COARSE / max(grey.shape), 1))
    if _is_light_on_dark(resized(grey, shape)):
        grey = 1 - grey
    width = int(min(_BROADEST * max(grey.shape), _BROADEST_ON_PAGE)) // 2 * 2 + 3
    paper = ndimage.grey_closing(ndimage.uniform_filter(grey, 3), width)  # what is left when the lines are wiped out
    dark = _against(grey, paper)
    coarse = resized(paper, shape)
    desk, solid = _surroundings(coarse, resized(np.minimum(dark, 4 * _ROUGH), shape))
    if solid.any():
        nearest = ndimage.distance_transform_edt(solid, return_distances=False, return_indices=True)
        dark = _against(grey, np.where(_enlarged(solid, grey.shape), resized(coarse[*nearest], grey.shape), paper))
    sheet = ~_enlarged(desk, grey.shape)
    grain = np.median(dark[sheet][::7]) if sheet.any() else 0  # `paper` is as bright as the brightest of its grain
    return np.asarray((dark - max(grain, 0)).clip(0) * sheet, np.float32)


def _against(grey: Floats, paper: Floats) -> Floats:
    return np.asarray(1 - (grey + _NIGHT) / (paper.clip(0) + _NIGHT))


def _enlarged(mask: Bools, shape: tuple[int, ...]) -> Bools:
    rows, columns = (np.arange(side) * coarse // side for side, coarse in zip(shape, mask.shape, strict=True))
    return np.asarray(mask[rows][:, columns])


def _is_light_on_dark(grey: Floats) -> bool:
    """Most pixels are paper, so they lie near the bright end of their surroundings if the ink is dark."""
    low, high = ndimage.minimum_filter(grey, _COARSE // 8), ndimage.maximum_filter(grey, _COARSE // 8)
    return bool(((2 * grey - low - high) * (high - low)).sum() < 0 and np.median(grey) < 0.5)


def _surroundings(paper: Floats, grain: Floats) -> tuple[Bools, Bools]:
    """What lies round the sheet, and the patches of solid ink on it. Sharp edges in `paper` part them from it."""
    edges = ndimage.maximum_filter(paper, 5) + _NIGHT > _EDGE * (ndimage.minimum_filter(paper, 5) + _NIGHT)
    regions, count = ndimage.label(~edges)
    areas = np.bincount(regions.ravel())
    brightness, roughness = (np.bincount(regions.ravel(), of.ravel()) / areas.clip(1) for of in (paper, grain))
    large = (areas > _SHEET * paper.size) & (np.arange(count + 1) > 0)
    if not (large.any() and edges.any()):
        return np.zeros_like(edges), np.zeros_like(edges)
    lit = np.argmax(large * brightness)
    within = ndimage.binary_fill_holes(regions == lit)
    patches, _ = ndimage.label(within & (regions != lit))
    solid = np.isin(patches, patches[(patches > 0) & (paper < _SOLID * brightness[lit])])
    other = roughness > roughness[lit] + _ROUGH
    if np.mean(border(regions) != lit) > _ALL_ROUND:
        other[border(regions)] = True
    other[[0, lit]] = False
    return ndimage.maximum_filter(other[regions], 13) & ~ndimage.minimum_filter(within, 5), solid
