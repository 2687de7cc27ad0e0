"""A drawing of a file, checked and ready to be stored, with the digests by which it is known next time."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from sketchsql.errors import SketchError
from sketchsql.formats import Drawing
from sketchsql.formats.layouts import to_json
from sketchsql.ink import Ink, to_blobs
from sketchsql.transfer import origins

_COUNTER = re.compile(r"\d{1,6}")  # an id that may only number the lines, and start again in the next file


class Entry(NamedTuple):
    seq: int  # its place among the file's drawings
    key: int  # digest of the file's own id for it, or else of its first stroke
    drawn: int  # digest of its points
    label: str | None
    author: str | None
    meta: str | None
    key_kind: str  # `key` is of an editor's 'id', a 'name' that anyone may give again, a 'counter' or a 'stroke'
    place: str  # as in "page 2"; empty if it is the whole file
    blob: bytes
    elements: str | None
    groups: str | None
    picture: bytes | None

    @property
    def origin(self) -> origins.Origin:
        return origins.Origin(self.elements, self.groups, self.picture)


def digest(data: bytes | str | None) -> int:
    data = data.encode() if isinstance(data, str) else data or b""
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


class Checked(NamedTuple):
    seq: int
    drawing: Drawing
    ink: Ink
    meta: str | None


def check(seq: int, drawing: Drawing) -> Checked:
    ink = Ink(drawing.strokes)
    try:
        meta = None if drawing.meta is None else to_json(drawing.meta)
        f"{drawing.label}{drawing.author}{meta}".encode()
    except UnicodeEncodeError:
        raise SketchError("its text is not valid Unicode; save the file as UTF-8") from None
    except RecursionError:
        raise SketchError("the JSON is nested too deeply") from None
    return Checked(seq, drawing, ink, meta)


def entries(drawings: Sequence[Checked]) -> list[Entry]:
    blobs = to_blobs([checked.ink for checked in drawings]) if drawings else []
    return [_entry(*checked, blob) for checked, blob in zip(drawings, blobs, strict=True)]


def _entry(seq: int, drawing: Drawing, ink: Ink, meta: str | None, blob: bytes) -> Entry:
    if drawing.key is None:
        key, kind = digest(ink.channels[:2, : ink.lengths[0]].tobytes()), "stroke"
    else:
        key, kind = digest(ascii(drawing.key)), "id"
        if _COUNTER.fullmatch(drawing.key):
            kind = "counter"
        elif isinstance(drawing.meta, dict) and "key_id" in drawing.meta:
            kind = "name"
    drawn = digest(ink.lengths.astype("<i8").tobytes() + ink.channels.tobytes())
    return Entry(seq, key, drawn, drawing.label, drawing.author, meta, kind, drawing.place, blob, *origins.of(drawing))
