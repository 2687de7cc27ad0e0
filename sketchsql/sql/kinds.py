"""The kinds of SQL function. Each gives NULL, or no rows, when it needs a first argument and that is NULL."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple


class Scalar(NamedTuple):
    """`call` takes the store first if `reads` is set, then the arguments that were given."""

    name: str
    arguments: str  # their names, with spaces between
    call: Callable[..., Any]
    required: int = 1
    reads: bool = False  # whether it reads tables
    portable: bool = False  # whether every machine and version gives the same bits, so that an index may use it
    blas: bool = True  # whether it may multiply matrices, so that BLAS must be held to one thread


class Table(NamedTuple):
    """`call` takes the store, then every argument, None for one not given. A `rank` column must count up."""

    name: str
    arguments: str
    columns: str  # as in CREATE TABLE
    call: Callable[..., Iterable[Sequence[Any]]]
    required: int = 1  # or 0, if it has no argument that it cannot do without

    @property
    def names(self) -> list[str]:
        return [column.split()[0] for column in self.columns.split(",")]


Function = Scalar | Table
