"""Ink in and out."""

from sketchsql.ink import as_ink
from sketchsql.sql.kinds import Function, Scalar

FUNCTIONS: list[Function] = [
    Scalar("sketch_ink", "value", lambda value: as_ink(value).to_blob()),
    Scalar("sketch_json", "ink", lambda ink: as_ink(ink).to_json()),
]
