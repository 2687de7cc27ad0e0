"""Readers of the files that people have. They yield plain arrays and know nothing of the rest.

Each format is one module, imported when a file needs it. A file is known by its content, not by its name.
"""

from sketchsql.formats.detect import FORMATS, read, read_one
from sketchsql.formats.drawing import Drawing, NotInkError, Reading, Stroke

__all__ = ["FORMATS", "Drawing", "NotInkError", "Reading", "Stroke", "read", "read_one"]
