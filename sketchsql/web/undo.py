"""Taking back the pad's writes, with SQLite's session extension: a deleted row comes back whole, under its old id."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import apsw

from sketchsql.database import Database
from sketchsql.errors import SketchError
from sketchsql.store import sync

_KEPT = 100  # writes
_TABLES = ("sketches", "sketch_stroke_labels")
_ATTACHED = ("sketch_origins", "sketch_ratings")  # rows that go when their sketch does


class Undo:
    """The latest writes, in memory. Use it only while holding the connection for writing."""

    def __init__(self) -> None:
        self._inverses: dict[str, bytes] = {}

    @contextmanager
    def record(self, db: Database) -> Iterator[str]:
        """Yields the token by which `take_back` undoes what is written inside the block."""
        token = secrets.token_hex(8)  # not a count, which after a restart would name another write
        with closing(apsw.Session(db, "main")) as session:
            for table in _TABLES + _ATTACHED:
                session.attach(table)
            yield token
            self._inverses[token] = apsw.Changeset.invert(session.changeset())
        if len(self._inverses) > _KEPT:
            del self._inverses[next(iter(self._inverses))]

    def take_back(self, db: Database, token: str) -> None:
        if token not in self._inverses:
            raise SketchError("that can no longer be undone")
        with db:
            try:
                with sync.writing(db.store):  # this checks no ink, so what another tool stored comes back as it was
                    apsw.Changeset.apply(self._inverses[token], db, filter=_TABLES.__contains__)
            except apsw.AbortError:
                raise SketchError("that cannot be undone, because the row has changed since") from None
            for table in _ATTACHED:
                with suppress(SketchError):  # a rating's query may be gone, which must not keep its sketch away
                    apsw.Changeset.apply(self._inverses[token], db, filter=table.__eq__)
        del self._inverses[token]
