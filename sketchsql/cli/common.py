"""What several commands take: a database that exists, a drawing in a file, and a place for a picture."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from sketchsql import formats
from sketchsql.arrays import Ints
from sketchsql.database import Database, connect
from sketchsql.errors import SketchError
from sketchsql.ink import Ink
from sketchsql.sheet import contact_sheet

_ACROSS = 6


def open_existing(path: str) -> Database:
    """Unlike `connect`, this neither makes a file nor adds our tables to one that lacks them."""
    connect(path, readonly=True).close()
    return connect(path)


def add_query_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB")
    parser.add_argument("file", metavar="FILE", help="a drawing in any format that import reads; - for standard input")
    parser.add_argument("--where", metavar="SQL", help="use only the rows of sketches that meet this condition")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    parser.add_argument("--sheet", metavar="SVG", type=_svg_path, help="also write the query and results as a picture")


def within(db: Database, args: argparse.Namespace) -> Ints | None:
    """The ids that --where lets through."""
    return None if args.where is None else db.store.ids(f"SELECT id FROM main.sketches WHERE ({args.where}\n)")


def _svg_path(name: str) -> Path:
    if not name.lower().endswith(".svg"):
        raise argparse.ArgumentTypeError("the picture's name must end in .svg")
    return Path(name)


def read_query(args: argparse.Namespace) -> Ink:
    """The one drawing in the file."""
    if args.sheet and args.sheet.resolve() in (Path(args.file).resolve(), Path(args.db).resolve()):
        raise SketchError(f"the picture would overwrite {args.sheet}")
    try:
        return Ink(
            formats.read_one(sys.stdin.buffer.read() if args.file == "-" else Path(args.file).read_bytes()).strokes
        )
    except SketchError as error:
        raise SketchError(f"{args.file}: {error}") from None


def write_sheet(path: Path, query: Ink, results: Sequence[tuple[Ink, str]]) -> None:
    cells = [(query, "query"), *results]
    path.write_text(contact_sheet([cells[at : at + _ACROSS] for at in range(0, len(cells), _ACROSS)]), encoding="utf-8")
