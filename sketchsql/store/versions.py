"""The stamp on derived rows. A file that bears another is derived afresh, so two versions never mix."""

from functools import cache

from sketchsql import shape, spotting, topology


@cache
def stamp() -> str:
    return f"shape {shape.version()}, topology {topology.VERSION}, spotting {spotting.version()}"
