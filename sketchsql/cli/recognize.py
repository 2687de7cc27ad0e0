"""sketchsql recognize"""

import argparse
import sys
from contextlib import closing

from sketchsql.cli.common import add_query_arguments, open_existing, read_query, write_sheet
from sketchsql.cli.output import print_rows
from sketchsql.database import Database
from sketchsql.ink import Ink, as_ink
from sketchsql.sql.recognition import METHODS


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
        if args.unfinished:
            found = db.complete(query, args.author, args.k)
        else:
            found = db.candidates(query, args.author, args.k, args.method)
        print_rows(["rank", "label", "score"], ((one.rank, one.label, one.score) for one in found), args.json)
        if args.k and not found:
            print("nothing is taught yet: add sketches that have a label", file=sys.stderr)
        elif not args.unfinished and db.recognize(query, args.author, args.method) is None:
            print("the drawing is like nothing taught", file=sys.stderr)
        if args.sheet:
            cells = [(ink, f"{one.label}\n{one.score:.2f}") for one in found for ink in _nearest(db, query, one.label)]
            write_sheet(args.sheet, query, cells)
    return 0


def _nearest(db: Database, query: Ink, label: str) -> list[Ink]:
    """The label's example that looks most like the query."""
    sql = """SELECT s.ink FROM sketch_search(?, 1, NULL, (SELECT json_group_array(id) FROM sketches WHERE label = ?))
             JOIN sketches AS s USING (id)"""
    return [as_ink(ink) for (ink,) in db.store.rows(sql, query, label)]
