"""Files, folders and streams into `sketches`."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from sketchsql import formats
from sketchsql.errors import SketchError
from sketchsql.formats import Drawing, NotInkError, Reading
from sketchsql.ink import Ink
from sketchsql.store.store import Store
from sketchsql.transfer.entries import Entry, entry
from sketchsql.transfer.files import STREAM
from sketchsql.transfer.paths import is_database_file, printable
from sketchsql.transfer.reimport import ImportedFile

Progress = Callable[[int, float | None], object]  # drawings read so far, and what fraction of all bytes, if known

_DRAWINGS = {".ndjson", ".jsonl", ".inkml", ".svg", ".svgz", ".excalidraw", ".excalidrawlib", ".xopp", ".xoj", ".rm"}
_MAYBE_DRAWINGS = {
    ".json",
    ".xml",
    ".one",
    ".pdf",
    ".png",
    ".jpg",
    ".jpeg",
}  # opened, if only to say why they hold no ink
_COMMIT_POINTS = 1_000_000  # work between commits: an interruption loses a second or two, and memory stays flat
_SKETCH_POINTS = 150  # what a sketch costs beside its points
_FAULTS_SHOWN = 10  # for each file
_MOST_FAULTS = 1000  # after which a file that is more bad than good is given up


class _Source(NamedTuple):
    name: str
    size: int | None  # in bytes; None for a stream, which has no identity either
    optional: bool  # found in a folder, and of a kind that need not be a drawing


class Fault(NamedTuple):
    file: str
    message: str


@dataclass
class ImportSummary:
    """What an import did. The counts after `files` are of sketches."""

    files: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    kept: int = 0  # changed in the file or gone from it, but left alone because the user had edited or rated them
    gone: int = 0  # no longer in their file, and still stored
    removed: int = 0  # by `prune`
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    errors: list[Fault] = field(default_factory=list)


@dataclass(frozen=True)
class ImportOptions:
    label: str | None = None
    label_from: Literal["file", "folder"] | None = None
    author: str | None = None
    limit: int | None = None  # drawings from each file
    split: bool = False  # InkML files into their labelled trace groups
    format: str | None = None
    prune: bool = False  # delete the rows whose drawing has gone from its file

    def __post_init__(self) -> None:
        if self.label_from not in (None, "file", "folder"):
            raise SketchError(f"label_from must be 'file' or 'folder', not {self.label_from!r}")
        if self.limit is not None and not 0 <= self.limit <= sys.maxsize:
            raise SketchError(f"the limit must be a count of drawings, not {self.limit}")


def import_files(
    store: Store,
    paths: Iterable[str | os.PathLike[str]],
    options: ImportOptions | None = None,
    progress: Progress = lambda drawings, fraction: None,
) -> ImportSummary:
    """Store the drawings in files, in folders and on standard input ('-'). A bad file is listed, not raised.

    Outside a transaction, it commits as it goes.
    """
    job = _Import(store, options or ImportOptions(), progress)
    job.run([os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)])
    return job.summary


class _Import:
    def __init__(self, store: Store, options: ImportOptions, progress: Progress) -> None:
        self._store, self._options, self._progress = store, options, progress
        self.summary = ImportSummary()
        self._database = store.db.filename
        self._commits = not store.db.in_transaction
        self._uncommitted = 0
        self._faults = self._good = 0  # in the current file
        self._drawings_read = self._bytes_read = self._bytes_in_all = 0

    def run(self, paths: list[str]) -> None:
        sources: list[_Source] = []
        for path in paths:
            sources += self._folder(path) if path != STREAM and os.path.isdir(path) else [_source(path, False)]
        self._bytes_in_all = sum(source.size or 0 for source in sources)
        try:
            with nullcontext() if self._commits else self._store.db:
                for source in sources:
                    self._file(source)
                    self._bytes_read += source.size or 0
            self._commit()
        finally:
            if self._commits and self._store.db.in_transaction:
                self._store.run("ROLLBACK")

    def _begin(self) -> None:
        if not self._store.db.in_transaction:
            self._store.run("BEGIN IMMEDIATE")

    def _commit(self) -> None:
        self._uncommitted = 0
        if self._commits and self._store.db.in_transaction:
            self._store.run("COMMIT")

    def _fail(self, name: object, error: object) -> None:
        self.summary.errors.append(Fault(printable(name), printable(getattr(error, "strerror", None) or error)))

    def _folder(self, top: str) -> Iterator[_Source]:
        """Hidden files, such as editors' autosaves, are passed over, and links to folders are not followed."""
        for folder, folders, names in os.walk(top, onerror=lambda error: self._fail(error.filename, error)):
            folders[:] = _in_order(folders)
            for path in (Path(folder, name) for name in _in_order(names)):
                suffix = _unpacked_name(path).suffix.lower()
                if suffix in _DRAWINGS | _MAYBE_DRAWINGS and (path.is_file() or not path.exists()):
                    yield _source(str(path), optional=suffix in _MAYBE_DRAWINGS)
                elif not is_database_file(path, self._database):
                    self.summary.skipped["files of other kinds"] += 1

    def _file(self, source: _Source) -> None:
        name = source.name
        self._faults = self._good = 0
        try:
            if is_database_file(name, self._database):  # closing it would release SQLite's locks on it
                raise SketchError("this is the database, not a drawing")
            with nullcontext(sys.stdin.buffer) if name == STREAM else open(name, "rb") as stream:
                self._store_all(stream, name, named=source.size is not None)
        except NotInkError as error:
            if source.optional:
                self.summary.skipped[f"files ({error})"] += 1
            else:
                self._fail(name, error)
        except (SketchError, OSError) as error:
            self._fail(name, error)

    def _store_all(self, stream: BinaryIO, name: str, named: bool) -> None:
        options = self._options
        drawings = self._drawings(stream, name, named)
        first = next(drawings, None)
        if first is None and self._faults:
            return
        self.summary.files += 1
        split = options.split and first is not None and first.place.startswith("group")
        self._begin()
        file = ImportedFile(self._store, Path(name).resolve() if named else None, split)
        for batch, work in self._batches(chain([first] if first else [], drawings), name):
            self._begin()
            self._count(file.offer(batch))
            self._uncommitted += work
            if self._uncommitted >= _COMMIT_POINTS:
                self._commit()
        self._begin()
        complete = not self._faults and self._good != options.limit
        self._count(file.finish(complete, options.prune))
        if self._faults > _FAULTS_SHOWN:
            self._fail(name, f"and {self._faults - _FAULTS_SHOWN:,} more")

    def _count(self, outcomes: Iterable[str]) -> None:
        for outcome, count in Counter(outcomes).items():
            setattr(self.summary, outcome, getattr(self.summary, outcome) + count)

    def _fault(self, name: str, message: str) -> None:
        self._faults += 1
        if self._faults <= _FAULTS_SHOWN:
            self._fail(name, message)

    def _drawings(self, stream: BinaryIO, name: str, named: bool) -> Iterator[Drawing]:
        """What can be read. A fault after the first drawing ends the file, and costs nothing that came before."""

        def on_fault(message: str) -> None:
            self._fault(name, message)
            if self._faults > max(_MOST_FAULTS, self._good):
                raise SketchError("most of it is bad, so the rest was not read")

        options = self._options
        label = options.label
        if label is None and options.label_from and named:
            path = Path(os.path.abspath(name))
            label = printable(_unpacked_name(path).stem if options.label_from == "file" else path.parent.name)
        reading = Reading(options.split, on_fault, self.summary.skipped)
        try:
            for drawing in islice(formats.read(stream, name, options.format, reading), options.limit):
                drawing.label = drawing.label if label is None else label
                drawing.author = drawing.author if options.author is None else options.author
                self._drawings_read += 1
                fraction = (self._bytes_read + stream.tell()) / max(self._bytes_in_all, 1) if named else None
                self._progress(self._drawings_read, fraction)
                yield drawing
        except (SketchError, OSError) as error:
            if not (self._good or self._faults):
                raise
            self._faults += 1
            self._fail(name, error)

    def _batches(self, drawings: Iterable[Drawing], name: str) -> Iterator[tuple[list[Entry], int]]:
        """Checked drawings, a commit's worth at a time, so that no lock is held while a slow stream is read."""
        batch, work = [], 0
        for seq, drawing in enumerate(drawings):
            try:
                ink = Ink(drawing.strokes)
                batch.append(entry(seq, drawing, ink))
            except SketchError as error:
                self._fault(name, f"{drawing.place}: {error}" if drawing.place else str(error))
                continue
            self._good += 1
            work += ink.channels.shape[1] + _SKETCH_POINTS
            if work >= _COMMIT_POINTS:
                yield batch, work
                batch, work = [], 0
        yield batch, work


def _source(name: str, optional: bool) -> _Source:
    named = name != STREAM and not name.startswith(("/dev/stdin", "/dev/fd/")) and os.path.isfile(name)
    return _Source(name, os.path.getsize(name) if named else None, optional)


def _unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _in_order(names: list[str]) -> list[str]:
    """Those that are not hidden, with page2 before page10."""
    visible = sorted(name for name in names if not name.startswith("."))
    return sorted(visible, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
