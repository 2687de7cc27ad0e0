"""Reading a slim bundle. Its ink is thinned or gone, and sketch_descriptions has what was derived of the real ink."""

from collections.abc import Iterator

import numpy as np

from sketchsql import portable
from sketchsql.arrays import Ints
from sketchsql.errors import SketchError
from sketchsql.store import schema
from sketchsql.store.derived import Derivation, Row
from sketchsql.store.derived.embedding import EMBEDDING
from sketchsql.store.derived.trace import TRACE
from sketchsql.store.state import State, version_setting
from sketchsql.store.statements import Statements

COLUMNS = {EMBEDDING: "code", TRACE: "trace"}  # of sketch_descriptions
_DESCRIBED = "FROM main.sketch_descriptions JOIN main.sketches ON id = sketch_id"
_ORIGINAL = "use the original database, or a bundle made without"


def left_out() -> list[str]:
    """The parts of the schema that a slim bundle lacks. Its tables of vectors are absent, not misleadingly empty."""
    kept = ("changes", "classifiers")
    derived = [name for name, part in schema.parts().items() if part.derived and part.file not in kept]
    return [*derived, "sketch_sources"]


def kept(sql: Statements, derivation: Derivation, ids: Ints) -> dict[int, list[Row]]:
    """The derivation's rows of those sketches that have them stored. The others' may be computed from their ink."""
    if derivation not in COLUMNS:
        raise lacking(derivation.name)
    if not _is_current(sql, derivation):  # thinned ink is near enough for both
        if lacks_ink(sql):
            raise SketchError(
                "this bundle has no ink, and its vectors are from another version of sketchsql: "
                "use that version, or bundle the original again"
            )
        return {}
    rows = sql.rows(f"SELECT id, {COLUMNS[derivation]} {_DESCRIBED} WHERE id IN carray(?)", ids)
    if derivation is EMBEDDING and rows:
        if any(type(code) is not bytes or len(code) != EMBEDDING.dimensions for _, code in rows):
            raise SketchError("the bundle is damaged, since a stored vector has the wrong size: make it again")
        codes = np.frombuffer(b"".join([code for _, code in rows]), np.int8).reshape(len(rows), -1)
        vectors = portable.unpack(codes).astype(EMBEDDING.dtype)
        rows = [(sketch, vector.tobytes()) for (sketch, _), vector in zip(rows, vectors, strict=True)]
    return {row[0]: [row] for row in rows}


def lacking(what: str) -> SketchError:
    """The error for work that thinned ink would give other answers to."""
    return SketchError(f"a slim bundle has no {what}, which this needs: {_ORIGINAL} --slim")


def require_ink(sql: Statements, state: State) -> None:
    """For work that reads stored strokes, for which thinned ink will do."""
    if state.slim and lacks_ink(sql):
        raise SketchError(f"this bundle has no ink, which this needs: {_ORIGINAL} --no-ink")


def lacks_ink(sql: Statements) -> bool:
    return bool(sql.value(f"SELECT 1 {_DESCRIBED} WHERE ink IS NULL LIMIT 1"))


def problems(sql: Statements) -> Iterator[tuple[int, str, str]]:
    """All that can be checked without the real ink."""
    for derivation, column in COLUMNS.items():
        wrong = f"SELECT id {_DESCRIBED} WHERE typeof({column}) <> 'blob' OR length({column}) <> ?"
        for (sketch,) in sql.rows(wrong, derivation.dimensions) if _is_current(sql, derivation) else ():
            yield sketch, "sketch_descriptions", f"has a {column} of the wrong size"


def _is_current(sql: Statements, derivation: Derivation) -> bool:
    stored = sql.value("SELECT value FROM main.sketch_bundle WHERE name = ?", version_setting(derivation))
    return bool(stored == derivation.version())
