"""sketchsql bundle"""

import argparse
import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import apsw

from sketchsql.cli.output import printable
from sketchsql.database import connect
from sketchsql.errors import SketchError
from sketchsql.transfer import bundle
from sketchsql.transfer.paths import SIDECARS, is_database_file


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB", type=Path, help="the database; it is only read")
    parser.add_argument("out", metavar="OUT", type=Path, help="the file to write")
    parser.add_argument("--slim", action="store_true", help="only what an app needs to search and recognize; thin ink")
    parser.add_argument("--no-ink", action="store_true", help="a slim bundle with no ink and no pictures")
    parser.add_argument("--keep-queries", action="store_true", help="keep the stored queries and their ratings")
    parser.add_argument("--vec0", action="store_true", help="add sqlite-vec tables; the sketches are then frozen")
    parser.add_argument("--force", action="store_true", help="replace OUT if it exists")


def run(args: argparse.Namespace) -> int:
    slim = args.slim or args.no_ink
    if slim and args.vec0:
        raise SketchError("a slim bundle has no float vectors, so it cannot have --vec0 tables")
    _check_target(args.db, args.out, args.force)
    with TemporaryDirectory(
        prefix=".sketchsql-", dir=args.out.parent
    ) as folder:  # beside OUT, so that a move is atomic
        draft, finished = (os.path.abspath(os.path.join(folder, name)) for name in ("draft", "finished"))
        with closing(connect(args.db, readonly=True)) as db:
            if db.store.state().slim and not slim:
                raise SketchError(f"{args.db} is a slim bundle, and cannot be made whole: add --slim")
            db.execute("VACUUM INTO ?", [draft])
        with closing(apsw.Connection(draft)) as plain:
            bundle.strip(plain, args.keep_queries)
        with closing(connect(draft)) as db:
            bundle.derive(db.store)
            bundle.carry(db.store)
            if slim:
                db.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
                bundle.make_slim(db.store, keep_ink=not args.no_ink)
            bundle.tidy(db.store)
            if args.vec0:
                bundle.add_vec0(db.store)
            derived, errors = (
                db.store.value(f"SELECT count(*) FROM sketch_{name}") for name in ("checksums", "errors")
            )
            db.execute("VACUUM INTO ?", [finished])  # no free page, and no leftover byte in a used one
        with open(finished, "r+b") as file:
            os.fsync(file.fileno())
        _check_target(args.db, args.out, args.force)  # again, since deriving can take minutes
        os.replace(finished, args.out)
    print(f"Wrote {printable(str(args.out))}: {derived:,} sketches in {args.out.stat().st_size / 1e6:,.1f} MB.")
    if errors:
        print(f"{errors:,} more rows hold no valid ink: see sketch_errors.")
    return 0


def _check_target(source: Path, target: Path, force: bool) -> None:
    if is_database_file(target, source):
        raise SketchError(f"{target} is the database itself; a bundle needs a file of its own")
    if not target.parent.is_dir():
        raise SketchError(f"the folder {target.parent} does not exist")
    if target.is_dir():
        raise SketchError(f"{target} is a folder; give the name of a file")
    if os.path.lexists(target) and not force:
        raise SketchError(f"{target} exists; use --force to replace it")
    for ending in SIDECARS:
        if os.path.lexists(f"{target}{ending}"):  # SQLite would play it into the new file
            raise SketchError(f"{target}{ending} exists: close whatever has {target} open, or use another name")
