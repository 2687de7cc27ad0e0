"""Finding a symbol inside larger drawings: which drawings are pages, their groups of strokes, and the best of those."""

from sketchsql.spotting.groups import is_page
from sketchsql.spotting.index import CANDIDATE, Index, Place, apart, describe

VERSION = "1"

__all__ = ["CANDIDATE", "VERSION", "Index", "Place", "apart", "describe", "is_page"]
