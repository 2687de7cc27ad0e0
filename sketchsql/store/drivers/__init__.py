"""The two kinds of connection, apsw's and the standard library's, behind one small interface."""

from sketchsql.store.drivers.base import Driver
from sketchsql.store.drivers.for_apsw import ApswDriver
from sketchsql.store.drivers.for_sqlite3 import Sqlite3Driver

__all__ = ["ApswDriver", "Driver", "Sqlite3Driver"]
