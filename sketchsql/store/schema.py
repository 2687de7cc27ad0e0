"""The schema's files, and what a database has of them."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

FORMAT = 2

_PACKAGE = Path(__file__).parent.parent
_FOLDER = _PACKAGE / "schema" if (_PACKAGE / "schema").is_dir() else _PACKAGE.parent / "schema"  # wheel, or checkout
_QUOTES_AND_SPACES = str.maketrans("", "", '"`[] \t\r\n')


class Part(NamedTuple):
    """One table, index, view or trigger."""

    kind: str
    table: str  # itself, or the table that it is on
    sql: str
    file: str  # the name of its file, without .sql
    derived: bool  # it is in schema/derived/, so it may be dropped and made again


@cache
def parts() -> dict[str, Part]:
    """Everything that a file stores, by name, in an order in which it can be made. SQLite itself reads the files."""
    files = [*sorted(_FOLDER.glob("user/*.sql")), *sorted(_FOLDER.glob("derived/*.sql"))]
    found: dict[str, Part] = {}
    made = "SELECT name, type, tbl_name, sql FROM sqlite_master WHERE name LIKE 'sketch%' LIMIT -1 OFFSET ?"
    with closing(sqlite3.connect(":memory:", autocommit=True)) as scratch:
        scratch.executescript("PRAGMA page_size = 512; BEGIN")  # which is quicker
        for file in sorted(files, key=lambda file: (file.parent.name != "user", file.stem != "changes")):
            scratch.executescript(file.read_text(encoding="utf-8"))
            for name, kind, table, sql in scratch.execute(made, [len(found)]):
                found[name] = Part(kind, table, sql, file.stem, file.parent.name == "derived")
    return found


def migration(version: int) -> Iterator[str]:
    """The statements, one to a line, that take a file from that format to the next."""
    lines = (_FOLDER / "migrations" / f"{version}.sql").read_text(encoding="utf-8").splitlines()
    return (line for line in lines if sqlite3.complete_statement(line))


def missing(found: Mapping[str, str]) -> frozenset[str]:
    """The parts that `found` (name to SQL) lacks, or has in another form. Users may alter their own tables."""
    return frozenset(
        name
        for name, part in parts().items()
        if name not in found or (part.derived and found[name] != part.sql and _bare(found[name]) != _bare(part.sql))
    )


def _bare(sql: str) -> str:
    """Without what renaming a table, or dumping and restoring it in another tool, may change."""
    return "".join(line.partition("--")[0] for line in sql.lower().splitlines()).translate(_QUOTES_AND_SPACES)
