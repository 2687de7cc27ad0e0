"""JSON files: one value, or one value a line. What a value holds is told from its shape."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, TextIO

from sketchsql.errors import SketchError
from sketchsql.formats import layouts, quickdraw
from sketchsql.formats.drawing import Drawing, NotInkError, Reading
from sketchsql.limits import MAX_INK_BYTES

_OPENING = re.compile(r"\s*(\[\s*\{|[\[{]\s*$)")  # how one value over many lines starts, whatever its file is named
_PIECE = 2**16  # characters read at a time
_TOO_LONG = f"one JSON value is longer than the limit of {MAX_INK_BYTES:,} bytes"


def read(text: TextIO, format: str | None, by_line: bool, reading: Reading) -> Iterator[Drawing]:
    """The drawings in JSON text. Unless `by_line` says so, it has a value a line if its first line is a whole one."""
    lines = _lines(text)
    first = next(lines, None)
    if first is None:
        raise NotInkError("the file is empty")
    number, line = first
    if by_line and not _OPENING.match(line):
        yield from _by_line(chain([first], lines), format, reading)
        return
    try:
        value = layouts.parse_json(line)
    except SketchError:
        value = layouts.parse_json(_with_rest("\n" * (number - 1) + line, text))
    if second := next(lines, None):
        yield from _by_line(chain([first, second], lines), format, reading)
    else:
        yield from _drawings(value, format, reading)


def _lines(text: TextIO) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    for number, line in enumerate(iter(partial(text.readline, MAX_INK_BYTES + 1), ""), 1):
        if len(line) > MAX_INK_BYTES:
            raise SketchError(f"line {number}: {_TOO_LONG}")
        if not line.isspace():
            yield number, line


def _with_rest(start: str, text: TextIO) -> str:
    pieces, size = [start], len(start)
    while size <= MAX_INK_BYTES:
        pieces.append(text.read(_PIECE))
        size += len(pieces[-1])
        if not pieces[-1]:
            return "".join(pieces)
    raise SketchError(_TOO_LONG)


def _by_line(lines: Iterable[tuple[int, str]], format: str | None, reading: Reading) -> Iterator[Drawing]:
    for number, line in lines:
        try:
            # Files that were joined end to end keep their byte-order marks.
            drawings = _drawings(layouts.parse_json(line.removeprefix("\ufeff").rstrip()), format, reading)
        except SketchError as error:
            reading.on_fault(f"line {number}: {str(error).replace('line 1 column', 'column')}")
            continue
        for drawing in drawings:
            drawing.place = f"line {number}"
            yield drawing


def _drawings(value: Any, format: str | None, reading: Reading) -> list[Drawing]:
    layout = layouts.from_points if format == "points" else layouts.from_arrays
    first = value[0] if isinstance(value, list) and value else None
    if quickdraw.is_record(value):
        return [quickdraw.read(value, layout)]
    if quickdraw.is_record(first):
        return [quickdraw.read(record, layout, f"item {number}") for number, record in enumerate(value, 1)]
    if format == "excalidraw" or (isinstance(value, dict) and str(value.get("type")).startswith("excalidraw")):
        from sketchsql.formats import excalidraw

        return excalidraw.read(value, reading)
    if format == "tldraw" or (isinstance(value, dict) and _is_tldraw(value)):
        from sketchsql.formats import tldraw

        return tldraw.read(value, reading)
    if format == "signature_pad" or (isinstance(first, dict) and "points" in first):
        from sketchsql.formats import signature_pad

        return [signature_pad.read(value, reading)]
    if isinstance(value, dict):
        raise NotInkError('the JSON object has no "drawing" key, and is not from Excalidraw or tldraw')
    try:
        return [Drawing(layout(value))]
    except SketchError as error:
        raise error if isinstance(first, list) else NotInkError(error) from None


def _is_tldraw(value: dict[str, Any]) -> bool:
    """A file, a snapshot of its store, or a file of its first version."""
    document = value.get("document", value)
    keys = set(document) if isinstance(document, dict) else set()
    return "tldrawFileFormatVersion" in value or {"store", "schema"} <= keys or {"pages", "pageStates"} <= keys
