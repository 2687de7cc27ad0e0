"""sketchsql search"""

import argparse
from contextlib import closing

from sketchsql.cli.common import add_query_arguments, open_existing, read_query, within, write_sheet
from sketchsql.cli.output import print_rows
from sketchsql.database import Database
from sketchsql.ink import Ink, as_ink
from sketchsql.methods import METHODS
from sketchsql.store.inks import RAW_INK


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
    found = db.search(query, args.k, args.method, within(db, args))
    rows = [(m.rank, m.id, m.similarity, m.distance, m.label, m.author, _column(db, "source", m.id)) for m in found]
    print_rows(["rank", "id", "similarity", "distance", "label", "author", "source"], rows, args.json)
    if args.sheet:
        write_sheet(args.sheet, query, [(m.ink, f"{m.label or ''}\n#{m.id} {m.similarity:.2f}") for m in found])


def _column(db: Database, name: str, sketch: int) -> str | None:
    raw: bytes | None = db.store.value(f"SELECT CAST({name} AS BLOB) FROM main.sketches WHERE id = ?", sketch)
    return db.store.text(raw)


def _inside(db: Database, query: Ink, args: argparse.Namespace) -> None:
    rows, pictures = [], []
    for hit in db.spot(query, args.k, within(db, args)):
        label, source = (_column(db, name, hit.id) for name in ("label", "source"))
        rows.append((hit.rank, hit.id, hit.similarity, label, source, *hit.box, hit.strokes))
        if args.sheet:
            strokes = as_ink(db.store.value(f"SELECT {RAW_INK} FROM main.sketches WHERE id = ?", hit.id)).strokes
            pictures.append((Ink([strokes[n] for n in hit.strokes]), f"#{hit.id} {hit.similarity:.2f}"))
    print_rows(["rank", "id", "similarity", "label", "source", "x0", "y0", "x1", "y1", "strokes"], rows, args.json)
    if args.sheet:
        write_sheet(args.sheet, query, pictures)
