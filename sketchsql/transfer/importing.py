"""Files, folders and streams into `sketches`."""

import io
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from sketchsql import formats
from sketchsql.errors import SketchError
from sketchsql.formats import Drawing, NotInkError, Reading
from sketchsql.store import sync
from sketchsql.store.store import Store
from sketchsql.transfer import folders
from sketchsql.transfer.characters import code_points
from sketchsql.transfer.entries import Checked, Entry, check, entries
from sketchsql.transfer.files import STREAM, record_file, record_upload
from sketchsql.transfer.paths import is_database_file, printable
from sketchsql.transfer.reimport import ImportedFile

Progress = Callable[[int, float | None], object]  # drawings read so far, and what fraction of all bytes, if known

_COMMIT_POINTS = 1_000_000  # work between commits: an interruption loses a second or two, and memory stays flat
_LOCK_SECONDS = (
    1.0  # after which it commits anyway, so that tracing a folder of pictures does not shut other writers out
)
_PACK_POINTS = 16_000  # work that is packed into blobs at a time, which then stays in the processor's cache
_SKETCH_POINTS = 150  # what a sketch costs beside its points
_FAULTS_SHOWN = 10  # for each file
_MOST_FAULTS = 1000  # after which a file that is more bad than good is given up


class _Source(NamedTuple):
    name: str
    size: int | None  # in bytes; None for a stream, which has no identity either
    optional: bool = False  # found in a folder, and of a kind that need not be a drawing
    data: bytes | None = None  # of an upload, whose name is only text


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
    split: bool = False  # InkML files into their labelled trace groups, and whiteboards into their frames
    format: str | None = None
    prune: bool = False  # delete the rows whose drawing has gone from its file
    chars: str | None = None  # which of a font's characters: "a-z,U+2190-21FF"

    def __post_init__(self) -> None:
        if self.label_from not in (None, "file", "folder"):
            raise SketchError(f"label_from must be 'file' or 'folder', not {self.label_from!r}")
        if self.limit is not None and not 0 <= self.limit <= sys.maxsize:
            raise SketchError(f"the limit must be a count of drawings, not {self.limit}")
        if self.chars is not None:
            code_points(self.chars)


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


def import_upload(store: Store, name: str, data: bytes, options: ImportOptions | None = None) -> ImportSummary:
    """Store the drawings in a file's bytes. `name` is never opened: it gives `source`, and labels if they come from it.

    The same bytes under the same name add nothing, and other bytes never change the rows of these.
    """
    job = _Import(store, options or ImportOptions(), lambda drawings, fraction: None)
    with job.transaction():
        job.read(_Source(name, len(data), data=data))
    return job.summary


class _Import:
    def __init__(self, store: Store, options: ImportOptions, progress: Progress) -> None:
        self._store, self._options, self._progress = store, options, progress
        self._characters = None if options.chars is None else code_points(options.chars)
        self.summary = ImportSummary()
        self._database = store.filename
        self._commits = not store.driver.in_transaction
        self._writing = ExitStack()
        self._begun: float | None = None  # when the open transaction began
        self._uncommitted = 0
        self._faults = self._good = 0  # in the current file
        self._drawings_read = self._bytes_read = self._bytes_in_all = self._outcomes = 0

    def run(self, paths: list[str]) -> None:
        plans = [self._plan(path) for path in paths]
        self._bytes_in_all = sum(source.size or 0 for sources, _ in plans for source in sources)
        with self.transaction():
            for path, (sources, others) in zip(paths, plans, strict=True):
                before, skipped = (self._outcomes, len(self.summary.errors)), self.summary.skipped.copy()
                for source in sources:
                    self.read(source)
                nothing = before == (self._outcomes, len(self.summary.errors)) and self._options.limit != 0
                if nothing and others is not None:
                    self._fail(path, _why_nothing(self.summary.skipped - skipped, others))

    def _plan(self, path: str) -> tuple[list[_Source], Counter[str] | None]:
        """The files to read, and for a folder, how many files of each other suffix it has."""
        if path == STREAM or not os.path.isdir(path):
            return [_source(path, False)], None
        sources, others = [], Counter[str]()
        for file in folders.files(path, lambda error: self._fail(error.filename, error)):
            if folders.may_be_drawing(file):
                sources.append(_source(str(file), optional=not folders.must_be_drawing(file)))
            elif not is_database_file(file, self._database):
                others[file.suffix.lower() or "no suffix"] += 1
                self.summary.skipped["files of other kinds"] += 1
        return sources, others

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Inside the caller's transaction, all or nothing. Otherwise a failure undoes only what is not committed."""
        with self._writing:
            yield

    def _begin(self) -> None:
        if self._begun is None:
            self._writing.enter_context(sync.writing(self._store))
            self._begun = time.monotonic()

    def _commit(self) -> None:
        self._uncommitted = 0
        if self._commits:
            self._begun = None
            self._writing.close()

    def _commit_if_slow(self) -> None:
        if self._begun is not None and time.monotonic() - self._begun > _LOCK_SECONDS:
            self._commit()

    def _fail(self, name: object, error: object) -> None:
        if isinstance(error, OSError) and (error.errno is None or isinstance(error, TimeoutError)):
            raise error  # the caller's own timeout is no fault of the file
        self.summary.errors.append(Fault(printable(name), printable(getattr(error, "strerror", None) or error)))

    def read(self, source: _Source) -> None:
        name = source.name
        self._faults = self._good = 0
        self._commit_if_slow()
        try:
            with self._open(source) as stream:
                self._store_all(stream, source)
        except NotInkError as error:
            if source.optional:
                self.summary.skipped[f"files ({error})"] += 1
            else:
                self._fail(name, error)
        except (SketchError, OSError) as error:
            self._fail(name, error)
        self._bytes_read += source.size or 0

    def _open(self, source: _Source) -> AbstractContextManager[BinaryIO]:
        if source.data is not None:
            return io.BytesIO(source.data)
        if is_database_file(source.name, self._database):  # closing it would release SQLite's locks on it
            raise SketchError("this is the database, not a drawing")
        return nullcontext(sys.stdin.buffer) if source.name == STREAM else open(source.name, "rb")

    def _store_all(self, stream: BinaryIO, source: _Source) -> None:
        options, name, named = self._options, source.name, source.size is not None
        drawings = self._drawings(stream, name, named)
        first = next(drawings, None)
        if first is None and self._faults:
            return
        if first is None and self._characters:
            raise NotInkError("it has none of the characters that were asked for")
        self.summary.files += 1
        split = options.split and first is not None and first.place.startswith(("group", "frame"))
        self._begin()
        if source.data is None:
            file = ImportedFile(self._store, record_file(self._store, Path(name).resolve() if named else None, split))
        else:
            file = ImportedFile(self._store, record_upload(self._store, name, source.data, split))
        for batch, work in self._batches(chain([first] if first else [], drawings), name):
            self._begin()
            self._count(file.offer(batch))
            self._uncommitted += work
            if self._uncommitted >= _COMMIT_POINTS:
                self._commit()
        self._begin()
        complete = not self._faults and self._good != options.limit
        if self._characters and first is not None and first.place.startswith("U+"):
            complete = False  # the font's other glyphs are still in it
        self._count(file.finish(complete, options.prune))
        if self._faults > _FAULTS_SHOWN:
            self._fail(name, f"and {self._faults - _FAULTS_SHOWN:,} more")

    def _count(self, outcomes: Iterable[str]) -> None:
        for outcome, count in Counter(outcomes).items():
            setattr(self.summary, outcome, getattr(self.summary, outcome) + count)
            self._outcomes += count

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
            label = printable(folders.stem(path) if options.label_from == "file" else path.parent.name)
        reading = Reading(options.split, on_fault, self.summary.skipped, self._characters)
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
        batch: list[Entry] = []
        checked: list[Checked] = []
        work = packed = 0
        for seq, drawing in enumerate(drawings):
            self._commit_if_slow()
            try:
                checked.append(check(seq, drawing))
            except SketchError as error:
                self._fault(name, f"{drawing.place}: {error}" if drawing.place else str(error))
                continue
            self._good += 1
            work += checked[-1].ink.channels.shape[1] + _SKETCH_POINTS
            if work - packed >= _PACK_POINTS or work >= _COMMIT_POINTS:
                batch, checked, packed = batch + entries(checked), [], work
            if work >= _COMMIT_POINTS:
                yield batch, work
                batch, work, packed = [], 0, 0
        yield batch + entries(checked), work


def _why_nothing(skipped: Counter[str], other_suffixes: Counter[str]) -> str:
    reasons = [f"{reason}: {count:,}" for reason, count in skipped.most_common(_FAULTS_SHOWN)]
    if other_suffixes:
        suffixes = ", ".join(suffix for suffix, _ in other_suffixes.most_common(_FAULTS_SHOWN))
        reasons.append(f"files of other kinds ({suffixes}), which are read only if named: {other_suffixes.total():,}")
    why = f"skipped {'; '.join(reasons)}" if reasons else "it has no drawings, or only hidden ones"
    return f"nothing to import in this folder: {why}"


def _source(name: str, optional: bool) -> _Source:
    named = name != STREAM and not name.startswith(("/dev/stdin", "/dev/fd/")) and os.path.isfile(name)
    return _Source(name, os.path.getsize(name) if named else None, optional)
