"""`connect`, and a thin typed face on the SQL."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import apsw

from sketchsql.errors import SketchError
from sketchsql.ink import Ink
from sketchsql.results import Candidate, Hit, Match, Matches
from sketchsql.sql.registry import attach
from sketchsql.store import upkeep
from sketchsql.store.store import Store

if TYPE_CHECKING:
    from sketchsql.transfer.importing import ImportSummary

InkLike = Ink | bytes | str | Sequence[Any]
_WAIT = 30_000  # milliseconds that a statement waits for another connection's lock; a large commit takes seconds
_CACHE = 32 * 1024  # kilobytes of pages
_MATCH = "SELECT r.id, r.rank, r.distance, r.similarity, s.label, s.author, s.ink FROM"


def connect(path: str | os.PathLike[str], *, readonly: bool = False) -> "Database":
    """Open a database, adding our tables if it has none. It is made if it does not exist, unless `readonly`."""
    flags = apsw.SQLITE_OPEN_READONLY if readonly else apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
    name = os.fspath(path)
    try:
        db = Database(name, flags)
    except apsw.CantOpenError:
        absent = "no such file" if readonly else "its folder does not exist, or cannot be written to"
        raise SketchError(
            f"cannot open {name}: {'it is not a readable file' if os.path.exists(name) else absent}"
        ) from None
    try:
        db.set_busy_timeout(_WAIT)
        db.pragma("cache_size", -_CACHE)
        db.store = attach(db)
    except (SketchError, apsw.Error) as error:
        db.close()
        raise SketchError(f"cannot open {name}: {error}") from None
    return db


class Database(apsw.Connection):
    """An apsw connection with sketchsql's SQL. Ink is an `Ink`, an ink blob, JSON text, or lists of strokes."""

    store: Store

    def add(
        self,
        ink: InkLike,
        label: str | None = None,
        author: str | None = None,
        *,
        source: str | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> int:
        """Store a sketch, and return its id. With a label, it teaches the recognizer."""
        sql = "INSERT INTO sketches (ink, label, author, source, meta) VALUES (sketch_ink(?), ?, ?, ?, ?) RETURNING id"
        text = None if meta is None else json.dumps(dict(meta), allow_nan=False)
        return cast(int, self.store.value(sql, _bound(ink), label, author, source, text))

    def import_files(self, paths: Iterable[str | os.PathLike[str]], **options: Any) -> "ImportSummary":
        """Store the drawings in files and folders. A bad file is listed in the summary's `errors`, not raised."""
        from sketchsql.transfer.importing import ImportOptions, import_files

        return import_files(self.store, paths, ImportOptions(**options))

    def search(
        self, ink: InkLike, k: int = 10, method: str | None = None, within: Iterable[int] | None = None
    ) -> Matches:
        """The k sketches most like an ink or a vector."""
        sql = f"{_MATCH} sketch_search(?, ?, ?, ?) AS r JOIN sketches AS s USING (id) ORDER BY r.rank"
        return Matches(map(Match._make, self.store.run(sql, _bound(ink), k, method, _listed(within))))

    def spot(self, ink: InkLike, k: int = 10, within: Iterable[int] | None = None) -> list[Hit]:
        """The k places inside larger drawings that are most like this symbol."""
        sql = "SELECT id, rank, similarity, strokes, x0, y0, x1, y1 FROM sketch_spot(?, ?, ?) ORDER BY rank"
        rows = self.store.rows(sql, _bound(ink), k, _listed(within))
        return [Hit(row[0], row[1], row[2], json.loads(row[3]), row[4:]) for row in rows]

    def ask(self, like: InkLike | int, k: int = 20, method: str = "shape") -> int:
        """Store a query for an ink, or for the id of a stored sketch. Returns the query's id."""
        ink, sketch = (None, like) if isinstance(like, int) else (_bound(like), None)
        sql = "INSERT INTO sketch_queries (ink, sketch_id, k, method) VALUES (?, ?, ?, ?) RETURNING id"
        return cast(int, self.store.value(sql, ink, sketch, k, method))

    def results(self, query_id: int) -> Matches:
        """A query's results, with its ratings applied."""
        sql = f"{_MATCH} sketch_results AS r JOIN sketches AS s USING (id) WHERE r.query_id = ? ORDER BY r.rank"
        return Matches(map(Match._make, self.store.run(sql, query_id)))

    def rate(self, query_id: int, relevant: Iterable[int] = (), irrelevant: Iterable[int] = ()) -> Matches:
        """Rate sketches as the query's next round of feedback, and return its new results."""
        sql = """
            INSERT INTO sketch_ratings (query_id, sketch_id, relevant, round)
            SELECT ?1, value, verdict, (SELECT coalesce(max(round), 0) + 1 FROM sketch_ratings WHERE query_id = ?1)
            FROM (SELECT value, 1 AS verdict FROM json_each(?2) UNION ALL SELECT value, 0 FROM json_each(?3))"""
        self.store.run(sql, query_id, _listed(relevant), _listed(irrelevant))
        return self.results(query_id)

    def recognize(self, ink: InkLike, author: str | None = None, method: str | None = None) -> str | None:
        """The best label, or None if the ink is like nothing taught."""
        return cast(str | None, self.store.value("SELECT recognize(?, ?, ?)", _bound(ink), author, method))

    def candidates(
        self, ink: InkLike, author: str | None = None, k: int = 5, method: str | None = None
    ) -> list[Candidate]:
        """The k likeliest labels."""
        sql = "SELECT label, rank, score FROM sketch_candidates(?, ?, ?, ?) ORDER BY rank"
        return list(map(Candidate._make, self.store.run(sql, _bound(ink), author, k, method)))

    def complete(self, ink: InkLike, author: str | None = None, k: int = 5) -> list[Candidate]:
        """The k likeliest labels of a drawing that is not finished."""
        sql = "SELECT label, rank, score FROM sketch_complete(?, ?, ?) ORDER BY rank"
        return list(map(Candidate._make, self.store.run(sql, _bound(ink), author, k)))

    def rebuild(self) -> None:
        """Drop everything that is derived, and derive it again from the rows."""
        if self.in_transaction:
            raise SketchError("rebuild must be called outside a transaction")
        upkeep.rebuild(self.store)


def _bound(ink: InkLike) -> Ink | bytes | str:
    return ink if isinstance(ink, Ink | bytes | str) else Ink(ink)


def _listed(ids: Iterable[int] | None) -> str | None:
    return None if ids is None else json.dumps(list(map(int, ids)))
