"""The Python API, over a connection of either kind."""

import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from sketchsql.errors import SketchError
from sketchsql.formats.layouts import to_json
from sketchsql.ink import Ink
from sketchsql.results import Candidate, Hit, Match, Matches, Suspect, Symbol
from sketchsql.sql import arguments, checks, curation, ink, recognition, search, spotting
from sketchsql.sql.attach import Connection, attach, set_up
from sketchsql.store import repair, sync
from sketchsql.store.inks import RAW_INK
from sketchsql.store.query.feedback import refine
from sketchsql.store.query.search import Result
from sketchsql.store.store import Store
from sketchsql.store.threads import one_blas_thread
from sketchsql.transfer import origins

if TYPE_CHECKING:
    from sketchsql.transfer.importing import ImportSummary

InkLike = Ink | bytes | str | Sequence[Any]
Within = Iterable[int] | None


class Sketches:
    """sketchsql on an app's own `sqlite3` or apsw connection: these methods, and all the SQL.

    It adds our tables if the database has none. It joins the connection's transaction, and never commits that.
    Ink is an `Ink`, an ink blob, JSON text, or lists of strokes.
    """

    store: Store

    def __init__(self, connection: Connection) -> None:
        self._connection = connection  # the store does not keep it alive
        self.store = attach(connection)
        set_up(self.store)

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
        blob = _blob(ink)
        texts = [_text(value) for value in (label, author, source, None if meta is None else to_json(dict(meta)))]
        insert = "INSERT INTO main.sketches (ink, label, author, source, meta) VALUES (?, ?, ?, ?, ?)"
        with self._writing() as store:
            return cast(int, store.insert("sketches", insert, blob, *texts))

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Rows written inside, by `add` or by SQL, are stored all or none, and derived together, which is quicker."""
        with self._writing(checked=False):
            yield

    def import_files(self, paths: Iterable[str | os.PathLike[str]], **options: Any) -> ImportSummary:
        """Store the drawings in files and folders. A bad file is listed in the summary's `errors`, not raised."""
        from sketchsql.transfer.importing import ImportOptions, import_files

        store = self._ready()
        store.driver.begin_implicitly()
        return import_files(store, paths, ImportOptions(**options))

    def search(self, ink: InkLike, k: int = 10, method: str | None = None, within: Within = None) -> Matches:
        """The k sketches most like an ink or a vector."""
        with self._ready().snapshot():
            return self._matches(search.search(self.store, _drawing(ink), k, method, _ids(within)))

    def spot(self, ink: InkLike, k: int = 10, within: Within = None, *, pages: bool = False) -> list[Hit]:
        """The k places most like this symbol: inside larger drawings, and, unless `pages`, whole sketches too."""
        with one_blas_thread:
            return list(spotting.spot(self._ready(), _drawing(ink), k, _ids(within), bool(pages)))

    def symbols(
        self, ink: InkLike, author: str | None = None, within: Within = None, groups: Iterable[Iterable[int]] = ()
    ) -> list[Symbol]:
        """Every taught symbol on a page, the surest first. `groups` are strokes that its editor keeps together."""
        marked = to_json([[_id(stroke) for stroke in group] for group in groups])
        return spotting.symbols(self._ready(), _drawing(ink), _text(author), _ids(within), marked)

    def ask(self, like: InkLike | int, k: int = 20, method: str = "shape") -> int:
        """Store a query for an ink, or for the id of a stored sketch. Returns the query's id."""
        drawn, sketch = (None, int(like)) if isinstance(like, numbers.Integral | int) else (_blob(like), None)
        row = drawn, sketch, arguments.count(k), arguments.method(method).name
        insert = "INSERT INTO main.sketch_queries (ink, sketch_id, k, method) VALUES (?, ?, ?, ?)"
        with self._writing() as store:
            return cast(int, store.insert("sketch_queries", insert, *row))

    def results(self, query_id: int) -> Matches:
        """A query's results, with its ratings applied."""
        with self._ready().snapshot():
            return self._matches(refine(self.store, _id(query_id)))

    def rate(self, query_id: int, relevant: Iterable[int] = (), irrelevant: Iterable[int] = ()) -> Matches:
        """Rate sketches as the query's next round of feedback, and return its new results."""
        query = _id(query_id)
        verdicts = [(query, _id(sketch), good) for good, ids in ((1, relevant), (0, irrelevant)) for sketch in ids]
        insert = "INSERT INTO main.sketch_ratings (query_id, sketch_id, relevant, round) VALUES (?, ?, ?, ?)"
        with self._writing() as store:
            for verdict in verdicts:
                checks.check(store, "rating", *verdict)
            turn = store.value("SELECT coalesce(max(round), 0) + 1 FROM main.sketch_ratings WHERE query_id = ?", query)
            store.run_many(insert, [(*verdict, turn) for verdict in verdicts])
        return self.results(query)

    def recognize(
        self, ink: InkLike, author: str | None = None, method: str | None = None, within: Within = None
    ) -> str | None:
        """The best label, or None if the ink is like nothing taught. With `within`, only those rows teach."""
        with one_blas_thread:
            return recognition.recognize(self._ready(), _drawing(ink), _text(author), method, _ids(within))

    def candidates(
        self, ink: InkLike, author: str | None = None, k: int = 5, method: str | None = None, within: Within = None
    ) -> list[Candidate]:
        """The k likeliest labels."""
        with one_blas_thread:
            return list(recognition.candidates(self._ready(), _drawing(ink), _text(author), k, method, _ids(within)))

    def complete(self, ink: InkLike, author: str | None = None, k: int = 5, within: Within = None) -> list[Candidate]:
        """The k likeliest labels of a drawing that is not finished."""
        with one_blas_thread:
            return list(recognition.complete(self._ready(), _drawing(ink), _text(author), k, _ids(within)))

    def suspects(self, within: Within = None) -> list[Suspect]:
        """The sketches whose labels are likely wrong, the likeliest first."""
        return curation.suspects(self._ready(), _ids(within))

    def duplicates(self, within: Within = None) -> list[list[int]]:
        """The ids of each drawing that is stored more than once, in order."""
        return curation.duplicates(self._ready(), _ids(within))

    def clusters(self, within: Within = None) -> list[list[int]]:
        """The ids of unlabelled sketches that are alike: the largest cluster first, and its most typical sketch."""
        return curation.clusters(self._ready(), _ids(within))

    def rebuild(self) -> None:
        """Drop everything that is derived, and derive it again from the rows."""
        if self.store.driver.in_transaction:
            raise SketchError("rebuild must be called outside a transaction")
        repair.rebuild(self._ready())

    @property
    def last_error(self) -> BaseException | None:
        """What lay behind sqlite3's latest "user-defined function raised exception". apsw raises that itself."""
        return self.store.driver.last_error

    def _ready(self) -> Store:
        set_up(self.store)
        return self.store

    @contextmanager
    def _writing(self, checked: bool = True) -> Iterator[Store]:
        store = self._ready()
        store.driver.begin_implicitly()
        with sync.writing(store, checked):
            yield store

    def _matches(self, results: Iterable[Result]) -> Matches:
        store, found = self.store, list(results)
        columns = f"id, CAST(label AS BLOB), CAST(author AS BLOB), {RAW_INK}"
        ids = np.array([result[0] for result in found], np.int64)
        rows = {
            sketch: (store.text(label), store.text(author), raw)
            for sketch, label, author, raw in store.run(
                f"SELECT {columns} FROM main.sketches WHERE id IN carray(?)", ids
            )
        }
        matches = Matches([Match(*result, *rows[result[0]]) for result in found if result[0] in rows])
        matches.pictures = origins.pictures(store, rows)
        return matches


def _drawing(value: InkLike) -> Ink | bytes | str:
    return value if isinstance(value, Ink | bytes | str) else Ink(value)


def _blob(value: InkLike) -> bytes:
    with one_blas_thread:
        return ink.to_blob(_drawing(value))


def _text(value: object) -> str | None:
    """As a TEXT column would hold it."""
    if value is None:
        return None
    try:
        return value.decode() if isinstance(value, bytes) else str(value).encode().decode()
    except UnicodeError:
        raise SketchError(f"{value!a:.60} is not valid Unicode text") from None


def _id(value: object) -> int:
    try:
        return int(np.int64(value))
    except TypeError, ValueError, OverflowError:
        raise SketchError(f"an id must be a whole number, not {arguments.shown(value)}") from None


def _ids(within: Within) -> np.ndarray | None:
    if within is None:
        return None
    try:
        return np.asarray(within if isinstance(within, np.ndarray) else np.fromiter(within, np.int64), np.int64)
    except TypeError, ValueError, OverflowError:
        raise SketchError("within must be the ids of sketches") from None
