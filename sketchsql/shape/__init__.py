"""The shape embedding: ink to orientation maps, and maps through a small network to a unit vector."""

from sketchsql.shape.network import DIMENSIONS, THRESHOLD, embed, version

__all__ = ["DIMENSIONS", "THRESHOLD", "embed", "version"]
