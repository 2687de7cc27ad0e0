"""One drawing (`Ink`), many as flat arrays (`Batch`), and their stored and visible forms."""

from sketchsql.ink.batch import Arc, Batch
from sketchsql.ink.ink import Ink, as_ink, to_blobs

__all__ = ["Arc", "Batch", "Ink", "as_ink", "to_blobs"]
