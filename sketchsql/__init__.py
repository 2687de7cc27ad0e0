"""Search and recognition of hand-drawn sketches, inside SQLite."""

from sketchsql.errors import SketchError
from sketchsql.ink import Ink

__all__ = ["Ink", "SketchError"]
