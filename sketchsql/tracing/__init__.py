"""From pictures to strokes: centre lines where the ink is thin, and outlines where it is solid.

Arrays in, arrays out. A stroke is an array of complex points, x + iy, with y down.
"""

from sketchsql.tracing.fills import Fill, trace_fills
from sketchsql.tracing.paper import trace_picture
from sketchsql.tracing.solids import trace_mask

__all__ = ["Fill", "trace_fills", "trace_mask", "trace_picture"]
