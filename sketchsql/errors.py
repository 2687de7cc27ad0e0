"""The one exception family."""


class SketchError(Exception):
    """Ink, an argument or a file that cannot be used. The message names the cause."""


class DamageError(SketchError):
    """Derived data that cannot be right. Nothing that users wrote is harmed."""

    def __str__(self) -> str:
        return f"{super().__str__()}: `sketchsql rebuild` mends the file"
