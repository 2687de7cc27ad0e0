"""`connect`: the Python API over a connection of our own."""

import os
from typing import Any

import apsw

from sketchsql.errors import SketchError
from sketchsql.sketches import Sketches
from sketchsql.sql.attach import attach, set_up
from sketchsql.store.drivers import forks, locks
from sketchsql.store.store import Store

_WAIT = 30_000  # milliseconds that a statement waits for another connection's lock; a large commit takes seconds
_CACHE = 32 * 1024  # kilobytes of pages
_STATEMENTS = 512  # the most that apsw allows. It keeps a statement prepared until that many others have been run


class Database(apsw.Connection, Sketches):
    """An apsw connection with sketchsql's SQL, and the methods of `Sketches`."""

    def __exit__(self, *details: Any) -> Any:
        if self in forks.out_of_use:
            return False
        try:
            return super().__exit__(*details)
        except apsw.SQLError as error:
            # A commit that fails has rolled back already. apsw then fails to, with no message, and hides the cause.
            if not str(error) and error.__context__ not in (None, details[1]):
                raise error.__context__ from None
            raise

    def close(self, force: bool = False) -> None:
        if self not in forks.out_of_use:
            super().close(force)

    def _ready(self) -> Store:
        return forks.refuse() if self in forks.out_of_use else super()._ready()


def connect(path: str | os.PathLike[str], *, readonly: bool = False) -> Database:
    """Open a database, adding our tables if it has none. It is made if it does not exist, unless `readonly`."""
    name = os.fspath(path)
    try:
        return _connect(name, readonly)
    except apsw.CantOpenError:
        absent = "no such file" if readonly else "its folder does not exist, or cannot be written to"
        cause = "it is not a readable file" if os.path.exists(name) else absent
    except (SketchError, apsw.Error) as error:
        cause = str(error)
    raise SketchError(f"cannot open {name}: {cause}")


def _connect(name: str, readonly: bool) -> Database:
    forks.check(name)
    locks.guard(name)
    flags = apsw.SQLITE_OPEN_READONLY if readonly else apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
    db = Database(name, flags, statementcachesize=_STATEMENTS)
    try:
        forks.watch(db)
        db.set_busy_timeout(_WAIT)
        db.pragma("cache_size", -_CACHE)
        db.store = attach(db)
        set_up(db.store)
    except BaseException:
        db.close()
        raise
    return db
