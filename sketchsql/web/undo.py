"""Taking back the pad's writes, with SQLite's session extension: a deleted row comes back whole, under its old id."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import product

import apsw

from sketchsql.database import Database
from sketchsql.errors import SketchError
from sketchsql.store import sync

_KEPT = 100  # writes
_TABLES = ("sketches", "sketch_stroke_labels")
_ATTACHED = ("sketch_origins", "sketch_ratings", "sketch_imports")  # rows that come and go with their sketch


class Undo:
    """The latest writes, in memory. Use it only while holding the connection for writing."""

    def __init__(self) -> None:
        self._inverses: dict[str, list[bytes]] = {}  # the latest first

    @contextmanager
    def record(self, db: Database, token: str | None = None) -> Iterator[str]:
        """Yields the token by which `take_back` undoes what is written inside the block.

        Given an earlier token, it adds to that write, so that an import of many files is undone as one.
        """
        if token is None or token not in self._inverses:
            token = secrets.token_hex(8)  # not a count, which after a restart would name another write
        with closing(apsw.Session(db, "main")) as session:
            for table in _TABLES + _ATTACHED:
                session.attach(table)
            yield token
            self._inverses.setdefault(token, []).insert(0, apsw.Changeset.invert(session.changeset()))
        if len(self._inverses) > _KEPT:
            del self._inverses[next(iter(self._inverses))]

    def take_back(self, db: Database, token: str) -> None:
        if token not in self._inverses:
            raise SketchError("that can no longer be undone")
        with db:
            try:
                with sync.writing(db.store):  # this checks no ink, so what another tool stored comes back as it was
                    for inverse in self._inverses[token]:
                        apsw.Changeset.apply(inverse, db, filter=_TABLES.__contains__)
            except apsw.AbortError:
                raise SketchError("that cannot be undone, because the row has changed since") from None
            for inverse, table in product(self._inverses[token], _ATTACHED):
                with suppress(SketchError):  # a rating's query may be gone, which must not keep its sketch away
                    apsw.Changeset.apply(inverse, db, filter=table.__eq__, conflict=_pass_over)
        del self._inverses[token]


def _pass_over(*_: object) -> int:
    """For an attached row that has gone with its sketch already."""
    return apsw.SQLITE_CHANGESET_OMIT
