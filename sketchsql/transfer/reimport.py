"""The rows that came from one file, and how a new reading of the file is matched to them.

A row's ink is replaced only on evidence that the new drawing is the same one. Being in the same place in a file of the
same name is no evidence. Without any, the new drawing gets a row of its own, and the old row stays.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sketchsql.ink import Ink, as_ink
from sketchsql.store.store import Store
from sketchsql.transfer import origins
from sketchsql.transfer.edits import has_same_elements, is_edit
from sketchsql.transfer.entries import Entry, digest
from sketchsql.transfer.files import STREAM, File

_PAGE = 256  # waiting drawings that are read at a time
_NEARBY = 4  # rows on each side of a drawing's place whose strokes are compared with its own
_MOST_MISSES = 100  # drawings in a row that are no edit of their neighbours, after which the file is taken as a new one


class _Row(NamedTuple):
    """A row of `sketch_imports`: a drawing as it was last imported."""

    sketch_id: int
    seq: int | None
    key: int
    drawn: int
    label: str | None
    author: str | None
    meta: int


_COLUMNS = ", ".join(_Row._fields)
# Temporary tables, which SQLite spills to disk, so that memory stays flat: the rows that have no drawing yet, and the
# drawings that have no row yet.
_EMPTY_TABLES = (
    f"CREATE TEMP TABLE IF NOT EXISTS sketch_unmatched ({_COLUMNS.replace(',', ' INTEGER PRIMARY KEY,', 1)})",
    "CREATE INDEX IF NOT EXISTS temp.sketch_unmatched_ink ON sketch_unmatched (drawn, key, label, author)",
    "CREATE INDEX IF NOT EXISTS temp.sketch_unmatched_key ON sketch_unmatched (key, seq)",
    "CREATE INDEX IF NOT EXISTS temp.sketch_unmatched_seq ON sketch_unmatched (seq)",
    f"CREATE TEMP TABLE IF NOT EXISTS sketch_waiting (expected, {', '.join(Entry._fields)}, PRIMARY KEY (seq))",
    "DELETE FROM sketch_unmatched",
    "DELETE FROM sketch_waiting",
)
_IDENTICAL = "drawn = ? AND key = ? AND label IS ? AND author IS ?"


class ImportedFile:
    """Give it each drawing with `offer`, then run `finish`. Both tell what became of each drawing that they decide."""

    def __init__(self, store: Store, file: File) -> None:
        self._store, self._file = store, file
        self._has_rows = bool(store.value("SELECT 1 FROM sketch_imports WHERE file = ? LIMIT 1", file.id))
        self._shift = 0  # the old place of the last drawing that matched, less its new one
        self._misses = 0
        if not self._has_rows:
            return
        self._empty_tables()
        store.run(
            "DELETE FROM sketch_imports WHERE file = ? AND sketch_id NOT IN (SELECT id FROM main.sketches)", file.id
        )
        store.run(f"INSERT INTO sketch_unmatched SELECT {_COLUMNS} FROM sketch_imports WHERE file = ?", file.id)
        if file.changed:  # even if this import is cut short, no row may claim a place in bytes that it is not from
            store.run("UPDATE sketch_imports SET seq = NULL WHERE file = ?", file.id)

    def _empty_tables(self) -> None:
        for statement in _EMPTY_TABLES:
            self._store.run(statement)

    def offer(self, entries: list[Entry]) -> Iterator[str]:
        """A drawing that is not exactly as it was waits until the whole file has been seen."""
        if not self._has_rows:
            yield from self._add(entries)
            return
        for new in entries:
            same = new.drawn, new.key, new.label, new.author
            # One stream is not a later version of another, so nothing that came from one is ever changed.
            if self._file.source == STREAM:
                old = self._first(f"{_IDENTICAL} AND meta = ?", *same, digest(new.meta))
                if old:
                    self._matched(old)
                yield from ["unchanged"] if old else self._add([new])
            elif old := self._first(_IDENTICAL, *same):
                self._shift = self._shift if old.seq is None else old.seq - new.seq
                yield self._update(old, new)
            else:
                waiting = new.seq + self._shift, *new
                self._store.run(f"INSERT INTO sketch_waiting VALUES ({', '.join('?' * len(waiting))})", *waiting)

    def finish(self, complete: bool, prune: bool) -> Iterator[str]:
        """Match the waiting drawings, surest evidence first, and add the rest.

        Unless the reading was `complete`, an unmatched row may belong to a drawing that was not reached.
        """
        if not self._has_rows or self._file.source == STREAM:
            return
        evidence: list[Callable[[Entry, int], _Row | None]] = [self._same_points_and_key, self._same_id]
        evidence += [self._same_points] if complete else []
        evidence += [] if self._file.changed else [self._same_bytes]
        evidence += [self._edited_with_same_key, self._edited_nearby] if complete else []
        for find in evidence:
            self._misses = 0
            for expected, new in self._waiting():
                if old := find(new, expected):
                    self._store.run("DELETE FROM sketch_waiting WHERE seq = ?", new.seq)
                    yield self._update(old, new)
        for _, new in self._waiting():
            yield from self._add([new])
        if complete:
            yield from self._gone(prune)
        self._empty_tables()

    def _waiting(self) -> Iterator[tuple[int, Entry]]:
        """Each waiting drawing, after the old place that the drawings before it suggest."""
        last = -1
        while rows := self._store.rows("SELECT * FROM sketch_waiting WHERE seq > ? ORDER BY seq LIMIT ?", last, _PAGE):
            last = rows[-1][1]
            yield from ((expected, Entry(*fields)) for expected, *fields in rows)

    def _same_points_and_key(self, new: Entry, expected: int) -> _Row | None:
        return self._first("drawn = ? AND key = ?", new.drawn, new.key)

    def _same_id(self, new: Entry, expected: int) -> _Row | None:
        if new.key_kind != "id":
            return None
        return self._first("key = ? AND seq = ?", new.key, expected) or self._first("key = ?", new.key)

    def _same_points(self, new: Entry, expected: int) -> _Row | None:
        return self._first("drawn = ?", new.drawn)

    def _same_bytes(self, new: Entry, expected: int) -> _Row | None:
        """The file is as it was, so it is the reader that has changed: the row of the same page is the drawing's."""
        kind, _, number = new.place.partition(" ")
        if not kind:
            return self._first("seq = ?", new.seq)
        for old in self._nearby(expected):
            on_page = "SELECT 1 FROM main.sketches WHERE id = ? AND json_valid(meta) AND CAST(meta ->> ? AS TEXT) = ?"
            if self._store.value(on_page, old.sketch_id, kind, number):
                return old
        return None

    def _edited_with_same_key(self, new: Entry, expected: int) -> _Row | None:
        rows = self._rows("key = ? AND seq = ?", 1, new.key, expected) + self._rows("key = ?", _NEARBY, new.key)
        return self._edited(new, list(dict.fromkeys(rows)))

    def _edited_nearby(self, new: Entry, expected: int) -> _Row | None:
        return None if new.key_kind == "name" else self._edited(new, self._nearby(expected))

    def _edited(self, new: Entry, rows: list[_Row]) -> _Row | None:
        """The first row that the drawing is an edit of. Other ink under another name is another drawing."""
        if new.key_kind == "id" or self._misses >= _MOST_MISSES:
            return None
        for old in rows:
            names = (old.label, new.label), (old.author, new.author)
            if all(was == now or None in (was, now) for was, now in names) and self._is_edit(old, new):
                self._misses = 0
                return old
        self._misses += bool(rows)
        return None

    def _is_edit(self, old: _Row, new: Entry) -> bool:
        edited, stored = self._users_edits(old.sketch_id)
        if "ink" in edited:  # there is nothing to compare with, and nothing will be replaced
            return old.key == new.key
        if has_same_elements(origins.stored(self._store, old.sketch_id).elements, new.elements):
            return True
        return is_edit(as_ink(stored), Ink.from_blob(new.blob), traced=new.picture is not None)

    def _nearby(self, place: int) -> list[_Row]:
        """Unmatched rows around an old place, nearest first."""
        rows = self._rows("seq >= ? ORDER BY seq", _NEARBY, place)
        rows += self._rows("seq < ? ORDER BY seq DESC", _NEARBY, place)
        return sorted(rows, key=lambda row: abs((row.seq or 0) - place))

    def _rows(self, condition: str, most: int, *values: Any) -> list[_Row]:
        select = f"SELECT * FROM sketch_unmatched WHERE {condition} LIMIT {most}"
        return [_Row(*row) for row in self._store.rows(select, *values)]

    def _first(self, condition: str, *values: Any) -> _Row | None:
        return next(iter(self._rows(condition, 1, *values)), None)

    def _matched(self, old: _Row) -> None:
        self._store.run("DELETE FROM sketch_unmatched WHERE sketch_id = ?", old.sketch_id)

    def _add(self, entries: list[Entry]) -> list[str]:
        insert = "INSERT INTO main.sketches (ink, label, author, source, meta) VALUES (?, ?, ?, ?, ?)"
        store, file = self._store, self._file
        ids = [store.insert("sketches", insert, n.blob, n.label, n.author, file.source, n.meta) for n in entries]
        added = [(sketch, new) for sketch, new in zip(ids, entries, strict=True) if sketch is not None]
        origins.write(store, ((sketch, new.origin) for sketch, new in added))
        records = [
            (sketch, file.id, new.seq, new.key, new.drawn, digest(new.blob), new.label, new.author, digest(new.meta))
            for sketch, new in added
        ]
        store.run_many("REPLACE INTO sketch_imports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", records)
        return ["added"] * len(records)

    def _update(self, old: _Row, new: Entry) -> str:
        self._matched(old)
        outcome = self._update_columns(old, new)
        before = origins.stored(self._store, old.sketch_id) if any(new.origin) else new.origin
        if before != new.origin and "ink" not in self._users_edits(old.sketch_id)[0]:
            origins.replace(self._store, old.sketch_id, new.origin)
        return outcome

    def _update_columns(self, old: _Row, new: Entry) -> str:
        """Write what changed in the file, except where the user has changed the same column, or the ink."""
        store, sketch = self._store, old.sketch_id
        if self._file.changed or (old.seq, old.key) != (new.seq, new.key):
            store.run("UPDATE sketch_imports SET seq = ?, key = ? WHERE sketch_id = ?", new.seq, new.key, sketch)
        changes: dict[str, Any] = {"ink": new.blob} if new.drawn != old.drawn else {}
        # Leaving out --label or --author the second time takes nothing away.
        changes |= {"label": new.label} if new.label not in (old.label, None) else {}
        changes |= {"author": new.author} if new.author not in (old.author, None) else {}
        changes |= {"meta": new.meta} if digest(new.meta) != old.meta else {}
        if not changes:
            return "unchanged"
        edited, stored = self._users_edits(sketch)
        allowed = {} if "ink" in edited else {name: value for name, value in changes.items() if name not in edited}
        record = {name: digest(value) if name == "meta" else value for name, value in allowed.items() if name != "ink"}
        outcome = "updated" if allowed else "kept"
        if "ink" in allowed:
            record["drawn"] = new.drawn
            if as_ink(new.blob) == as_ink(stored):  # the points differed only in digits that are not stored
                del allowed["ink"]
                outcome = "updated" if allowed else "unchanged"
            else:
                record["stored"] = digest(new.blob)
        for table, id_column, values in (("main.sketches", "id", allowed), ("sketch_imports", "sketch_id", record)):
            if values:
                store.run(
                    f"UPDATE {table} SET {' = ?, '.join(values)} = ? WHERE {id_column} = ?", *values.values(), sketch
                )
        return outcome

    def _users_edits(self, sketch: int) -> tuple[set[str], Any]:
        """The columns that are no longer as they were imported, and the ink."""
        rows = self._store.rows(
            """SELECT CAST(ink AS BLOB), stored, CAST(s.meta AS BLOB), i.meta, s.label IS i.label, s.author IS i.author
                FROM main.sketches AS s JOIN sketch_imports AS i ON sketch_id = id WHERE id = ?""",
            sketch,
        )
        if not rows:  # deleted by another connection between two commits
            return {"ink"}, None
        ink, stored, meta, imported_meta, label, author = rows[0]
        meta = self._store.text(meta)
        same = {"ink": digest(ink) == stored, "meta": digest(meta) == imported_meta, "label": label, "author": author}
        return {name for name in same if not same[name]}, ink

    def _gone(self, prune: bool) -> Iterator[str]:
        """The rows that no drawing has matched."""
        store = self._store
        store.run("UPDATE sketch_imports SET seq = NULL WHERE sketch_id IN (SELECT sketch_id FROM sketch_unmatched)")
        used = "SELECT 1 FROM sketch_ratings WHERE sketch_id = ? UNION SELECT 1 FROM sketch_queries WHERE sketch_id = ?"
        for sketch in map(int, store.ids("SELECT sketch_id FROM sketch_unmatched")):
            if not prune:
                yield "gone"
            elif self._users_edits(sketch)[0] or store.value(used, sketch, sketch):
                yield "kept"
            else:
                store.run("DELETE FROM main.sketches WHERE id = ?", sketch)
                store.run("DELETE FROM sketch_imports WHERE sketch_id = ?", sketch)
                yield "removed"
