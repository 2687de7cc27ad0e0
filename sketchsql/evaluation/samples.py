"""Samples of a database's labelled rows, and scratch databases to try them in."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

import apsw

import sketchsql
from sketchsql.errors import SketchError
from sketchsql.ink import Ink, as_ink
from sketchsql.store.inks import RAW_INK
from sketchsql.store.store import Store

_AUTHORS = 10  # single-user collections, as in the paper


class Row(NamedTuple):
    ink: Ink
    label: str
    author: str | None


class Samples(NamedTuple):
    labelled: int  # rows in the database
    pooled: list[Row]  # everyone's sketches together
    single_user: list[list[Row]]  # a collection for each of some authors


def sample(store: Store, size: int, rng: random.Random) -> Samples:
    """Up to `size` labelled rows pooled, and about as many again in the collections of up to ten authors."""
    sql = "SELECT id, CAST(author AS BLOB) FROM main.sketches WHERE label <> '' ORDER BY id"
    rows = store.rows(sql)
    rng.shuffle(rows)  # results that tie are ranked by id, and the file's own order often follows the labels
    by_author = defaultdict(list)
    for key, author in rows:
        if author is not None:
            by_author[author].append(key)
    chosen = list(by_author.values())[:_AUTHORS]
    collections = [_read(store, keys, size // len(chosen)) for keys in chosen]
    return Samples(len(rows), _read(store, (key for key, _ in rows), size), collections)


def _read(store: Store, keys: Iterable[int], limit: int) -> list[Row]:
    """The first `limit` rows that hold valid ink. A repeated drawing counts once, or it would find its own copy."""
    rows: dict[Ink, Row] = {}
    sql = f"SELECT {RAW_INK}, CAST(label AS BLOB), CAST(author AS BLOB) FROM main.sketches WHERE id = ?"
    for key in keys:
        if len(rows) >= limit:
            break
        for value, label, author in store.rows(sql, key):
            with suppress(SketchError):
                ink = as_ink(value)
                rows.setdefault(ink, Row(ink, store.text(label), store.text(author)))
    return list(rows.values())


@contextmanager
def scratch(rows: Sequence[Row]) -> Iterator[apsw.Connection]:
    """A database in memory that holds the rows without their labels. Their positions are their ids."""
    with closing(sketchsql.connect(":memory:")) as db:
        with db:
            values = ((key, row.ink.to_blob(), row.author) for key, row in enumerate(rows))
            db.executemany("INSERT INTO main.sketches(id, ink, author) VALUES (?, ?, ?)", values)
        yield db
