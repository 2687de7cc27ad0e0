"""sketchsql rebuild"""

import argparse
from contextlib import closing

from sketchsql.cli.common import open_existing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB")


def run(args: argparse.Namespace) -> int:
    with closing(open_existing(args.db)) as db:
        db.rebuild()
        derived, errors = (db.store.value(f"SELECT count(*) FROM sketch_{name}") for name in ("checksums", "errors"))
    print(
        f"Rebuilt {derived:,} sketches." + (f" {errors:,} rows hold no valid ink: see sketch_errors." if errors else "")
    )
    return 0
