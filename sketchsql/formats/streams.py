"""Unpacking within limits, from streams that may not be able to seek."""

import base64
import gzip
import io
import json
import re
import zlib
from typing import Any, BinaryIO
from urllib.parse import unquote_to_bytes

from sketchsql.errors import SketchError
from sketchsql.limits import MAX_FILE_BYTES, MAX_INFLATION

_HEAD = 4096  # bytes: enough to get past blank lines to the first sign of the format
_BUFFER = 2**16  # bytes
_HARMLESS = 2**22  # unpacked bytes that are read however well they were packed
_DATA_URL = re.compile(r"\s*data:[^,]{0,200},", re.IGNORECASE)
_BOMB = f"it unpacks to more than the limit of {MAX_INFLATION} times its size"


def unpacked(stream: BinaryIO) -> tuple[bytes, BinaryIO]:
    """The first bytes of the content, and all of it. It may be a data URL, and it may be gzipped."""
    source = _Replayed(stream)
    encoding = json.detect_encoding(source.head)
    if _DATA_URL.match(source.head.decode(encoding, "replace")):
        source = _Replayed(io.BytesIO(_from_url(whole(io.BufferedReader(source)).decode(encoding, "replace"))))
    if source.head.startswith(b"\x1f\x8b"):
        source = _Replayed(_Inflated(source))
    return source.head, io.BufferedReader(source, _BUFFER)


def _from_url(url: str) -> bytes:
    header, _, content = url.strip().partition(",")
    data = unquote_to_bytes(content)
    try:
        return base64.b64decode(data + b"==", b"-_") if header.lower().endswith(";base64") else data
    except ValueError as error:
        raise SketchError(f"the data URL is damaged: {error}") from None


def most_unpacked(packed: int) -> int:
    """The most bytes that so many may unpack to, where they are read whole."""
    return min(max(_HARMLESS, MAX_INFLATION * packed), MAX_FILE_BYTES)


def check_unpacked(size: int, packed: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SketchError(f"it unpacks to more than the limit of {MAX_FILE_BYTES:,} bytes")
    if size > most_unpacked(packed):
        raise SketchError(_BOMB)


def whole(stream: BinaryIO) -> bytes:
    """Everything that is left."""
    data = bytearray()
    while chunk := stream.read(_BUFFER):
        data += chunk
        if len(data) > MAX_FILE_BYTES:
            raise SketchError(f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes")
    return bytes(data)


class _Replayed(io.RawIOBase):
    """A stream whose first bytes have been looked at. Closing it leaves the caller's stream open."""

    def __init__(self, stream: BinaryIO | io.RawIOBase) -> None:
        self._stream = stream
        self.head = b""
        while len(self.head) < _HEAD and (more := stream.read(_HEAD - len(self.head))):
            self.head += more
        self.given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head[self.given : self.given + len(buffer)] or self._stream.read(len(buffer)) or b""
        buffer[: len(data)] = data
        self.given += len(data)
        return len(data)


class _Inflated(io.RawIOBase):
    """The content of a gzip stream."""

    def __init__(self, packed: _Replayed) -> None:
        self._packed = packed
        self._gzip = gzip.GzipFile(fileobj=packed)

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._gzip.readinto1(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise SketchError(f"the gzip data is damaged: {error}") from None
        if self._gzip.tell() > max(_HARMLESS, MAX_INFLATION * self._packed.given):
            raise SketchError(_BOMB)
        return size
