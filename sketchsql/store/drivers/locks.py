"""Making apsw's SQLite and the standard library's see each other's locks.

They are two copies of SQLite. POSIX locks belong to the process, so each copy keeps a table of which of its connections
holds what. With two tables, neither sees the other's locks, closing a file in one drops the locks of both, and the file
is corrupted. So apsw's `unix` VFS is pointed at the other copy's code for opening a file, which leaves one table. That
holds for an app's own apsw connections too, which would otherwise be blind to ours; their VFS is still the same one.

Where that cannot be done, whichever copy opens a file second is refused.
"""

import ctypes
import os
import sqlite3
import sys
import threading
from contextlib import closing, suppress
from functools import cache

import apsw

from sketchsql.errors import SketchError
from sketchsql.store.threads import in_turn

_ADVICE = "their locks would defeat each other here. Use sketchsql.Sketches on the sqlite3 connection instead"
_turn = threading.RLock()
_shared = os.name != "posix"  # on Windows, a lock belongs to one handle


class _Vfs(ctypes.Structure):
    """The start of sqlite3_vfs."""

    _fields_ = (
        ("iVersion", ctypes.c_int),
        ("szOsFile", ctypes.c_int),
        ("mxPathname", ctypes.c_int),
        ("pNext", ctypes.c_void_p),
        ("zName", ctypes.c_void_p),
        ("pAppData", ctypes.c_void_p),
        ("xOpen", ctypes.c_void_p),
    )


def share() -> bool:
    """Give both copies one table of locks, if that is possible now. Returns whether they have one."""

    def once() -> bool:
        global _shared
        _shared = _shared or _share()
        return _shared

    return _shared or in_turn(_turn, once)


def _share() -> bool:
    with closing(sqlite3.connect(":memory:")) as standard, closing(_plain_connection()) as plain:
        # A static Python exports no function of SQLite's. But the handle is the first field of a connection, and the
        # VFS the first field of a handle.
        handle = _pointer_at(id(standard) + object.__basicsize__)
        theirs, address = _unix_vfs(_pointer_at(handle)), ctypes.c_void_p()
        plain.file_control("main", apsw.SQLITE_FCNTL_VFS_POINTER, ctypes.addressof(address))
        ours = _unix_vfs(address.value or 0)
        # Each copy frees a few strings that the other allocated, so both or neither must put a size before a block.
        same_allocator = handle % 16 == plain.sqlite3_pointer() % 16
    if theirs is None or ours is None:
        return False
    if ours.xOpen == theirs.xOpen:  # one library after all
        return True
    # A connection that is open now would stay in the old table, apart from later ones to the same file.
    if not same_allocator or theirs.szOsFile > ours.szOsFile or _files_of_apsw():
        return False
    ours.pAppData, ours.xOpen = theirs.pAppData, theirs.xOpen
    return True


def _plain_connection() -> apsw.Connection:
    """Without the app's hooks, which may lead back here."""
    hooks, apsw.connection_hooks = apsw.connection_hooks, []
    try:
        return apsw.Connection(":memory:", vfs="unix")
    finally:
        apsw.connection_hooks = hooks


def _unix_vfs(address: int) -> _Vfs | None:
    if (data := _read(address, ctypes.sizeof(_Vfs))) is None:
        return None
    vfs = _Vfs.from_buffer_copy(data)
    return _Vfs.from_address(address) if vfs.iVersion >= 3 and _read(vfs.zName or 0, 5) == b"unix\0" else None


def _pointer_at(address: int) -> int:
    return int.from_bytes(_read(address, ctypes.sizeof(ctypes.c_void_p)) or b"", sys.byteorder)


def _read(address: int, size: int) -> bytes | None:
    """Memory, copied through a pipe so that a wrong address gives None and no crash."""
    out, into = os.pipe()
    try:
        return os.read(out, os.write(into, (ctypes.c_char * size).from_address(address))) if address else None
    except OSError:
        return None
    finally:
        os.close(out)
        os.close(into)


def _files_of_apsw() -> set[str]:
    return {connection.filename for connection in apsw.connections()} - {""}


def guard(path: str, opened: bool = False) -> None:
    """Call it before opening a file with apsw, or with `opened` for a connection that the app has opened."""
    if share():
        return
    if not opened and not _among(path, _files_of_apsw()) and _is_open(path):
        raise SketchError(f"this process has it open already, perhaps through sqlite3, and {_ADVICE}")
    _guarded().add(os.path.realpath(path))


def _is_open(path: str) -> bool:
    try:
        file, descriptors = os.stat(path), os.listdir("/dev/fd")
    except OSError:
        return False
    for descriptor in descriptors:
        with suppress(OSError):
            if os.path.samestat(file, os.fstat(int(descriptor))):
                return True
    return False


def _among(path: str, files: set[str]) -> bool:
    for file in files:
        with suppress(OSError, ValueError):
            if os.path.samefile(path, file):
                return True
    return False


@cache
def _guarded() -> set[str]:
    """The files that sqlite3 may not open while apsw has them open. The first call starts the watch."""
    from urllib.parse import unquote, urlsplit

    files: set[str] = set()

    def watch(event: str, arguments: tuple[str, ...]) -> None:
        if event == "sqlite3.connect" and not _shared:
            name = os.fsdecode(arguments[0])
            path = unquote(urlsplit(name).path) if name.startswith("file:") else name
            if _among(path, files & _files_of_apsw()):
                raise SketchError(f"{path} is open through apsw, which is another copy of SQLite, and {_ADVICE}")

    sys.addaudithook(watch)
    return files
