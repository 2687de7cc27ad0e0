"""Cleaning a collection."""

from collections.abc import Callable, Iterator
from functools import partial

from sketchsql.results import Suspect
from sketchsql.sql import arguments
from sketchsql.sql.kinds import Function, Table
from sketchsql.store.query import curate
from sketchsql.store.store import Store


def suspects(store: Store, within: object) -> list[Suspect]:
    return curate.suspects(store, arguments.ids(within))


def duplicates(store: Store, within: object) -> list[list[int]]:
    return curate.duplicates(store, arguments.ids(within))


def clusters(store: Store, within: object) -> list[list[int]]:
    return curate.clusters(store, arguments.ids(within))


def _members(
    sets: Callable[[Store, object], list[list[int]]], store: Store, within: object
) -> Iterator[tuple[int, int]]:
    """Each id, with the first of its set."""
    return ((sketch, ids[0]) for ids in sets(store, within) for sketch in ids)


_SUSPECT = "id INTEGER, label TEXT, suggested TEXT, score REAL, like_id INTEGER"

FUNCTIONS: list[Function] = [
    Table("sketch_suspects", "within", _SUSPECT, suspects, required=0),
    Table("sketch_duplicates", "within", "id INTEGER, original INTEGER", partial(_members, duplicates), required=0),
    Table("sketch_clusters", "within", "id INTEGER, typical INTEGER", partial(_members, clusters), required=0),
]
