"""The index of groups of strokes inside larger drawings."""

from sketchsql.arrays import Ints
from sketchsql.ink import Batch
from sketchsql.store.store import Store


def derive(store: Store, ids: Ints, batch: Batch) -> None:
    """Called at commit for each batch of new or redrawn sketches."""


def settle(store: Store) -> None:
    """Called at commit, after the last batch."""
