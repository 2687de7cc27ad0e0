"""Finding damage: derived rows that disagree with the ink. Everything is derived again, in memory."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.errors import DamageError
from sketchsql.store import inks, schema, slim
from sketchsql.store.derived import DERIVATIONS, ROUND, Derivation, Row, computed
from sketchsql.store.snapshot import Snapshot
from sketchsql.store.store import Store


class Problem(NamedTuple):
    sketch_id: int | None
    table: str
    problem: str


def check(store: Store) -> list[Problem]:
    """What is late is no problem, nor is an older format: the next writable connect sees to both."""
    with store.snapshot() as snapshot:
        lines = snapshot.rows("PRAGMA main.integrity_check")
        problems = [Problem(None, "file", line) for (line,) in lines if line != "ok"]
        if snapshot.setting("format") == schema.FORMAT:
            missing = snapshot.mark.state.missing.difference(slim.left_out() if snapshot.mark.state.slim else ())
            problems += [Problem(None, name, "is missing or altered") for name in sorted(missing)]
        if snapshot.mark.state.slim and not problems:
            problems += map(Problem._make, slim.problems(snapshot))
        derivations = [one for one in DERIVATIONS if snapshot.stores(one)]
        if problems or not derivations:
            return problems
        ids = snapshot.ids("SELECT id FROM main.sketches WHERE id NOT IN sketch_pending ORDER BY id")
        ids = np.setdiff1d(ids, snapshot.unlogged())
        for at in range(0, len(ids), ROUND):
            for batch, rows in computed(
                derivations, inks.read(snapshot, ids[at : at + ROUND], groups=snapshot.has("sketch_origins"))
            ):
                problems += _listed_rightly(snapshot, batch)
                for one in derivations:
                    problems += _disagreements(snapshot, one, np.array(batch.ids, np.int64), rows[one])
        for one in derivations:
            problems += _leftovers(snapshot, one)
    return problems


def _listed_rightly(snapshot: Snapshot, batch: inks.Inks) -> Iterator[Problem]:
    query = "SELECT * FROM sketch_checksums WHERE sketch_id IN carray(?)"
    stored = dict[int, int](snapshot.rows(query, np.array(batch.ids, np.int64)))
    for sketch, checksum in zip(batch.ids, batch.checksums, strict=True):
        if stored.get(sketch) != checksum:
            yield Problem(sketch, "sketch_checksums", "disagrees with the ink" if sketch in stored else "is missing")
    for sketch, message in batch.errors:
        if not snapshot.value("SELECT 1 FROM sketch_errors WHERE sketch_id = ?", sketch):
            yield Problem(sketch, "sketches", f"holds no valid ink, and is not in sketch_errors: {message}")


def _disagreements(snapshot: Snapshot, derivation: Derivation, ids: Ints, rows: list[Row]) -> Iterator[Problem]:
    ids = np.setdiff1d(ids, snapshot.late(derivation))
    stored, wanted = _by_sketch(snapshot.stored(derivation, ids)), _by_sketch(rows)
    for sketch in ids.tolist():
        found, right = stored.get(sketch, []), wanted.get(sketch, [])
        if found != right and not (len(found) == len(right) and all(map(derivation.verify, found, right, strict=True))):
            yield Problem(sketch, derivation.table, "disagrees with the ink" if found else "is missing")


def _by_sketch(rows: list[Row]) -> dict[int, list[Row]]:
    return {sketch: list(group) for sketch, group in groupby(rows, itemgetter(0))}


def _leftovers(snapshot: Snapshot, derivation: Derivation) -> Iterator[Problem]:
    """Rows of sketches that are gone, and damage in the derivation's other tables."""
    late, table = snapshot.late(derivation), derivation.table
    query = f"SELECT DISTINCT sketch_id FROM {table} WHERE sketch_id NOT IN (SELECT id FROM main.sketches)"
    for sketch in np.setdiff1d(snapshot.ids(query), late).tolist():
        yield Problem(sketch, table, "belongs to no sketch")
    try:
        yield from map(Problem._make, derivation.problems(snapshot, late))
    except DamageError as error:
        yield Problem(None, table, error.args[0])
