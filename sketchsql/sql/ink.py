"""Ink in and out, and its simplest measures."""

import json

import numpy as np

from sketchsql import formats
from sketchsql.ink import Ink, as_ink
from sketchsql.ink.blob import MAGIC
from sketchsql.sql.arguments import choice
from sketchsql.sql.kinds import Function, Scalar


def to_blob(value: object, format: object = None) -> bytes:
    name = None if format is None else choice(format, formats.FORMATS, "format")
    if not isinstance(value, str | bytes) or (isinstance(value, bytes) and value.startswith(MAGIC)):
        return as_ink(value).to_blob()
    return Ink(formats.read_one(value, name).strokes).to_blob()


def _json(ink: object, layout: object = None) -> str:
    return as_ink(ink).to_json(choice(layout, ("quickdraw", "objects"), "layout"))


def _inkml(ink: object) -> str:
    from sketchsql.formats import inkmlwriter

    return inkmlwriter.document(formats.Drawing(as_ink(ink).strokes))


def _duration(ink: object) -> float | None:
    """From the earliest time to the latest, since time may step back."""
    time = as_ink(ink).channels[2]
    return None if np.isnan(time).all() else float(np.nanmax(time) - np.nanmin(time))


FUNCTIONS: list[Function] = [
    Scalar("sketch_ink", "value format", to_blob),
    Scalar("sketch_json", "ink layout", _json, portable=True),
    Scalar("sketch_inkml", "ink", _inkml),
    Scalar("sketch_stroke_count", "ink", lambda ink: len(as_ink(ink)), portable=True),
    Scalar("sketch_duration", "ink", _duration, portable=True),
    Scalar("sketch_box", "ink", lambda ink: json.dumps(as_ink(ink).box, separators=(",", ":")), portable=True),
]
