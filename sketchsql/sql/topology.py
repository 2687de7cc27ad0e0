"""The retrieval paper's steps, for inspection."""

from collections.abc import Iterator
from typing import Any

from sketchsql.sql.arguments import batch
from sketchsql.sql.kinds import Function, Table
from sketchsql.store.store import Store
from sketchsql.topology import relation_graphs, segment, spectrum

_GEOMETRY = ", ".join(f"{name} REAL" for name in ("x0", "y0", "x1", "y1", "cx", "cy", "rx", "ry", "angle", "sweep"))


def _segments(_: Store, ink: object) -> list[tuple[Any, ...]]:
    return [row[1:] for row in segment(batch(ink)).rows([None])]


def _relations(_: Store, ink: object) -> Iterator[tuple[str, int, int]]:
    for relation, edges in relation_graphs(segment(batch(ink))).items():
        yield from ((relation, a, b) for a, b in edges.tolist())


def _spectra(_: Store, ink: object) -> Iterator[tuple[str, int, float]]:
    primitives = segment(batch(ink))
    for relation, edges in relation_graphs(primitives).items():
        yield from ((relation, seq, value) for seq, value in enumerate(spectrum(edges, len(primitives)).tolist()))


FUNCTIONS: list[Function] = [
    Table("sketch_segments", "ink", f"seq INTEGER, stroke INTEGER, kind TEXT, {_GEOMETRY}", _segments),
    Table("sketch_relations", "ink", "relation TEXT, a INTEGER, b INTEGER", _relations),
    Table("sketch_spectra", "ink", "relation TEXT, seq INTEGER, eigenvalue REAL", _spectra),
]
