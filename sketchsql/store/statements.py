"""The library's own statements, on either kind of connection."""

from collections.abc import Iterable, Sequence
from typing import Any, overload

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.store.drivers.base import Cursor, Driver, Row


class Statements:
    """One statement a call. Name users' tables with `main.`, since an app may have a TEMP table of the same name."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self._encoding: str | None = None

    def run(self, sql: str, *values: Any) -> Cursor:
        """An array of ids binds to `carray(?)`."""
        return self.driver.execute(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        self.driver.execute_many(sql, rows)

    def rows(self, sql: str, *values: Any) -> list[Row]:
        return self.driver.execute(sql, values).fetchall()

    def value(self, sql: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.driver.execute(sql, values).fetchall()
        return rows[0][0] if rows else None

    def ids(self, sql: str, *values: Any) -> Ints:
        """The one column of every row."""
        return np.fromiter((row[0] for row in self.driver.execute(sql, values)), np.int64)

    def insert(self, table: str, insert: str, *values: Any) -> int | None:
        """The new row's id; None if an app's BEFORE trigger kept the row out.

        RETURNING alone gives none if an app's AFTER trigger ends with RAISE(IGNORE).
        """
        highest = f"SELECT max(id) FROM main.{table}"
        before = self.value(highest)
        key: int | None = self.value(f"{insert} RETURNING id", *values) or self.value(highest)
        return None if key == before else key

    @overload
    def text(self, raw: bytes) -> str: ...
    @overload
    def text(self, raw: None) -> None: ...
    def text(self, raw: bytes | None) -> str | None:
        """A column that was cast to a blob, since another tool may have stored text that is not valid."""
        if raw is None:
            return None
        self._encoding = self._encoding or str(self.value("PRAGMA main.encoding"))
        return raw.decode(self._encoding, "replace")

    def setting(self, name: str) -> Any:
        return self.value("SELECT value FROM main.sketch_settings WHERE name = ?", name)

    def set(self, name: str, value: object) -> None:
        self.run("REPLACE INTO main.sketch_settings (name, value) VALUES (?, ?)", name, value)
