"""Excalidraw scenes inside other files: its own SVG and PNG exports, and the Markdown of Obsidian's plugin."""

import base64
import re
import zlib
from typing import Any

from sketchsql.errors import SketchError
from sketchsql.formats import layouts, lzstring
from sketchsql.formats.drawing import NotInkError
from sketchsql.formats.streams import check_unpacked, most_unpacked

_TYPE = "application/vnd.excalidraw+json"
_CHUNK = f"tEXt{_TYPE}\0".encode()
_PAYLOAD = re.compile(r"<!--\s*payload-start\s*-->([^<]*)<!--\s*payload-end")
_DRAWING = re.compile(r"^#+ Drawing[ \t]*\n\s*```(compressed-json|json)", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)


def in_png(data: bytes) -> Any:
    """The scene, or None."""
    at = data.find(_CHUNK)
    if at < 0:
        return None
    end = at + 4 + int.from_bytes(data[at - 4 : at])
    return _unwrapped(data[at + len(_CHUNK) : end].decode("latin-1"), "picture")


def in_svg(text: str) -> Any:
    """The scene, or None."""
    payload = _PAYLOAD.search(text) if f"payload-type:{_TYPE}" in text else None
    if payload is None:
        return None
    try:
        wrapper = base64.b64decode(payload[1]).decode("latin-1" if "payload-version:2" in text else "utf-8")
    except ValueError as error:
        raise _damaged(error, "svg") from None
    return _unwrapped(wrapper, "svg")


def in_markdown(text: str) -> Any:
    """The scene is the last block under a heading "Drawing": the note's own text comes before it."""
    text = text.replace("\r", "\n")
    blocks = list(_DRAWING.finditer(text)) if "excalidraw-plugin" in text else []
    if not blocks:
        raise NotInkError("Markdown without an Excalidraw drawing")
    block = _FENCE.split(text[blocks[-1].end() :], maxsplit=1)[0].strip()
    return layouts.parse_json(lzstring.from_base64(block) if blocks[-1][1] == "compressed-json" else block)


def _unwrapped(text: str, format: str) -> Any:
    """The scene is there as it is, or as bytes, one a character, which may be deflated."""
    try:
        value = layouts.parse_json(text)
        if "encoded" not in value:
            return value
        data = value["encoded"].encode("latin-1")
        if value.get("compressed"):
            data = zlib.decompressobj().decompress(data, most_unpacked(len(text)) + 1)
            check_unpacked(len(data), len(text))
        return layouts.parse_json(data)
    except (SketchError, AttributeError, TypeError, ValueError, zlib.error) as error:
        raise _damaged(error, format) from None


def _damaged(error: Exception, format: str) -> SketchError:
    return SketchError(f"its Excalidraw scene cannot be read ({error}); --format {format} reads what it shows instead")
