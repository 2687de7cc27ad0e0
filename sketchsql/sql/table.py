"""The one virtual-table module behind every table-valued function."""

from collections.abc import Iterator, Sequence
from typing import Any

import apsw

from sketchsql.errors import SketchError
from sketchsql.sql.kinds import Table
from sketchsql.store.store import Store

# A call is dear and gives few rows. Told so, the planner calls once and looks the rows up, never the other way round.
_COST, _ROWS = 1e9, 20


class TableFunction:
    """Both the module and its one, eponymous, table."""

    def __init__(self, store: Store, function: Table) -> None:
        self.store, self.function = store, function
        self.arguments = function.arguments.split()
        self.columns = [column.split()[0] for column in function.columns.split(",")]

    def Connect(self, db: apsw.Connection, *_: Any) -> tuple[str, "TableFunction"]:
        db.vtab_config(apsw.SQLITE_VTAB_INNOCUOUS)
        hidden = ", ".join(f"arg_{name} HIDDEN" for name in self.arguments)
        return f"CREATE TABLE x({self.function.columns}, {hidden})", self

    def BestIndexObject(self, plan: apsw.IndexInfo) -> bool:
        """Take the arguments and no other constraint, so that results never depend on the plan."""
        usable, unusable = {}, set()
        for constraint in range(plan.nConstraint):
            argument = plan.get_aConstraint_iColumn(constraint) - len(self.columns)
            if argument >= 0 and plan.get_aConstraint_op(constraint) == apsw.SQLITE_INDEX_CONSTRAINT_EQ:
                if plan.get_aConstraint_usable(constraint):
                    usable[argument] = constraint
                else:
                    unusable.add(argument)
        if unusable - set(usable):
            return False
        for position, argument in enumerate(sorted(usable), 1):
            plan.set_aConstraintUsage_argvIndex(usable[argument], position)
            plan.set_aConstraintUsage_omit(usable[argument], True)
        plan.idxNum = sum(1 << argument for argument in usable)
        plan.estimatedCost, plan.estimatedRows = _COST if 0 in usable else _COST**2, _ROWS
        if plan.nOrderBy == 1 and not plan.get_aOrderBy_desc(0) and "rank" in self.columns:
            plan.orderByConsumed = plan.get_aOrderBy_iColumn(0) == self.columns.index("rank")  # keeps a stream lazy
        return True

    def Open(self) -> "_Cursor":
        return _Cursor(self)

    def Disconnect(self) -> None:
        """There is nothing to free."""


class _Cursor:
    def __init__(self, table: TableFunction) -> None:
        self._table = table
        self._width = len(table.columns)

    def Filter(self, given: int, _: object, values: Sequence[Any]) -> None:
        table, remaining = self._table, iter(values)
        if not given & 1:
            raise SketchError(f"{table.function.name} needs its first argument, {table.arguments[0]}")
        self._arguments = [next(remaining) if given >> n & 1 else None for n in range(len(table.arguments))]
        rows = () if values[0] is None else table.function.call(table.store, *self._arguments)
        self._rows: Iterator[Any] = iter(rows)
        self._rowid = 0
        self.Next()

    def Next(self) -> None:
        self._row: Any = next(self._rows, None)
        self._rowid += 1

    def Eof(self) -> bool:
        return self._row is None

    def Column(self, column: int) -> Any:
        return self._row[column] if column < self._width else self._arguments[column - self._width]

    def Rowid(self) -> int:
        return self._rowid

    def Close(self) -> None:
        """The rows go with the cursor."""
