"""The schema's files, and what a database has of them."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

FORMAT = 1
# The script that takes a file from each older format to the next. Only users' tables need one: the rest is rebuilt.
MIGRATIONS: dict[int, str] = {}

_PACKAGE = Path(__file__).parent.parent
_FOLDER = _PACKAGE / "schema" if (_PACKAGE / "schema").is_dir() else _PACKAGE.parent / "schema"  # wheel, or checkout
_STATEMENT = re.compile(r"^CREATE (TABLE|INDEX|VIEW|TRIGGER) (\w+).*?(?=;\n(?:\n|\Z))", re.MULTILINE | re.DOTALL)


class Part(NamedTuple):
    """One table, index, view or trigger."""

    kind: str
    sql: str
    derived: bool  # False for users' tables and their indexes


@cache
def parts() -> dict[str, Part]:
    """Everything that a file stores, by name, in the order of its making."""
    return {
        match[2]: Part(match[1].lower(), match[0], derived=not path.name.startswith("1-"))
        for path in sorted(_FOLDER.glob("[0-9]*.sql"))
        for match in _STATEMENT.finditer(path.read_text(encoding="utf-8"))
    }


@cache
def connection_script() -> str:
    """The TEMP triggers and views."""
    return (_FOLDER / "connection.sql").read_text(encoding="utf-8")


def wanting(found: dict[str, str]) -> list[str]:
    """The parts that are missing from `found` (name to SQL), or differ. Users may alter their own tables."""
    return [
        name
        for name, part in parts().items()
        if name not in found or (part.derived and found[name] != part.sql and _bare(found[name]) != _bare(part.sql))
    ]


def _bare(sql: str) -> str:
    """Without what renaming a table, or dumping and restoring it in another tool, may change."""
    return re.sub(r'--.*|["`\[\]\s]', "", sql).lower()
