"""The rows that came from one file, and how a new reading of the file is laid over them."""

import json
import os
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from sketchsql.errors import SketchError
from sketchsql.formats import Drawing
from sketchsql.ink import Ink, as_ink
from sketchsql.store.store import Store

STREAM = "-"  # the path of whatever has no name to be known by
_DIGEST_BYTES = 2**20  # of a file
_MOST_TWINS = 20  # files with the same digest that are looked at, to see whether one has moved
_STRICT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
_PAGE = 256  # waiting drawings that are read at a time

# Working tables, which SQLite spills to disk, so that memory stays flat. A row leaves `unmatched` when it is matched.
_WORKING = """
    CREATE TEMP TABLE IF NOT EXISTS sketch_unmatched
        (sketch_id INTEGER PRIMARY KEY, seq, key, drawn, label, author, meta);
    CREATE INDEX IF NOT EXISTS temp.sketch_unmatched_ink ON sketch_unmatched (drawn, key, label, author);
    CREATE INDEX IF NOT EXISTS temp.sketch_unmatched_key ON sketch_unmatched (key, seq);
    CREATE INDEX IF NOT EXISTS temp.sketch_unmatched_seq ON sketch_unmatched (seq);
    CREATE TEMP TABLE IF NOT EXISTS sketch_waiting
        (seq INTEGER PRIMARY KEY, key, drawn, label, author, meta, named, expected, ink);
    DELETE FROM sketch_unmatched;
    DELETE FROM sketch_waiting;
"""
_TAKE = """
    DELETE FROM sketch_unmatched WHERE sketch_id = (SELECT sketch_id FROM sketch_unmatched WHERE {} LIMIT 1)
    RETURNING sketch_id, seq, key, drawn, label, author, meta
"""
_SAME = "drawn = ? AND key = ? AND label IS ? AND author IS ?"


class Entry(NamedTuple):
    """One drawing of a file, ready to be stored or compared."""

    seq: int
    key: int
    drawn: int
    label: str | None
    author: str | None
    meta: str | None
    named: bool  # `key` is the file's own id for it


def digest(data: bytes | str | None) -> int:
    data = data.encode() if isinstance(data, str) else data or b""
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


def entry(seq: int, drawing: Drawing, ink: Ink) -> Entry:
    """A page that is added to keeps its first stroke, so that stands in for an id."""
    try:
        meta = None if drawing.meta is None else _to_json(drawing.meta)
        f"{drawing.label}{drawing.author}{meta}".encode()
    except UnicodeEncodeError:
        raise SketchError("its text is not valid Unicode; save the file as UTF-8") from None
    except RecursionError:
        raise SketchError("the JSON is nested too deeply") from None
    named = drawing.key is not None
    key = digest(ascii(drawing.key) if named else ink.channels[:2, : ink.lengths[0]].tobytes())
    drawn = digest(ink.lengths.astype("<i8").tobytes() + ink.channels.tobytes())
    return Entry(seq, key, drawn, drawing.label, drawing.author, meta, named)


def _to_json(value: Any) -> str:
    try:
        return _STRICT.encode(value)
    except ValueError:  # NaN, which data frames write for a missing value, is not JSON
        return _STRICT.encode(json.loads(json.dumps(value), parse_constant=lambda _: None))


class ImportedFile:
    """Give it each drawing with `offer`, then run `settle`. Both tell what became of each drawing that they decide."""

    def __init__(self, store: Store, path: Path | None, split: bool) -> None:
        self._store = store
        self._source = STREAM if path is None else printable(path)
        self._id = self._identify(path, split)
        self._known = bool(store.value("SELECT 1 FROM sketch_imports WHERE file = ? LIMIT 1", self._id))
        self._shift = 0  # the old place of the last drawing that matched, less its new one
        self._recognised = False
        if self._known:
            store.run(_WORKING)
            store.run(
                "DELETE FROM sketch_imports WHERE file = ? AND sketch_id NOT IN (SELECT id FROM sketches)", self._id
            )
            store.run(
                "INSERT INTO sketch_unmatched SELECT sketch_id, seq, key, drawn, label, author, meta "
                "FROM sketch_imports WHERE file = ?",
                self._id,
            )

    def _identify(self, path: Path | None, split: bool) -> int:
        store, content = self._store, None
        if path is not None:
            with path.open("rb") as file:
                content = digest(b"%d %b" % (path.stat().st_size, file.read(_DIGEST_BYTES)))
        known = store.rows("SELECT id, digest FROM sketch_files WHERE path = ? AND split = ?", self._source, split)
        for file_id, old_content in known:
            if old_content != content:
                store.run("UPDATE sketch_files SET digest = ? WHERE id = ?", content, file_id)
            return int(file_id)
        twins = "SELECT id, path FROM sketch_files WHERE digest = ? AND split = ? LIMIT ?"
        for file_id, old in store.rows(twins, content, split, _MOST_TWINS):
            if not os.path.exists(old) or os.path.samefile(old, path or old):
                store.run("UPDATE sketch_files SET path = ? WHERE id = ?", self._source, file_id)
                store.run(
                    "UPDATE sketches SET source = ? "
                    "WHERE source = ? AND id IN (SELECT sketch_id FROM sketch_imports WHERE file = ?)",
                    *(self._source, old, file_id),
                )
                return int(file_id)
        insert = "INSERT INTO sketch_files (path, split, digest) VALUES (?, ?, ?) RETURNING id"
        return int(store.value(insert, self._source, split, content))

    def offer(self, drawings: list[tuple[Entry, Ink]]) -> Iterator[str]:
        """A drawing that is not exactly as it was waits until the whole file has been seen."""
        if not self._known:
            yield from self._add([(new, ink.to_blob()) for new, ink in drawings])
            return
        for new, ink in drawings:
            same = new.drawn, new.key, new.label, new.author
            # One stream is not a later version of another, so nothing that came from one is ever changed.
            if self._source == STREAM:
                found = self._take(f"{_SAME} AND meta = ?", *same, digest(new.meta))
                yield from ["unchanged"] if found else self._add([(new, ink.to_blob())])
            elif old := self._take(_SAME, *same):
                self._shift = self._shift if old[1] is None else old[1] - new.seq
                yield self._update(old, new, None)
            else:
                waiting = *new, new.seq + self._shift, ink.to_blob()
                self._store.run("INSERT INTO sketch_waiting VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *waiting)

    def settle(self, complete: bool, paged: bool, prune: bool) -> Iterator[str]:
        """Match the waiting drawings, surest evidence first, and add the rest.

        Unless the reading was `complete`, an unmatched row may belong to a drawing that was not reached.
        """
        if not self._known or self._source == STREAM:
            return
        yield from self._match("TRUE", "drawn = :drawn")
        yield from self._match("TRUE" if complete else "named", "key = :key AND seq = :expected")
        yield from self._match("TRUE" if complete else "named", "key = :key")
        # A list of drawings that has none of the old ones is a new list under an old name.
        if complete and (paged or self._recognised):
            yield from self._match("NOT named", "seq = :expected")
        for new, _, blob in self._waiting("TRUE"):
            yield from self._add([(new, blob)])
        if complete:
            yield from self._gone(prune)
        self._store.run(_WORKING)

    def _waiting(self, condition: str) -> Iterator[tuple[Entry, int, bytes]]:
        select = f"SELECT * FROM sketch_waiting WHERE seq > ? AND {condition} ORDER BY seq LIMIT {_PAGE}"
        last = -1
        while rows := self._store.rows(select, last):
            last = rows[-1][0]
            yield from ((Entry(*fields), expected, blob) for *fields, expected, blob in rows)

    def _match(self, which: str, evidence: str) -> Iterator[str]:
        for new, expected, blob in self._waiting(which):
            values = {":drawn": new.drawn, ":key": new.key, ":expected": expected}
            if old := self._take(evidence, *(value for name, value in values.items() if name in evidence)):
                self._store.run("DELETE FROM sketch_waiting WHERE seq = ?", new.seq)
                yield self._update(old, new, blob)

    def _take(self, condition: str, *values: Any) -> tuple[Any, ...] | None:
        rows = self._store.rows(_TAKE.format(condition), *values)
        self._recognised |= bool(rows)
        return rows[0] if rows else None

    def _add(self, drawings: list[tuple[Entry, bytes]]) -> list[str]:
        insert = "INSERT INTO sketches (ink, label, author, source, meta) VALUES (?, ?, ?, ?, ?) RETURNING id"
        records = [
            (sketch, self._id, new.seq, new.key, new.drawn, digest(blob), new.label, new.author, digest(new.meta))
            for new, blob in drawings
            for (sketch,) in self._store.run(insert, blob, new.label, new.author, self._source, new.meta)
        ]
        self._store.run_many("REPLACE INTO sketch_imports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", records)
        return ["added"] * len(records)

    def _update(self, old: tuple[Any, ...], new: Entry, blob: bytes | None) -> str:
        """Write what changed in the file, except where the user has changed the same column, or the ink."""
        store = self._store
        sketch, seq, key, drawn, label, author, meta = old
        if (seq, key) != (new.seq, new.key):
            store.run("UPDATE sketch_imports SET seq = ?, key = ? WHERE sketch_id = ?", new.seq, new.key, sketch)
        changes: dict[str, Any] = {"ink": blob} if new.drawn != drawn else {}
        # Leaving out --label or --author the second time takes nothing away.
        changes |= {"label": new.label} if new.label not in (label, None) else {}
        changes |= {"author": new.author} if new.author not in (author, None) else {}
        changes |= {"meta": new.meta} if digest(new.meta) != meta else {}
        if not changes:
            return "unchanged"
        edited, stored = self._edits(sketch)
        allowed = {} if "ink" in edited else {name: value for name, value in changes.items() if name not in edited}
        record = {name: digest(value) if name == "meta" else value for name, value in allowed.items() if name != "ink"}
        outcome = "updated" if allowed else "kept"
        if "ink" in allowed:
            record["drawn"] = new.drawn
            if as_ink(blob) == as_ink(stored):  # the points differed only in digits that are not stored
                del allowed["ink"]
                outcome = "updated" if allowed else "unchanged"
            else:
                record["stored"] = digest(blob)
        for table, id_column, values in (("sketches", "id", allowed), ("sketch_imports", "sketch_id", record)):
            if values:
                store.run(
                    f"UPDATE {table} SET {' = ?, '.join(values)} = ? WHERE {id_column} = ?", *values.values(), sketch
                )
        return outcome

    def _edits(self, sketch: int) -> tuple[set[str], Any]:
        """The columns that are no longer as they were imported, and the ink."""
        rows = self._store.rows(
            """SELECT CAST(ink AS BLOB), stored, CAST(s.meta AS BLOB), i.meta, s.label IS i.label, s.author IS i.author
                FROM sketches AS s JOIN sketch_imports AS i ON sketch_id = id WHERE id = ?""",
            sketch,
        )
        if not rows:  # deleted by another connection between two commits
            return {"ink"}, None
        ink, stored, meta, imported_meta, label, author = rows[0]
        meta = self._store.text(meta)
        same = {"ink": digest(ink) == stored, "meta": digest(meta) == imported_meta, "label": label, "author": author}
        return {name for name in same if not same[name]}, ink

    def _gone(self, prune: bool) -> Iterator[str]:
        store = self._store
        store.run("UPDATE sketch_imports SET seq = NULL WHERE sketch_id IN (SELECT sketch_id FROM sketch_unmatched)")
        used = (
            "SELECT 1 FROM sketch_ratings WHERE sketch_id = ?1 UNION SELECT 1 FROM sketch_queries WHERE sketch_id = ?1"
        )
        for sketch in map(int, store.ids("SELECT sketch_id FROM sketch_unmatched")):
            if not prune:
                yield "gone"
            elif self._edits(sketch)[0] or store.value(used, sketch):
                yield "kept"
            else:
                store.run(
                    "DELETE FROM sketches WHERE id = ?1; DELETE FROM sketch_imports WHERE sketch_id = ?1",
                    sketch,
                    sketch,
                )
                yield "removed"


def printable(path: object) -> str:
    """A name whose bytes are not UTF-8, with those bytes spelled out."""
    return str(path).encode(errors="backslashreplace").decode()
