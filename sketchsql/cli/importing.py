"""sketchsql import"""

import argparse
import json
import os
import sys
from contextlib import closing
from dataclasses import fields

from tqdm import tqdm

from sketchsql.cli.output import printable
from sketchsql.database import connect
from sketchsql.errors import SketchError
from sketchsql.formats import FORMATS
from sketchsql.transfer.importing import ImportOptions, ImportSummary, import_files

_COUNT = "{n:,} sketches"
_BAR = _COUNT + " {percentage:3.0f}%|{bar}| {remaining} left"
_OUTCOMES = {
    "updated": "updated",
    "unchanged": "unchanged",
    "removed": "removed",
    "kept": "kept as you edited or rated them",
    "gone": "no longer in their file (--prune removes them)",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", help="it is made if it does not exist")
    parser.add_argument("paths", metavar="PATH", nargs="+", help="a file or a folder; - for standard input")
    labels = parser.add_mutually_exclusive_group()
    labels.add_argument("--label", help="give every drawing this label")
    labels.add_argument("--label-from", choices=("file", "folder"), help="label by the name of the file or its folder")
    parser.add_argument("--author", help="give every drawing this author")
    parser.add_argument("--limit", type=int, metavar="N", help="read only the first N drawings of each file")
    parser.add_argument("--split", action="store_true", help="a row for each labelled InkML group, or each frame")
    parser.add_argument("--chars", metavar="RANGES", help="only these characters of a font, as in a-z,U+2190-21FF")
    parser.add_argument("--format", choices=FORMATS, help="default: told from each file's content")
    parser.add_argument("--prune", action="store_true", help="delete untouched rows whose drawing has left its file")
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")


def run(args: argparse.Namespace) -> int:
    options = ImportOptions(**{option.name: getattr(args, option.name) for option in fields(ImportOptions)})
    if not any(path == "-" or os.path.exists(path) for path in args.paths):  # so that a slip makes no database
        raise SketchError(f"{', '.join(args.paths)}: no such file or folder")
    with closing(connect(args.db)) as db, tqdm(leave=False, delay=0.5, disable=None) as bar:

        def progress(drawings: int, fraction: float | None) -> None:
            bar.total, bar.bar_format = (drawings / fraction, _BAR) if fraction else (None, _COUNT)
            bar.update()

        summary = import_files(db.store, args.paths, options, progress)
    for file, message in summary.errors:
        print(printable(f"sketchsql: {file}: {message}"), file=sys.stderr)
    if args.json:
        print(json.dumps(vars(summary) | {"errors": [fault._asdict() for fault in summary.errors]}))
    else:
        _print(summary)
    return 1 if summary.errors else 0


def _print(summary: ImportSummary) -> None:
    others = "".join(f"; {count:,} {words}" for name, words in _OUTCOMES.items() if (count := getattr(summary, name)))
    sketches, files = "sketch" if summary.added == 1 else "sketches", "file" if summary.files == 1 else "files"
    print(f"Added {summary.added:,} {sketches} from {summary.files:,} {files}{others}.")
    for reason, count in summary.skipped.most_common():
        print(printable(f"Skipped {reason}: {count:,}"))
