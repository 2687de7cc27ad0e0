"""Finding damage: derived rows that disagree with the ink. Everything is derived again, in memory."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.errors import SketchError
from sketchsql.index.cells import decode
from sketchsql.methods import SHAPE
from sketchsql.store import cells, derive, inks, pages, vectors
from sketchsql.store.store import Store

_CLOSE = 1e-3  # another processor may round differently; any change to the ink moves a vector much further
_QUANTISED = 0.08  # the furthest that a vector can lie from its bytes in the index


class Problem(NamedTuple):
    sketch_id: int | None
    table: str
    problem: str


def check(store: Store) -> list[Problem]:
    """Rows that are pending are no problem: they are derived at the next writable connect."""
    with store.snapshot():
        problems = [
            Problem(None, "file", line) for (line,) in store.rows("PRAGMA main.integrity_check") if line != "ok"
        ]
        condition = store.mark.condition
        problems += [Problem(None, name, "is missing or altered") for name in condition.wanting]
        if condition.usable and not problems:
            ids = store.ids(
                "SELECT id FROM sketches WHERE id NOT IN (SELECT sketch_id FROM sketch_pending) ORDER BY id"
            )
            for at in range(0, len(ids), cells.ROUND):
                for rows, parts in derive.batches(store, ids[at : at + cells.ROUND]):
                    problems += _sketches(store, rows, parts)
            problems += _orphans(store)
            try:
                problems += _index(store)
            except SketchError as error:
                problems.append(Problem(None, "sketch_cells", error.args[0]))
    return problems


def _sketches(store: Store, rows: inks.Rows, parts: list[derive.Derived]) -> Iterator[Problem]:
    for derived in parts:
        ids = np.array(derived.rows.ids)
        sql = """SELECT sketch_id, trace, embedding, features, t.adjacent, t.half_cross, t."cross", t.parallel, t.cut,
                        t.tangent, t.contain, t.ellipse_cross
                 FROM sketch_derived LEFT JOIN sketch_topologies AS t ON t.id = topology WHERE sketch_id IN carray(?)"""
        stored = {row[0]: row[1:] for row in store.run(sql, ids)}
        found = _grouped(store.rows("SELECT * FROM sketch_primitives WHERE sketch_id IN carray(?) ORDER BY 1, 2", ids))
        wanted = _grouped(derived.primitives)
        for sketch in pages.disagreeing(store, ids, derived.pages):
            yield Problem(sketch, "sketch_pages", "disagrees with the ink")
        made = zip(derived.rows.ids, derived.traces, derived.embeddings, derived.features, strict=True)
        for sketch, trace, embedding, features in made:
            if sketch not in stored:
                yield Problem(sketch, "sketch_vectors", "is missing")
                continue
            blobs, columns = stored[sketch][1:3], stored[sketch][3:]
            if not _same_trace(stored[sketch][0], trace):
                yield Problem(sketch, "sketch_derived", "has a trace that disagrees with the ink")
            if not all(map(_same_vector, blobs, (embedding, features))):
                yield Problem(sketch, "sketch_vectors", "disagrees with the ink")
            if not all(map(_same_value, columns, features.tolist())):
                yield Problem(sketch, "sketch_topology", "disagrees with the ink")
            if found[sketch] != wanted[sketch] and not _same_rows(found[sketch], wanted[sketch]):
                yield Problem(sketch, "sketch_primitives", "disagrees with the ink")
    for sketch, message in rows.errors:
        if not store.value("SELECT 1 FROM sketch_errors WHERE sketch_id = ?", sketch):
            yield Problem(sketch, "sketches", f"holds no valid ink, and is not in sketch_errors: {message}")


def _grouped(rows: list[tuple[Any, ...]]) -> defaultdict[int, list[tuple[Any, ...]]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[0]].append(row)
    return groups


def _same_vector(blob: object, wanted: np.ndarray) -> bool:
    if not isinstance(blob, bytes) or len(blob) != 4 * len(wanted):
        return False
    with np.errstate(invalid="ignore"):
        return bool((np.abs(np.frombuffer(blob, "<f4") - wanted) <= _CLOSE).all())


def _same_trace(blob: object, wanted: Ints) -> bool:
    if not isinstance(blob, bytes) or len(blob) != len(wanted):
        return False
    return bool((np.abs(np.frombuffer(blob, np.int8) - wanted.astype(int)) <= 1).all())


def _same_value(found: object, wanted: object) -> bool:
    if isinstance(found, int | float) and isinstance(wanted, int | float):
        return abs(found - wanted) <= _CLOSE * abs(wanted)
    return found == wanted


def _same_rows(found: list[tuple[Any, ...]], wanted: list[tuple[Any, ...]]) -> bool:
    return len(found) == len(wanted) and all(all(map(_same_value, *pair)) for pair in zip(found, wanted, strict=True))


def _orphans(store: Store) -> Iterator[Problem]:
    leaked = store.leaked()
    for table in ("sketch_derived", "sketch_primitives", "sketch_pages", "sketch_errors"):
        sql = f"SELECT DISTINCT sketch_id FROM {table} WHERE sketch_id NOT IN (SELECT id FROM sketches)"
        for sketch in np.setdiff1d(store.ids(sql), leaked).tolist():
            yield Problem(sketch, table, "belongs to no sketch")


def _index(store: Store) -> Iterator[Problem]:
    centres = store.part(cells.Cells).current()
    if centres is None:
        return
    pending, indexed = vectors.outdated(store), []
    for cell in centres.ids.tolist():
        held = cells.entries(store, cell)
        held = held[~np.isin(held["id"], pending)]
        held = held[held["id"].argsort()]
        indexed.append(held["id"].copy())
        true = vectors.stored(store, SHAPE, held["id"])
        enrolled = store.value(
            "SELECT count(*) FROM sketch_cell_members WHERE sketch_id IN carray(?) AND cell = ?", held["id"], cell
        )
        whole = len(held) == len(true.ids) == enrolled
        with np.errstate(all="ignore"):
            if not (whole and (np.linalg.norm(decode(held) - true.values, axis=1) < _QUANTISED).all()):
                yield Problem(None, "sketch_cell_entries", f"cell {cell} disagrees with the vectors")
    everything: Ints = store.ids("SELECT sketch_id FROM sketch_derived")
    for sketch in np.setdiff1d(everything, np.concatenate([pending, *indexed])).tolist():
        yield Problem(sketch, "sketch_cell_entries", "is missing")
