"""Both kinds of connection with one face, so that a test can run on each."""

import sqlite3
from pathlib import Path

import sketchsql


class Rows(list):
    def fetchall(self):
        return self

    @property
    def get(self):
        """As apsw's."""
        values = [row[0] if len(row) == 1 else row for row in self]
        return values[0] if len(values) == 1 else values or None


class Standard(sketchsql.Sketches):
    """Sketches over sqlite3. As with apsw, each statement commits by itself, and `execute` takes several."""

    def __init__(self, path, *, readonly=False):
        name = f"{Path(path).as_uri()}?mode=ro" if readonly else path
        self.connection = sqlite3.connect(name, uri=readonly, isolation_level=None, timeout=30)
        self.executemany, self.close = self.connection.executemany, self.connection.close
        try:
            super().__init__(self.connection)
        except BaseException:
            self.close()
            raise

    def execute(self, script, values=()):
        rows, values, statement = Rows(), list(values), ""
        for piece in script.split(";"):
            statement += f"{piece};"
            if sqlite3.complete_statement(statement):
                count = statement.count("?")
                rows += self.connection.execute(statement, values[:count])
                values, statement = values[count:], ""
        return rows


CONNECT = {"apsw": sketchsql.connect, "sqlite3": Standard}
