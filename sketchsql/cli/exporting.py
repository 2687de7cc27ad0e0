"""sketchsql export"""

import argparse
import sys
from contextlib import closing

from sketchsql.cli.output import printable
from sketchsql.database import connect
from sketchsql.transfer.exporting import FORMATS, export


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB")
    parser.add_argument(
        "out", metavar="OUT", nargs="?", default="-", help="a file or a folder; default: standard output"
    )
    parser.add_argument("--format", choices=FORMATS, help="default: told from OUT's name, or else ndjson")
    parser.add_argument("--where", metavar="SQL", default="TRUE", help="a condition on the columns of sketches")
    parser.add_argument("--vectors", action="store_true", help="add each sketch's features and embedding to ndjson")
    parser.add_argument("--force", action="store_true", help="overwrite files that exist")


def run(args: argparse.Namespace) -> int:
    with closing(connect(args.db, readonly=True)) as db:
        summary = export(
            db.store, args.out, args.format, where=args.where, with_vectors=args.vectors, overwrite=args.force
        )
    for sketch, message in summary.errors:
        print(printable(f"sketchsql: sketch {sketch} was left out: {message}"), file=sys.stderr)
    if args.out != "-":
        sketches = "sketch" if summary.written == 1 else "sketches"
        print(printable(f"Wrote {summary.written:,} {sketches} to {args.out}."), file=sys.stderr)
    return 1 if summary.errors else 0
