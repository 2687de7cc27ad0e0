"""sketchsql recognize"""

import argparse
import sys
from contextlib import closing

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.cli.common import add_query_arguments, open_existing, read_query, stored_cell, within, write_sheet
from sketchsql.cli.output import print_rows
from sketchsql.cli.page_picture import page_picture
from sketchsql.database import Database
from sketchsql.ink import Ink
from sketchsql.recognition.answer import METHODS


def configure(parser: argparse.ArgumentParser) -> None:
    add_query_arguments(parser)
    parser.add_argument("-k", type=int, default=5, help="how many labels (default: 5)")
    parser.add_argument("--author", help="who drew it; their own examples weigh most")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--method", choices=METHODS, help="default: auto")
    how.add_argument("--unfinished", action="store_true", help="guess what the drawing will be when it is finished")
    how.add_argument("--inside", action="store_true", help="read a whole page: list every taught symbol on it")


def run(args: argparse.Namespace) -> int:
    query, groups = read_query(args)
    with closing(open_existing(args.db)) as db:
        ids = within(db, args)
        found = _page(db, query, groups, ids, args) if args.inside else _drawing(db, query, ids, args)
        if not found and not db.candidates(query, k=1, within=ids):
            advice = "add sketches that have a label" if ids is None else "no labelled sketch meets --where"
            print(f"nothing is taught yet: {advice}", file=sys.stderr)
        elif not found:
            print(f"the {'page has' if args.inside else 'drawing is like'} nothing taught", file=sys.stderr)
    return 0


def _page(db: Database, page: Ink, groups: list[list[int]], ids: Ints | None, args: argparse.Namespace) -> bool:
    """Print its symbols, and say whether there are any."""
    found = db.symbols(page, args.author, ids, groups)
    rows = ((one.label, one.score, *one.box, one.strokes) for one in found)
    print_rows(["label", "score", "x0", "y0", "x1", "y1", "strokes"], rows, args.json)
    if args.sheet:
        args.sheet.write_text(page_picture(page, found), encoding="utf-8")
    return bool(found)


def _drawing(db: Database, query: Ink, ids: Ints | None, args: argparse.Namespace) -> bool:
    """Print its likeliest labels, and say whether it is like something taught."""
    if args.unfinished:
        found = db.complete(query, args.author, args.k, ids)
    else:
        found = db.candidates(query, args.author, args.k, args.method, ids)
    print_rows(["rank", "label", "score"], ((one.rank, one.label, one.score) for one in found), args.json)
    if args.sheet:
        shown = [
            (sketch, f"{one.label}\n{one.score:.2f}") for one in found for sketch in _nearest(db, query, one.label, ids)
        ]
        write_sheet(args.sheet, query, [stored_cell(db, *pair) for pair in shown])
    if args.unfinished:
        return bool(found) or not args.k
    return db.recognize(query, args.author, args.method, ids) is not None


def _nearest(db: Database, query: Ink, label: str, within: Ints | None) -> list[int]:
    """The label's example that looks most like the query."""
    ids = db.store.ids("SELECT id FROM main.sketches WHERE label = ?", label)
    return [match.id for match in db.search(query, 1, within=ids if within is None else np.intersect1d(ids, within))]
