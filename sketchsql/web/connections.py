"""How the server's threads share the database, so that a slow read holds up no other request."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import apsw

from sketchsql.database import Database, connect
from sketchsql.errors import SketchError

_STEPS = 1000  # of SQLite's virtual machine, between a slow read's looks at whether a write is waiting


class Connections:
    """One connection, used by one request at a time, and another for as long as a slow read takes."""

    def __init__(self, db: Database) -> None:
        self._db, self._path, self._open = db, db.filename, True
        self._in_use = threading.Lock()  # the connection
        self._slow = threading.Lock()  # held by a slow read, or by the write that it has made way for
        self._write = threading.Lock()  # held by a write, from when it starts to wait

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._in_use:
            yield self._db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """SQLite cannot commit during another connection's read. This waits for that first, so quick reads go on."""
        with self._write, self._slow, self._in_use:
            yield self._db

    def read_slowly[T](self, task: Callable[[Database], T]) -> T:
        """`task` is stopped when a write comes, and begun again after it."""
        if not self._path:  # no other connection can see a database that is in memory
            with self.reading() as db:
                return task(db)
        while True:
            with self._write:  # a waiting write goes first
                if not self._open:
                    raise SketchError("the server is stopping")
            with self._slow, closing(connect(self._path, readonly=True)) as db, suppress(apsw.InterruptError):
                db.set_progress_handler(self._write.locked, _STEPS)
                return task(db)

    def close(self) -> None:
        """Waits for the statement in progress, but stops a slow read."""
        with self.writing() as db:
            self._open = False
            db.close()
