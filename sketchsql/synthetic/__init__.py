"""Synthetic ink: symbols of our own, drawn by simulated writers."""

from sketchsql.synthetic.collections import Sample, collection, vocabulary
from sketchsql.synthetic.figures import Figure, clean
from sketchsql.synthetic.symbols import SYMBOLS
from sketchsql.synthetic.writer import Writer

__all__ = ["SYMBOLS", "Figure", "Sample", "Writer", "clean", "collection", "vocabulary"]
