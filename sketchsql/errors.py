"""The one exception family."""


class SketchError(Exception):
    """Ink, an argument or a file that cannot be used. The message names the cause."""
