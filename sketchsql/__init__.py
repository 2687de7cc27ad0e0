"""Search and recognition of hand-drawn sketches, inside SQLite."""

from importlib import import_module
from typing import TYPE_CHECKING

from sketchsql.errors import SketchError
from sketchsql.ink import Ink
from sketchsql.results import Candidate, Hit, Match, Matches, Suspect, Symbol

if TYPE_CHECKING:
    from sketchsql.database import Database, connect
    from sketchsql.sketches import Sketches
    from sketchsql.sql.attach import register

__all__ = [
    "Candidate",
    "Database",
    "Hit",
    "Ink",
    "Match",
    "Matches",
    "SketchError",
    "Sketches",
    "Suspect",
    "Symbol",
    "connect",
    "register",
]

# Loaded on first use, so that a program that wants only ink, or only the numeric code, does not pay for the database.
_HOMES = {"Database": "database", "connect": "database", "Sketches": "sketches", "register": "sql.attach"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'sketchsql' has no attribute {name!r}")
        return getattr(import_module(f"sketchsql.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
