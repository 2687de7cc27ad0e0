"""From bytes to the reader that understands them."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import islice
from typing import Any, BinaryIO, Protocol, cast

from sketchsql.errors import SketchError
from sketchsql.formats import layouts
from sketchsql.formats.drawing import Drawing, NotInkError, Reading
from sketchsql.limits import MAX_INK_BYTES

_XML_ROOTS = {"ink": "inkml", "svg": "svg", "xournal": "xournal", "Gesture": "dollar"}
_JSON = ("json", "quickdraw", "ndjson", "points", "excalidraw", "tldraw", "signature_pad")
FORMATS = (*_JSON, *_XML_ROOTS.values(), "remarkable", "office", "picture", "font")

_PLAIN = re.compile(r"\[\s*\[")
_SIGNATURES = {
    "remarkable": re.compile(b"reMarkable"),
    "picture": re.compile(rb"\x89PNG|\xff\xd8\xff|RIFF....WEBP", re.DOTALL),
    "font": re.compile(rb"\x00\x01\x00\x00|OTTO|true\x00|ttcf|wOF[F2]"),
}
_NOT_INK = {
    rb"GIF8|BM....\0\0\0\0|II\*\0|MM\0\*|....ftyp(hei|mif1|avif)": (
        "this kind of picture cannot be read: save it as PNG, JPEG or WebP"
    ),
    rb"\xe4\x52\x5c\x7b\x8c\xd8": (
        "a OneNote section cannot be read: copy its ink into PowerPoint or Word, or get it as InkML, and import that"
    ),
    rb"%PDF": "a PDF cannot be read: make a picture of each page (pdftoppm -png FILE page), and import those",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office file cannot be read: save it as .pptx or .docx, with no password",
    rb"\x93NUMPY": "a NumPy array cannot be read: for Quick, Draw!, import the .ndjson files, which have the strokes",
    rb"SQLite format 3": "this is a database, not a drawing",
}


def read(
    stream: BinaryIO, name: str = "", format: str | None = None, reading: Reading | None = None
) -> Iterator[Drawing]:
    """The drawings in a file that have any ink. `format` is one of `FORMATS`; without it, the content decides.

    `name` only tells Markdown, and JSON with one value a line, whose bad first line must not cost the others.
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


def _drawings(stream: BinaryIO, name: str, format: str | None, reading: Reading) -> Iterable[Drawing]:
    from sketchsql.formats import streams

    head, stream = streams.unpacked(stream)
    encoding = json.detect_encoding(head)
    opening = head.decode(encoding, "replace").lstrip()
    name = name.lower().removesuffix(".gz")
    lines = name.endswith((".ndjson", ".jsonl"))
    for signature, advice in _NOT_INK.items():
        if re.match(signature, head, re.DOTALL):
            raise NotInkError(advice)
    if head.startswith(b"PK\3\4") or format == "office":
        return _module("archives").read(streams.whole(stream), format, reading)
    found = next((kind for kind, signature in _SIGNATURES.items() if signature.match(head)), None)
    if found or format in _SIGNATURES:
        return _binary(streams.whole(stream), found, format, reading)
    if format in (None, "excalidraw") and (name.endswith(".md") or opening.startswith("---")):
        scene = _module("embedded").in_markdown(streams.whole(stream).decode(encoding, "replace"))
        return _module("excalidraw").read(scene, reading)
    if format in _XML_ROOTS.values() or (format in (None, "excalidraw") and opening.startswith("<")):
        return _xml(streams.whole(stream), encoding, format, reading)
    if format or lines or opening[:1] in ("[", "{", ""):
        text = io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
        return _module("jsonfile").read(text, format, lines or format == "ndjson", reading)
    raise NotInkError("not a known kind of drawing: it is not JSON, XML, a picture, a font or a notebook")


def _binary(data: bytes, found: str | None, format: str | None, reading: Reading) -> Iterable[Drawing]:
    if found == "picture" and format in (None, "excalidraw") and (scene := _module("embedded").in_png(data)):
        return _module("excalidraw").read(scene, reading)
    if format not in (None, *_SIGNATURES):
        raise NotInkError(f"its format is {found}, not {format}")
    return _module(format or str(found)).read(data, reading)


def _xml(data: bytes, encoding: str, format: str | None, reading: Reading) -> Iterable[Drawing]:
    if format in (None, "excalidraw") and (scene := _module("embedded").in_svg(data.decode(encoding, "replace"))):
        return _module("excalidraw").read(scene, reading)
    root = _module("xmltree").parse(data)
    found = _XML_ROOTS.get(root.tag)
    if found is None or format not in (None, found):
        raise NotInkError(f"XML that starts with <{root.tag[:40]}> is not {format or 'a known kind of drawing'}")
    return _module(found).read(root, reading)


class _Reader(Protocol):
    def __getattr__(self, name: str) -> Any: ...

    def read(self, *arguments: Any) -> Iterable[Drawing]: ...


def _module(name: str) -> _Reader:
    module: Any = import_module(f"sketchsql.formats.{name}")
    return cast(_Reader, module)
