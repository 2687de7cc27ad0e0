import sqlite3
from contextlib import closing
from pathlib import Path

from sketchsql.store import schema


def test_the_schemas_files_are_read_as_sqlite_reads_them():
    folder = Path(__file__).parents[2] / "schema"
    with closing(sqlite3.connect(":memory:")) as scratch:
        for file in (*folder.glob("user/*.sql"), *sorted(folder.glob("derived/*.sql"))):
            scratch.executescript(file.read_text(encoding="utf-8"))
        made = scratch.execute("SELECT name, type, tbl_name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'")
        assert {name: part[:3] for name, part in schema.parts().items()} == {row[0]: row[1:] for row in made}
