"""sketchsql search"""

import argparse
from contextlib import closing
from operator import attrgetter

from sketchsql.arrays import Ints
from sketchsql.cli.common import (
    add_query_arguments,
    column,
    open_existing,
    read_query,
    stored_cell,
    within,
    write_sheet,
)
from sketchsql.cli.output import print_rows
from sketchsql.curation import distinct
from sketchsql.database import Database
from sketchsql.errors import SketchError
from sketchsql.ink import Ink
from sketchsql.methods import METHODS
from sketchsql.results import Hit, Match
from sketchsql.store import slim

_MOST_COPIES = 10_000  # that are read past, in search of k different drawings


def configure(parser: argparse.ArgumentParser) -> None:
    add_query_arguments(parser)
    parser.add_argument("-k", type=int, default=10, help="how many results (default: 10)")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--method", choices=METHODS, help="default: shape")
    how.add_argument("--inside", action="store_true", help="look for the drawing inside larger ones too")
    how.add_argument("--pages", action="store_true", help="look only inside larger ones")
    parser.add_argument("--copies", action="store_true", help="give identical drawings a row each")


def run(args: argparse.Namespace) -> int:
    if args.k < 0:
        raise SketchError(f"k must be 0 or more, not {args.k}")
    query, _ = read_query(args)
    with closing(open_existing(args.db)) as db, db.store.snapshot():
        (_inside if args.inside or args.pages else _whole)(db, query, within(db, args), args)
    return 0


def _whole(db: Database, query: Ink, ids: Ints | None, args: argparse.Namespace) -> None:
    rows, cells = [], []
    for rank, (best, *others) in enumerate(_drawings(db, query, ids, args), 1):
        names = list(dict.fromkeys(match.label for match in (best, *others) if match.label))
        also = [name for name in names if name != best.label]
        stored = (best.label, best.author, column(db, "source", best.id))
        rows.append((rank, best.id, best.similarity, best.distance, *stored, also, [match.id for match in others]))
        if args.sheet:
            cells.append(
                stored_cell(db, best.id, f"{best.label or ''}\n#{best.id} {best.similarity:.2f}\n{', '.join(also)}")
            )
    print_rows(["rank", "id", "similarity", "distance", "label", "author", "source", "also", "copies"], rows, args.json)
    if args.sheet:
        write_sheet(args.sheet, query, cells)


def _drawings(db: Database, query: Ink, ids: Ints | None, args: argparse.Namespace) -> list[list[Match]]:
    """The k best drawings, each as all of its rows."""
    if args.copies or (db.store.state().slim and slim.lacks_ink(db.store)):  # only ink tells copies
        return [[match] for match in db.search(query, args.k, args.method, ids)]
    asked = args.k + 10
    while True:
        matches = db.search(query, asked, args.method, ids)
        found = distinct(matches, args.k, attrgetter("ink"))
        if sum(map(len, found)) < asked or asked > args.k + _MOST_COPIES:
            return found
        asked *= 4


def _inside(db: Database, query: Ink, ids: Ints | None, args: argparse.Namespace) -> None:
    hits, rows = db.spot(query, args.k, ids, pages=args.pages), []
    for hit in hits:
        label, source = (column(db, name, hit.id) for name in ("label", "source"))
        rows.append((hit.rank, hit.id, hit.similarity, label, source, *hit.box, hit.strokes, hit.elements))
    columns = ["rank", "id", "similarity", "label", "source", "x0", "y0", "x1", "y1", "strokes", "elements"]
    print_rows(columns, rows, args.json)
    if args.sheet:
        write_sheet(args.sheet, query, [(_cut_out(db, hit), f"#{hit.id} {hit.similarity:.2f}") for hit in hits])


def _cut_out(db: Database, hit: Hit) -> Ink:
    strokes = stored_cell(db, hit.id, "")[0].split()
    return Ink([strokes[stroke][:2, first : last + 1] for stroke, first, last in hit.spans])
