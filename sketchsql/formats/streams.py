"""Unpacking gzip and zip within limits, from streams that may not be able to seek."""

import gzip
import io
import zlib
from typing import Any, BinaryIO

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import NotInkError
from sketchsql.limits import MAX_FILE_BYTES, MAX_INFLATION

_HEAD = 4096  # bytes: enough to get past blank lines to the first sign of the format
_BUFFER = 2**16  # bytes
_HARMLESS = 2**22  # unpacked bytes that are read however well they were packed
_BOMB = f"it unpacks to more than the limit of {MAX_INFLATION} times its size"


def unpacked(stream: BinaryIO) -> tuple[bytes, BinaryIO]:
    """The first bytes of the content, and all of it."""
    source = _Replayed(stream)
    if source.head.startswith(b"\x1f\x8b"):
        source = _Replayed(_Inflated(source))
    elif source.head.startswith(b"PK\3\4"):
        source = _Replayed(io.BytesIO(_zipped(whole(io.BufferedReader(source)))))
    return source.head, io.BufferedReader(source, _BUFFER)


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


def _zipped(data: bytes) -> bytes:
    """The document in a Xournal++ archive."""
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "content.xml" not in archive.namelist():
                raise NotInkError("a zip archive, but not from Xournal++: unzip it, and import the folder")
            member = archive.getinfo("content.xml")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("its compression method is not deflate")  # the others unpack without a bound
            if member.file_size > max(_HARMLESS, MAX_INFLATION * len(data)):
                raise SketchError(_BOMB)
            with archive.open(member) as content:
                return whole(content)  # type: ignore[arg-type]
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError) as error:
        raise SketchError(f"the zip archive is damaged: {error}") from None
