"""The stamp on derived rows. A file that bears another is derived afresh, so two versions never mix."""

from functools import cache

from sketchsql import shape, spotting, topology
from sketchsql.recognition.auto import traces


@cache
def stamp() -> str:
    shapes = f"shape {shape.version()}, topology {topology.VERSION}, traces {traces.REVISION}"
    return f"{shapes}, spotting {spotting.version()}"
