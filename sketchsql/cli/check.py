"""sketchsql check"""

import argparse
import sys
from contextlib import closing

from sketchsql.cli.output import print_rows
from sketchsql.database import connect
from sketchsql.store.check import Problem, check


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB")
    parser.add_argument("--json", action="store_true", help="print the problems as JSON")


def run(args: argparse.Namespace) -> int:
    with closing(connect(args.db, readonly=True)) as db:
        problems = check(db.store)
        sound, slim = db.store.state().sound(), db.store.state().slim
        junk = db.store.value("SELECT count(*) FROM sketch_errors") if sound else 0
    if problems or args.json:
        print_rows(Problem._fields, problems, args.json)
    if any(problem.table == "file" for problem in problems):
        advice = "SQLite's own structure is damaged: restore a backup, or try `.recover` in the sqlite3 shell."
    elif slim and problems:
        advice = f"{len(problems):,} problems. A slim bundle cannot be mended: bundle the original again."
    elif slim:
        advice = "No problems. This is a slim bundle, so its vectors cannot be compared with their ink."
    elif problems:
        advice = f"{len(problems):,} problems. `sketchsql rebuild` derives everything again from the ink."
    elif not sound:
        advice = "No problems. Another version derived this file; the next writable connect derives it again."
    else:
        advice = "No problems."
    print(advice + (f" {junk:,} rows hold no valid ink: see sketch_errors." if junk else ""), file=sys.stderr)
    return int(bool(problems))
