"""sketchsql sql"""

import argparse
import sys
from contextlib import closing
from itertools import chain

import apsw
import apsw.ext

from sketchsql.cli.output import print_rows
from sketchsql.database import Database, connect
from sketchsql.errors import SketchError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB")
    parser.add_argument("sql", metavar="SQL", nargs="?", help="without it: a shell, or the SQL on standard input")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    parser.add_argument("--readonly", action="store_true", help="refuse to write")


def run(args: argparse.Namespace) -> int:
    with closing(connect(args.db, readonly=args.readonly)) as db:
        if args.sql is not None:
            _statements(db, args.sql, args.json)
            if db.in_transaction:
                raise SketchError("the transaction was not committed, so it was rolled back")
            return 0
        return _shell(db, args.json)


def _statements(db: Database, sql: str, as_json: bool) -> None:
    while sql.strip():
        statement = apsw.ext.query_info(db, sql)
        rows = db.execute(statement.first_query)
        if statement.description:
            first = next(rows, None)  # so that an error comes before any output
            columns = [column[0] for column in statement.description]
            print_rows(columns, chain([first], rows) if first else (), as_json)
        else:
            rows.fetchall()
        sql = statement.query_remaining or ""


def _shell(db: Database, as_json: bool) -> int:
    from apsw.shell import Shell

    class JsonShell(Shell):
        """The shell's own JSON breaks on a blob."""

        def process_complete_line(self, command: str) -> None:
            if command.lstrip().startswith("."):
                super().process_complete_line(command)  # type: ignore[no-untyped-call]
            else:
                _statements(db, command, as_json=True)

    shell = (JsonShell if as_json else Shell)(db=db)
    if sys.stdin.isatty():
        shell.cmdloop()
        return 0
    while (command := shell.get_complete_line()) is not None:  # a script stops, and fails, at its first error
        try:
            shell.process_complete_line(command)
        except Shell.Error, apsw.Error, SketchError:
            shell.handle_exception()
            return 1
    return 0
