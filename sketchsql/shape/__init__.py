"""The shape embedding: one graph that cleans ink, draws it on small maps, and gives a unit vector."""

from sketchsql.shape.embedding import DIMENSIONS, THRESHOLD, Reading, embed, read, version

__all__ = ["DIMENSIONS", "THRESHOLD", "Reading", "embed", "read", "version"]
