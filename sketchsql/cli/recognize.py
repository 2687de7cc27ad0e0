"""sketchsql recognize"""

import argparse
import sys
from contextlib import closing

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.cli.common import add_query_arguments, open_existing, read_query, within, write_sheet
from sketchsql.cli.output import print_rows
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


def run(args: argparse.Namespace) -> int:
    query = read_query(args)
    with closing(open_existing(args.db)) as db:
        ids = within(db, args)
        if args.unfinished:
            found = db.complete(query, args.author, args.k, ids)
        else:
            found = db.candidates(query, args.author, args.k, args.method, ids)
        print_rows(["rank", "label", "score"], ((one.rank, one.label, one.score) for one in found), args.json)
        if args.k and not found:
            advice = "add sketches that have a label" if ids is None else "no labelled sketch meets --where"
            print(f"nothing is taught yet: {advice}", file=sys.stderr)
        elif not args.unfinished and db.recognize(query, args.author, args.method, ids) is None:
            print("the drawing is like nothing taught", file=sys.stderr)
        if args.sheet:
            cells = [
                (ink, f"{one.label}\n{one.score:.2f}") for one in found for ink in _nearest(db, query, one.label, ids)
            ]
            write_sheet(args.sheet, query, cells)
    return 0


def _nearest(db: Database, query: Ink, label: str, within: Ints | None) -> list[Ink]:
    """The label's example that looks most like the query."""
    ids = db.store.ids("SELECT id FROM main.sketches WHERE label = ?", label)
    return [match.ink for match in db.search(query, 1, within=ids if within is None else np.intersect1d(ids, within))]
