"""The table `sketch_files`: which file is this, and has it changed since it was last imported?"""

import os
from hashlib import blake2b, file_digest
from pathlib import Path
from typing import NamedTuple

from sketchsql.store.store import Store
from sketchsql.transfer.entries import digest
from sketchsql.transfer.paths import printable

STREAM = "-"  # the path of whatever has no name to be known by
_START = 2**20  # bytes of a file
_MOST_COPIES = 20  # files with the same digest that are looked at, to see whether one has moved


class File(NamedTuple):
    id: int
    source: str  # what its rows have in that column
    changed: bool  # its bytes are not those that were last imported


def record_file(store: Store, path: Path | None, split: bool) -> File:
    """Find a file by its path, or by its content if it has moved, or else add it."""
    source = STREAM if path is None else printable(path)
    digests = (None, None) if path is None else _digests(path)
    known = store.rows("SELECT id, digest FROM sketch_files WHERE path = ? AND split = ?", source, split)
    for file_id, old_digest in known:
        if old_digest != digests[0]:
            store.run("UPDATE sketch_files SET digest = ? WHERE id = ?", digests[0], file_id)
        return File(file_id, source, old_digest not in digests)
    copies = "SELECT id, path FROM sketch_files WHERE digest IN (?, ?) AND split = ? LIMIT ?"
    for file_id, old in store.rows(copies, *digests, split, _MOST_COPIES):
        if not os.path.exists(old) or os.path.samefile(old, path or old):
            store.run("UPDATE sketch_files SET path = ?, digest = ? WHERE id = ?", source, digests[0], file_id)
            store.run(
                "UPDATE main.sketches SET source = ? "
                "WHERE source = ? AND id IN (SELECT sketch_id FROM sketch_imports WHERE file = ?)",
                *(source, old, file_id),
            )
            return File(file_id, source, False)
    insert = "INSERT INTO sketch_files (path, split, digest) VALUES (?, ?, ?) RETURNING id"
    return File(store.value(insert, source, split, digests[0]), source, False)


def record_upload(store: Store, name: str, data: bytes, split: bool) -> File:
    """An upload is known by its name and its bytes together, so it is never a later version of another."""
    source = printable(name)
    path = f"{STREAM} {blake2b(data, digest_size=16).hexdigest()} {source}"
    store.run("INSERT OR IGNORE INTO sketch_files (path, split) VALUES (?, ?)", path, split)
    return File(store.value("SELECT id FROM sketch_files WHERE path = ? AND split = ?", path, split), source, False)


def _digests(path: Path) -> tuple[int, int]:
    """Of the whole file, and of its size and start, which is what version 0.1 recorded. A small file has only one."""
    size = path.stat().st_size
    with path.open("rb") as file:
        start = b"%d %b" % (size, file.read(_START))
        rest = file_digest(file, blake2b).digest() if size > _START else b""
    return digest(start + rest), digest(start)
