"""The 8-D vector. Many sketches share one, so each distinct vector is stored once."""

from collections.abc import Iterator, Sequence

import numpy as np

from sketchsql import topology
from sketchsql.arrays import Floats, Ints
from sketchsql.errors import DamageError
from sketchsql.store.derived.derivation import CLOSE
from sketchsql.store.derived.vectors import VectorDerivation
from sketchsql.store.drivers.base import Row
from sketchsql.store.inks import Inks
from sketchsql.store.statements import Statements

ID_OF_FEATURES = "(SELECT id FROM sketch_topologies WHERE features = ?)"


class _Topology(VectorDerivation):
    name, table, dimensions = "topology", "sketch_topology_ids", len(topology.RELATIONS)

    def version(self) -> str:
        return str(topology.VERSION)

    def describe(self, inks: Inks) -> np.ndarray:
        return topology.features(topology.relation_counts(inks.shared(topology.segment)))

    def write(self, sql: Statements, rows: list[Row]) -> None:
        self.add_distinct(sql, rows)
        sql.run_many(f"REPLACE INTO sketch_topology_ids VALUES (?, {ID_OF_FEATURES})", rows)

    def add_distinct(self, sql: Statements, rows: Sequence[Row]) -> None:
        """See that sketch_topologies has these rows' vectors."""
        distinct = [(0, blob) for blob in dict.fromkeys(row[1] for row in rows)]
        sql.run_many(
            "INSERT INTO sketch_topologies VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            ((row[1], *columns) for row, columns in zip(distinct, self._columns(distinct).tolist(), strict=True)),
        )

    def _columns(self, rows: Sequence[Row]) -> Floats:
        """Each is the root of a whole number, here in double precision so that ties in the stored views are exact."""
        return np.asarray(np.sqrt(np.rint(self.vectors(rows).values.astype(np.float64) ** 2)))

    def load(self, sql: Statements, ids: Ints | None) -> list[Row]:
        every = "SELECT sketch_id, features FROM sketch_topology_ids LEFT JOIN sketch_topologies ON id = topology"
        if ids is None:
            return sql.rows(f"{every} ORDER BY sketch_id")
        return sql.rows(f"{every} WHERE sketch_id IN carray(?) ORDER BY sketch_id", ids)

    def problems(self, sql: Statements, late: Ints) -> Iterator[tuple[int | None, str, str]]:
        rows = sql.rows("SELECT * FROM sketch_topologies")
        try:
            wanted = self._columns(rows)
            whole = np.allclose(np.array([row[2:] for row in rows], float).reshape(wanted.shape), wanted, CLOSE)
        except DamageError, ValueError:
            whole = False
        if not whole:
            yield None, "sketch_topologies", "has columns that disagree with their vector"


DERIVATION = FEATURES = _Topology()
