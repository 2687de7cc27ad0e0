"""`sketches` as ndjson, InkML or SVG."""

import gzip
import json
import os
import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sketchsql.errors import SketchError
from sketchsql.formats import Drawing, inkmlwriter, layouts, quickdraw
from sketchsql.ink import Ink, as_ink
from sketchsql.methods import SHAPE, TOPOLOGY
from sketchsql.store.query.search import vectors
from sketchsql.store.snapshot import Snapshot
from sketchsql.store.store import Store
from sketchsql.transfer.paths import is_database_file

FORMATS = ("ndjson", "inkml", "svg")
_SUFFIXES = {".ndjson": "ndjson", ".jsonl": "ndjson", ".json": "ndjson", ".inkml": "inkml", ".svg": "svg"}
_NAME_LENGTH = 40  # characters of a label in a file's name; at four bytes each they fit any file system
_BATCH = 64  # sketches whose vectors are fetched together


@dataclass
class ExportSummary:
    written: int = 0
    errors: list[tuple[int, str]] = field(default_factory=list)  # rows that hold no valid ink: id and cause


class _Row(NamedTuple):
    id: int
    ink: Ink
    label: str | None
    author: str | None
    source: str | None
    meta: Any

    def drawing(self) -> Drawing:
        return Drawing(self.ink.strokes, self.label, self.author, self.meta)


def export(
    store: Store,
    out: str = "-",
    format: str | None = None,
    *,
    where: str = "TRUE",
    with_vectors: bool = False,
    overwrite: bool = False,
) -> ExportSummary:
    """Write the sketches that meet an SQL condition to a file, a folder with a file for each, or '-'."""
    path, summary = _not_the_database(store, Path(out)), ExportSummary()
    suffix = Path(out.lower().removesuffix(".gz")).suffix
    format = format or _SUFFIXES.get(suffix, suffix or "ndjson")
    if format not in FORMATS:
        raise SketchError(f"cannot export as {format}: the formats are {', '.join(FORMATS)}")
    if with_vectors and format != "ndjson":
        raise SketchError("only ndjson has a place for vectors")
    folder = out != "-" and (path.is_dir() or out.endswith(("/", os.sep)) or not (format == "ndjson" or path.suffix))
    if folder and format == "ndjson":
        raise SketchError(f"{out} is a folder: name a file for ndjson, or choose the format inkml or svg")
    with store.snapshot() as snapshot:
        rows = _rows(store, where, summary)
        if folder:
            path.mkdir(parents=True, exist_ok=True)
            for row in rows:
                _write(
                    _not_the_database(store, path / f"{_file_name(row)}.{format}"),
                    _text(iter([row]), format),
                    overwrite,
                )
            return summary
        text = _ndjson(snapshot, rows, with_vectors) if format == "ndjson" else _text(rows, format)
        if out == "-":
            sys.stdout.buffer.writelines(map(str.encode, text))
            sys.stdout.buffer.flush()
        else:
            _write(path.resolve() if path.is_file() else path, text, overwrite)  # a link stays one
    return summary


def _rows(store: Store, where: str, summary: ExportSummary) -> Iterator[_Row]:
    # As bytes, since another tool may have stored text that is not valid UTF-8.
    columns = ", ".join(f"CAST({name} AS BLOB)" for name in _Row._fields[1:])
    for sketch, raw, *texts in store.run(f"SELECT id, {columns} FROM main.sketches WHERE ({where}\n) ORDER BY id"):
        label, author, source, meta = (store.text(text) for text in texts)
        try:
            ink = as_ink(raw)
        except SketchError as error:
            dropped = raw is None and store.state().slim
            summary.errors.append((sketch, "its bundle was made with --no-ink" if dropped else str(error)))
            continue
        summary.written += 1
        yield _Row(sketch, ink, label, author, source, _meta(meta))


def _meta(text: str | None) -> Any:
    """Text that is not strictly JSON goes out as a JSON string."""
    try:
        value = None if text is None else layouts.parse_json(text)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except SketchError, ValueError, RecursionError:
        return text
    return value


def _ndjson(snapshot: Snapshot, rows: Iterator[_Row], with_vectors: bool) -> Iterator[str]:
    while batch := list(islice(rows, _BATCH)):
        ids = np.array([row.id for row in batch])
        found = {m.column: vectors(snapshot, m, ids) for m in (TOPOLOGY, SHAPE) if with_vectors}
        for place, row in enumerate(batch):
            record = quickdraw.fields(row.label, row.author, row.meta)
            record[quickdraw.EXPORTED] = {"id": row.id, "source": row.source}
            if not np.isnan(row.ink.channels[3]).all():
                record["pressure"] = [None if np.isnan(rows[3, 0]) else rows[3].tolist() for rows in row.ink.split()]
            for column, (_, values) in found.items():
                record[column] = [float(f"{value:.9g}") for value in values[place].tolist()]  # all that float32 holds
            head = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
            yield f'{head[:-1]},"drawing":{row.ink.to_json()}}}\n'


def _text(rows: Iterator[_Row], format: str) -> Iterator[str]:
    first = list(islice(rows, 2))
    if len(first) == 1:
        yield first[0].ink.to_svg() + "\n" if format == "svg" else inkmlwriter.document(first[0].drawing())
    elif format == "svg":
        raise SketchError("an SVG file holds one sketch: choose exactly one, or name a folder")
    else:
        yield from inkmlwriter.collection(row.drawing() for part in (first, rows) for row in part)


def _file_name(row: _Row) -> str:
    """The id comes first, so that no label can make a hidden name, a reserved one, or another row's."""
    words = "-".join(re.findall(r"\w+", row.label or ""))[:_NAME_LENGTH].rstrip("-")
    return f"{row.id}-{words}" if words else str(row.id)


def _not_the_database(store: Store, path: Path) -> Path:
    if is_database_file(path, store.filename):
        raise SketchError(f"{path} is the database: export to another file")
    return path


def _write(path: Path, text: Iterable[str], overwrite: bool) -> None:
    """The file appears whole or not at all."""
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as stream:
            stream.writelines(map(str.encode, text))
        return
    if os.path.lexists(path) and not overwrite:
        raise SketchError(f"{path} exists; --force overwrites it")
    if not path.parent.is_dir():
        raise SketchError(f"{path}: its folder does not exist")
    partial = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with gzip.open(partial, "xb", compresslevel=4) if path.suffix.lower() == ".gz" else partial.open("xb") as file:
            file.writelines(map(str.encode, text))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
