"""What several commands take: a database that exists, a drawing in a file, and a place for a picture."""

import argparse
import sys
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np

from sketchsql import formats
from sketchsql.arrays import Ints
from sketchsql.database import Database, connect
from sketchsql.errors import SketchError
from sketchsql.ink import Ink
from sketchsql.sheet import Cell, contact_sheet
from sketchsql.store import inks, slim
from sketchsql.transfer import origins

_ACROSS = 6


def open_existing(path: str) -> Database:
    """Unlike `connect`, this neither makes a file nor adds our tables to one that lacks them."""
    connect(path, readonly=True).close()
    return connect(path)


def add_query_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB")
    parser.add_argument("file", metavar="FILE", help="a drawing in any format that import reads; - for standard input")
    add_output_arguments(parser, "also write the query and results as a picture")


def add_output_arguments(parser: argparse.ArgumentParser, sheet: str) -> None:
    parser.add_argument("--where", metavar="SQL", help="use only the rows of sketches that meet this condition")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    parser.add_argument("--sheet", metavar="SVG", type=_svg_path, help=sheet)


def within(db: Database, args: argparse.Namespace) -> Ints | None:
    """The ids that --where lets through."""
    return None if args.where is None else db.store.ids(f"SELECT id FROM main.sketches WHERE ({args.where}\n)")


def _svg_path(name: str) -> Path:
    if not name.lower().endswith(".svg"):
        raise argparse.ArgumentTypeError("the picture's name must end in .svg")
    return Path(name)


def check_sheet(sheet: Path | None, *inputs: str) -> None:
    if sheet and sheet.exists() and any(Path(name).exists() and sheet.samefile(name) for name in inputs):
        raise SketchError(f"the picture would overwrite {sheet}")


def read_query(args: argparse.Namespace) -> tuple[Ink, list[list[int]]]:
    """The one drawing in the file, and the file's own groups of its strokes."""
    check_sheet(args.sheet, args.file, args.db)
    try:
        drawing = formats.read_one(sys.stdin.buffer.read() if args.file == "-" else Path(args.file).read_bytes())
        return Ink(drawing.strokes), drawing.groups or []
    except SketchError as error:
        raise SketchError(f"{args.file}: {error}") from None


def column(db: Database, name: str, sketch: int) -> str | None:
    raw: bytes | None = db.store.value(f"SELECT CAST({name} AS BLOB) FROM main.sketches WHERE id = ?", sketch)
    return db.store.text(raw)


def stored_cell(db: Database, sketch: int, caption: str) -> Cell:
    """A stored sketch on a contact sheet, as its original picture if it has one."""
    slim.require_ink(db.store, db.store.state())
    return inks.exactly(db.store, np.array([sketch]))[0], caption, origins.pictures(db.store, [sketch]).get(sketch)


def write_sheet(path: Path, query: Ink, results: Sequence[Cell]) -> None:
    cells: list[Cell] = [(query, "query"), *results]
    path.write_text(contact_sheet(list(batched(cells, _ACROSS, strict=False))), encoding="utf-8")
