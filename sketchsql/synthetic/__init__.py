"""Synthetic ink: symbols of our own, drawn by simulated writers."""

from sketchsql.synthetic.figures import Figure, clean
from sketchsql.synthetic.writer import Writer

__all__ = ["Figure", "Writer", "clean"]
