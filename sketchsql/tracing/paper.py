"""Telling ink from paper in a picture."""

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from sketchsql.arrays import Floats, Points
from sketchsql.tracing.solids import trace_mask

_FAINTEST = 0.08  # of the paper's brightness: less contrast than this is a blank page


def trace_picture(grey: Floats) -> list[Points]:
    """The strokes in (rows, columns) of brightness from 0 to 1, in pixels."""
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    if np.median(border) < (grey.min() + grey.max()) / 2 and np.median(grey) < grey.mean():
        grey = 1 - grey
    paper = grey.max() if border.std() < 0.004 else ndimage.grey_closing(grey, max(grey.shape) // 8 + 3)
    dark = 1 - grey / np.maximum(paper, 0.01)
    return trace_mask(dark > threshold_otsu(dark)) if np.ptp(dark) > _FAINTEST else []
