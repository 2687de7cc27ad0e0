"""What becomes of our connections in a forked child.

The child inherits SQLite's belief that it holds the parent's locks, but not the locks. Using such a connection would
corrupt the file, and so could closing it, or opening another beside it. So one that holds a lock is put out of use and
closed without touching the file. One that holds none (an idle one, outside WAL mode) goes on working.
"""

import ctypes
import os
import threading
import weakref
from contextlib import suppress
from typing import NoReturn

import apsw

from sketchsql.errors import SketchError

out_of_use = weakref.WeakSet[apsw.Connection]()  # their owner must neither close them nor end their transaction
_open = weakref.WeakSet[apsw.Connection]()
_inherited: list[apsw.Connection] = []  # out of use, and not closed yet
_threads_at_fork = 1


def watch(connection: apsw.Connection) -> None:
    if connection.filename:
        _open.add(connection)


def check(path: str) -> None:
    """Call it before opening a file."""
    _close_inherited()
    if any(connection.filename == os.path.realpath(path) for connection in _inherited):
        raise SketchError("this process was forked while its parent was writing to it: fork between transactions")


def _before() -> None:
    global _threads_at_fork
    _threads_at_fork = threading.active_count()


def _in_child() -> None:
    live = [connection for connection in apsw.connections() if connection in _open]
    locked = {connection.filename for connection in live if _holds_lock(connection)}
    for connection in live:
        if connection.filename in locked:
            _put_out_of_use(connection)
    # Another thread may have held one of SQLite's mutexes, and a child that never uses SQLite must not wait for that.
    if _threads_at_fork == 1:
        _close_inherited()


def _holds_lock(connection: apsw.Connection) -> bool:
    return _state(connection) != apsw.SQLITE_TXN_NONE or os.path.exists(f"{connection.filename}-wal")


def _state(connection: apsw.Connection) -> int:
    try:
        return connection.txn_state()
    except apsw.ThreadingViolationError:  # a thread of the parent's was using it
        return apsw.SQLITE_TXN_WRITE


def _put_out_of_use(connection: apsw.Connection) -> None:
    with suppress(apsw.ThreadingViolationError):  # then it refuses everything already
        connection.exec_trace = refuse
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(connection))  # or it would be closed when Python exits
    _open.discard(connection)
    out_of_use.add(connection)
    _inherited.append(connection)


def refuse(*_: object) -> NoReturn:
    raise SketchError("this connection was open when the process forked: connect again in the child")


def _close_inherited() -> None:
    """But for those in a write transaction, which closing would roll back under the parent."""
    for connection in [one for one in _inherited if _state(one) != apsw.SQLITE_TXN_WRITE]:
        _inherited.remove(connection)
        connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
        apsw.Connection.close(connection, True)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_child=_in_child)
