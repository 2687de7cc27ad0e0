"""One connection's hold on the file: snapshots to read in, and transactions to write in."""

from collections.abc import Iterator
from contextlib import contextmanager

from sketchsql.store.drivers import Driver
from sketchsql.store.inks import Parsed
from sketchsql.store.snapshot import Snapshot
from sketchsql.store.state import State, Watcher
from sketchsql.store.statements import Statements
from sketchsql.store.threads import one_blas_thread


class Store(Statements):
    def __init__(self, driver: Driver) -> None:
        super().__init__(driver)
        self.watcher = Watcher(self)
        self.parsed = Parsed()
        self.paused: set[str] = set()  # what the TEMP triggers leave to the caller for now: 'checks', 'deriving'
        self._snapshot = Snapshot(driver)
        self._held = False

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """Statements inside see one state of the file. It nests. Do not write or yield in it."""
        if self._held:
            yield self._snapshot
            return
        hold = self.run("SELECT 1 FROM main.sqlite_schema")  # an unfinished statement keeps the read transaction open
        try:
            self._snapshot.mark = self.watcher.mark()
            self._held = True
            with one_blas_thread:
                yield self._snapshot
        finally:
            self._held = False
            hold.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside the caller's transaction it is a savepoint; otherwise it commits."""
        nested = self.driver.in_transaction
        try:
            self.run("SAVEPOINT sketchsql" if nested else "BEGIN IMMEDIATE")
            yield
            self.run("RELEASE sketchsql" if nested else "COMMIT")
        except BaseException:
            self.watcher.forget()
            if self.driver.in_transaction:
                self._undo(nested)
            raise

    def _undo(self, nested: bool) -> None:
        if not nested:
            self.run("ROLLBACK")
            return
        try:
            self.run("ROLLBACK TO sketchsql")
        except self.driver.Error:  # the interruption came before the savepoint, or after its release
            return
        self.run("RELEASE sketchsql")

    def state(self) -> State:
        return self.watcher.mark().state

    @property
    def filename(self) -> str:
        """Empty for a database in memory."""
        name: bytes = self.value("SELECT CAST(file AS BLOB) FROM pragma_database_list WHERE name = 'main'")
        return self.text(name)
