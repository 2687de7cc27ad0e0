"""Each author's stroke classifier and habit forest."""

from sketchsql.store.store import Store


def check_label(ink: object, name: object) -> None:
    """Called for each row that we write to sketch_stroke_labels. Raises SketchError if it is not a valid answer."""


def behind(store: Store) -> bool:
    """Whether `commit` has anything to write. Called on each writable connect."""
    return False


def commit(store: Store) -> None:
    """Called inside every commit of ours, after the sketches are derived."""
