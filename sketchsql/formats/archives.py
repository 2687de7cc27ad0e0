"""Zip archives: Xournal++ notebooks, reMarkable notebooks and Office documents."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sketchsql.errors import SketchError
from sketchsql.formats import streams, xmltree
from sketchsql.formats.drawing import Drawing, NotInkError, Reading
from sketchsql.limits import MAX_MEMBERS

_ARRAYS = (
    "NumPy arrays cannot be read. If they are sketch-rnn's, and you trust the file, this prints them as ndjson: "
    'python -c "import sys, numpy as n; '
    "[print([s.T.tolist() for s in n.split(d[:, :2].cumsum(0), d[:-1, 2].nonzero()[0] + 1)]) "
    "for a in n.load(sys.argv[1], allow_pickle=True, encoding='latin1').values() for d in a]\" FILE"
)


class Archive:
    """The limits on unpacking hold for all that is read from it together, so a member cannot be read without end."""

    def __init__(self, data: bytes) -> None:
        if data.count(b"PK\1\2") > MAX_MEMBERS:
            raise SketchError(f"the zip archive has more than the limit of {MAX_MEMBERS:,} members")
        with _damage():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._members = {member.filename.replace("\\", "/"): member for member in self._zip.infolist()}
        self.names = self._members.keys()
        self._packed, self._unpacked = len(data), 0

    def read(self, name: str) -> bytes:
        with _damage():
            if name not in self._members:
                raise ValueError(f"it lacks {name[:100]}")
            member = self._members[name]
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("its compression method is not deflate")  # the others unpack without a bound
            self._unpacked += member.file_size
            streams.check_unpacked(self._unpacked, self._packed)
            with self._zip.open(member) as content:
                return streams.whole(content)  # type: ignore[arg-type]


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError) as error:
        raise SketchError(f"the zip archive is damaged: {error}") from None


def read(data: bytes, format: str | None, reading: Reading) -> Iterable[Drawing]:
    archive = Archive(data)
    notebooks = [name for name in archive.names if name.endswith(".content") and "/" not in name]
    if format in (None, "xournal") and "content.xml" in archive.names:
        from sketchsql.formats import xournal

        root = xmltree.parse(archive.read("content.xml"))
        if root.tag != "xournal":
            raise NotInkError("an OpenDocument file cannot be read: export its drawing as SVG, and import that")
        return xournal.read(root, reading)
    if format in (None, "remarkable") and len(notebooks) == 1:
        from sketchsql.formats import rmdoc

        return rmdoc.read(archive, notebooks[0], reading)
    if format in (None, "office") and any(name.startswith(("ppt/", "word/", "xl/")) for name in archive.names):
        from sketchsql.formats import office

        return office.read(archive, reading)
    if archive.names and all(name.endswith(".npy") for name in archive.names):
        raise NotInkError(_ARRAYS)
    raise NotInkError(
        f"a zip archive, but not {format or 'a notebook or an Office document'}: "
        "if there are drawings in it, unzip it, and import the folder"
    )
