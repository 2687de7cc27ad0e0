"""From bytes to the reader that understands them."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import islice
from typing import Any, BinaryIO

from sketchsql.errors import SketchError
from sketchsql.formats import layouts
from sketchsql.formats.drawing import Drawing, NotInkError, Reading
from sketchsql.limits import MAX_INK_BYTES

_XML_ROOTS = {"ink": "inkml", "svg": "svg", "xournal": "xournal", "Gesture": "dollar"}
_JSON = ("json", "quickdraw", "ndjson", "points", "excalidraw", "signature_pad")
FORMATS = (*_JSON, *_XML_ROOTS.values(), "remarkable", "picture", "font")

_PLAIN = re.compile(r"\[\s*\[")
_SIGNATURES = {
    "remarkable": re.compile(b"reMarkable"),
    "picture": re.compile(rb"\x89PNG|\xff\xd8\xff|RIFF....WEBP", re.DOTALL),
    "font": re.compile(rb"\x00\x01\x00\x00|OTTO|true\x00|ttcf|wOF[F2]"),
}
_NOT_INK = {
    (b"GIF8", b"BM", b"II*\0", b"MM\0*"): "this kind of picture cannot be read: save it as PNG, JPEG or WebP",
    (b"\xe4\x52\x5c\x7b\x8c\xd8",): "a OneNote section cannot be read: get its pages' ink as InkML, and import that",
    (b"%PDF",): "a PDF cannot be read: convert its pages to SVG (pdftocairo -svg), and import those",
    (b"SQLite format 3",): "this is a database, not a drawing",
}


def read(
    stream: BinaryIO, name: str = "", format: str | None = None, reading: Reading | None = None
) -> Iterator[Drawing]:
    """The drawings in a file that have any ink. `format` is one of `FORMATS`; without it, the content decides.

    `name` only tells that JSON has one value a line, so that a bad first line does not cost the others.
    """
    if format is not None and format not in FORMATS:
        raise SketchError(f"unknown format {format!r}: use one of {', '.join(FORMATS)}")
    reading = reading or Reading()
    for drawing in _drawings(stream, name, format, reading):
        if drawing.strokes:
            yield drawing
        else:
            reading.skipped["drawings without ink"] += 1


def read_one(data: bytes | str, format: str | None = None) -> Drawing:
    """The only drawing in a value."""
    if isinstance(data, str) and format is None and _PLAIN.match(data) and len(data) <= MAX_INK_BYTES:
        with suppress(SketchError):  # the commonest case by far needs no stream; a fault is told by the full reading
            return Drawing(layouts.from_arrays(layouts.parse_json(data)))
    if isinstance(data, str):
        data = data.encode(errors="replace")
    found = list(islice(read(io.BytesIO(data), format=format), 2)) if data.strip() else []
    if not found:
        raise SketchError("the ink is empty")
    if len(found) > 1:
        raise SketchError("there are several drawings where one is needed; `sketchsql import` stores them all")
    return found[0]


def _drawings(stream: BinaryIO, name: str, format: str | None, reading: Reading) -> Iterator[Drawing]:
    from sketchsql.formats import streams

    head, stream = streams.unpacked(stream)
    encoding = json.detect_encoding(head)
    start = head.decode(encoding, "replace").lstrip()[:1]
    lines = name.lower().removesuffix(".gz").endswith((".ndjson", ".jsonl"))
    for signatures, advice in _NOT_INK.items():
        if head.startswith(signatures):
            raise NotInkError(advice)
    if format is None and name.lower().endswith(".md"):
        raise NotInkError("Markdown without an Excalidraw drawing")
    format = format or next((name for name, signature in _SIGNATURES.items() if signature.match(head)), None)
    if format in _SIGNATURES:
        yield from _module(format).read(streams.whole(stream), reading)
    elif format in _XML_ROOTS.values() or (format is None and start == "<"):
        root = _module("xmltree").parse(streams.whole(stream))
        found = _XML_ROOTS.get(root.tag)
        if found is None or format not in (None, found):
            raise NotInkError(f"XML that starts with <{root.tag[:40]}> is not {format or 'a known kind of drawing'}")
        yield from _module(found).read(root, reading)
    elif format or lines or start in ("[", "{", ""):
        text = io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
        yield from _module("jsonfile").read(text, format, lines or format == "ndjson", reading)
    else:
        raise NotInkError("not a known kind of drawing: it is not JSON, XML, a picture, a font or a reMarkable page")


def _module(name: str) -> Any:
    return import_module(f"sketchsql.formats.{name}")
