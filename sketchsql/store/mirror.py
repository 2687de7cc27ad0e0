"""The base of every cache: something in memory that follows the rows through the change log."""

from abc import ABC, abstractmethod

from sketchsql.arrays import Ints
from sketchsql.store.store import Mark, Store


class Mirror(ABC):
    """Call `refresh` inside `store.snapshot()` before each use. It costs nothing when nothing has changed."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._mark: Mark | None = None

    def refresh(self) -> None:
        mark = self.store.mark
        if mark == self._mark:
            return
        changed, self._mark = self.store.changes_since(self._mark), None  # if interrupted, start over next time
        if changed is None:
            self.reload()
        else:
            self.update(changed)
        self._mark = mark

    @abstractmethod
    def reload(self) -> None:
        """Start over: on first use, after a rollback, or after more changes than the log holds."""

    @abstractmethod
    def update(self, changed: Ints) -> None:
        """These sketches, perhaps none, were added, redrawn, relabelled or deleted. The ids are in order."""
