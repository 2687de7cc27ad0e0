"""File names: which belong to the database, and how any of them is shown."""

import os

SIDECARS = ("-journal", "-wal", "-shm")  # the endings of the files that SQLite keeps beside a database


def is_database_file(path: str | os.PathLike[str], database: str | os.PathLike[str]) -> bool:
    """Whether `path` is the database or one of its sidecar files, under any name. One in memory has the name ''."""
    if not os.fspath(database):
        return False
    own = [os.path.realpath(database) + ending for ending in ("", *SIDECARS)]
    if os.path.realpath(path) in own:
        return True
    return os.path.exists(path) and any(os.path.exists(name) and os.path.samefile(path, name) for name in own)


def printable(path: object) -> str:
    """A name whose bytes are not UTF-8, with those bytes spelled out."""
    return str(path).encode(errors="backslashreplace").decode()
