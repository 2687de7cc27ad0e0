"""What the store needs of a connection."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol

Row = tuple[Any, ...]


class Cursor(Protocol):
    def __iter__(self) -> Iterator[Row]: ...
    def fetchall(self) -> list[Row]: ...
    def close(self) -> None: ...


class Driver(ABC):
    """It does not keep its connection alive. The connection holds it, through SQLite, where the garbage collector
    would not see a cycle.
    """

    Error: type[Exception]  # the family of SQLite's own failures
    syncs_at_commit: bool  # whether it can tell us of a commit in time to derive inside it
    last_error: BaseException | None = None  # raised by one of our functions, where the driver hides it

    def detach(self) -> None:  # noqa: B027
        """Called when the connection closes."""

    @abstractmethod
    def execute(self, sql: str, values: Sequence[Any]) -> Cursor:
        """Run one statement, whatever row factories the app has set. An array of ids binds to `carray(?)`."""

    @abstractmethod
    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    @abstractmethod
    def add_function(self, name: str, arity: int, call: Callable[..., Any], deterministic: bool = False) -> None: ...

    @abstractmethod
    def load_extension(self, path: str) -> None:
        """Load it if this build can, and leave the connection's permission to load others as it was."""

    @abstractmethod
    def begin_implicitly(self) -> None:
        """Begin a transaction if an INSERT of the app's own would begin one now. It is the app's to commit."""

    @property
    @abstractmethod
    def in_transaction(self) -> bool: ...

    @property
    @abstractmethod
    def has_uncommitted(self) -> bool:
        """Whether this connection may have writes that a rollback could undo."""

    @property
    @abstractmethod
    def readonly(self) -> bool:
        """False if that is not known until a write is tried."""

    @abstractmethod
    def code(self, error: Exception) -> int:
        """SQLite's primary result code for one of `Error`."""
