"""Finding a symbol inside larger drawings: which drawings are pages, their groups of strokes, and the best of those."""

from sketchsql.spotting.detection import is_page
from sketchsql.spotting.index import CANDIDATE, Index, describe, version
from sketchsql.spotting.query import POOL, Place, Query, apart

__all__ = ["CANDIDATE", "POOL", "Index", "Place", "Query", "apart", "describe", "is_page", "version"]
