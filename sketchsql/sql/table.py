"""The one virtual-table module behind every table-valued function."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

import apsw

from sketchsql.errors import SketchError
from sketchsql.sql.kinds import Function, Table
from sketchsql.store.store import Store
from sketchsql.store.threads import one_blas_thread

# A call is dear and gives few rows. Told so, the planner calls once and looks the rows up, never the other way round.
# Each argument lowers the cost, so that an OR of calls is run as those calls.
_COST, _ROWS = 1e14, 20
_END: tuple[int, Any] = -1, None


def add_modules(connection: apsw.Connection, store: Store, functions: Sequence[Function]) -> None:
    for function in functions:
        if isinstance(function, Table):
            module = cast(Any, _Module(store, function))
            connection.create_module(function.name, module, use_bestindex_object=True, eponymous=True, read_only=True)


def statements(functions: Sequence[Function]) -> list[str]:
    """SQLite ignores the prefix in `other.sketch_search`. A TEMP table takes the bare name, so that we can tell."""
    names = [function.name for function in functions if isinstance(function, Table)]
    return [f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{name} USING {name}" for name in names]


class _Module:
    def __init__(self, store: Store, function: Table) -> None:
        self._store, self._function = store, function

    def Connect(self, connection: apsw.Connection, _: str, database: str, *__: Any) -> tuple[str, _Table]:
        connection.vtab_config(apsw.SQLITE_VTAB_INNOCUOUS)
        table = _Table(self._store, self._function, prefixed=database != "temp")
        hidden = ", ".join(f"arg_{name} HIDDEN" for name in table.arguments)
        return f"CREATE TABLE x({self._function.columns}, {hidden})", table

    Create = Connect


class _Table:
    def __init__(self, store: Store, function: Table, prefixed: bool) -> None:
        self.store, self.function, self.prefixed = store, function, prefixed
        self.arguments, self.columns = function.arguments.split(), function.names

    def refuse_another_file(self) -> None:
        others = "SELECT schema FROM pragma_table_list('sketches') WHERE schema NOT IN ('main', 'temp')"
        if other := self.store.value(others):
            raise SketchError(
                f"{self.function.name} reads only the main database, so while {other} is attached it takes no prefix: "
                "to search that file, connect to it"
            )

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
        plan.estimatedCost, plan.estimatedRows = _COST / 8 ** len(usable) if 0 in usable else _COST**2, _ROWS
        if plan.nOrderBy == 1 and not plan.get_aOrderBy_desc(0) and "rank" in self.columns:
            plan.orderByConsumed = plan.get_aOrderBy_iColumn(0) == self.columns.index("rank")  # keeps a stream lazy
        return True

    def Open(self) -> _Cursor:
        return _Cursor(self)

    def Disconnect(self) -> None:
        """There is nothing to free."""

    Destroy = Disconnect


class _Cursor:
    def __init__(self, table: _Table) -> None:
        self._table = table
        self._width = len(table.columns)

    def Filter(self, given: int, _: object, values: Sequence[Any]) -> None:
        table, remaining = self._table, iter(values)
        if table.function.required and not given & 1:
            raise SketchError(f"{table.function.name} needs its first argument, {table.arguments[0]}")
        self._arguments = [next(remaining) if given >> n & 1 else None for n in range(len(table.arguments))]
        if table.prefixed:
            table.refuse_another_file()
        with one_blas_thread:
            rows = (
                ()
                if table.function.required and values[0] is None
                else table.function.call(table.store, *self._arguments)
            )
            self._rows: Iterator[tuple[int, Any]] = enumerate(rows)
            self.Next()

    def Next(self) -> None:
        self._number, self._row = next(self._rows, _END)

    def Eof(self) -> bool:
        return self._row is None

    def Column(self, column: int) -> Any:
        return self._row[column] if column < self._width else self._arguments[column - self._width]

    def Rowid(self) -> int:
        """SQLite drops a row of an OR if an earlier branch gave its rowid, so two calls must not share any."""
        return hash((self._number, *self._arguments))

    def Close(self) -> None:
        """The rows go with the cursor."""
