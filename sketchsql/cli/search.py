"""sketchsql search"""

import argparse
from contextlib import closing

from sketchsql.cli.common import add_query_arguments, open_existing, read_query, write_sheet
from sketchsql.cli.output import print_rows
from sketchsql.database import Database
from sketchsql.ink import Ink, as_ink
from sketchsql.methods import METHODS


def configure(parser: argparse.ArgumentParser) -> None:
    add_query_arguments(parser)
    parser.add_argument("-k", type=int, default=10, help="how many results (default: 10)")
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--method", choices=METHODS, help="default: shape")
    how.add_argument("--inside", action="store_true", help="look for the drawing inside larger ones")


def run(args: argparse.Namespace) -> int:
    query = read_query(args)
    with closing(open_existing(args.db)) as db:
        (_inside if args.inside else _whole)(db, query, args)
    return 0


def _whole(db: Database, query: Ink, args: argparse.Namespace) -> None:
    sql = """SELECT r.rank, id, r.similarity, r.distance, s.label, s.author, s.source, s.ink
             FROM sketch_search(?, ?, ?) AS r JOIN sketches AS s USING (id) ORDER BY r.rank"""
    rows = db.store.rows(sql, query, args.k, args.method)
    columns = ["rank", "id", "similarity", "distance", "label", "author", "source"]
    print_rows(columns, (row[:-1] for row in rows), args.json)
    if args.sheet:
        write_sheet(args.sheet, query, [(as_ink(row[-1]), f"{row[4] or ''}\n#{row[1]} {row[2]:.2f}") for row in rows])


def _inside(db: Database, query: Ink, args: argparse.Namespace) -> None:
    rows, pictures = [], []
    for hit in db.spot(query, args.k):
        ((label, source, page),) = db.store.rows("SELECT label, source, ink FROM sketches WHERE id = ?", hit.id)
        rows.append((hit.rank, hit.id, hit.similarity, label, source, *hit.box, hit.strokes))
        if args.sheet:
            strokes = as_ink(page).strokes
            pictures.append((Ink([strokes[n] for n in hit.strokes]), f"#{hit.id} {hit.similarity:.2f}"))
    print_rows(["rank", "id", "similarity", "label", "source", "x0", "y0", "x1", "y1", "strokes"], rows, args.json)
    if args.sheet:
        write_sheet(args.sheet, query, pictures)
