"""The command line. Each command is a module with `configure(parser)` and `run(args)`, imported when it is used."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import apsw

from sketchsql.cli.output import printable
from sketchsql.errors import SketchError

COMMANDS = {
    "demo": ("demo", "build a small database, and show search, feedback and recognition on it"),
    "import": ("importing", "add the drawings in files or folders"),
    "search": ("search", "find the sketches most like the drawing in a file"),
    "recognize": ("recognize", "name the drawing in a file, or every symbol on a page"),
    "curate": ("curate", "list likely wrong labels, duplicates, and clusters of unlabelled sketches"),
    "sql": ("sql", "run SQL, or open a shell"),
    "evaluate": ("evaluate", "measure search and recognition on a labelled database"),
    "serve": ("serve", "open a drawing pad in the browser"),
    "export": ("exporting", "write sketches as ndjson, InkML or SVG"),
    "bundle": ("bundle", "make a compact, fully derived copy to ship with an app"),
    "check": ("check", "find damage, and derived rows that disagree with the ink"),
    "rebuild": ("rebuild", "derive everything again from the ink"),
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may hold letters that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    command = words[0] if words and words[0] in COMMANDS else _overview().parse_args(words[:1]).command
    args = parser_for(command).parse_intermixed_args(words[1:])  # so that an option may stand between two arguments
    try:
        return int(args.run(args))
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (SketchError, apsw.Error, OSError) as error:
        print(f"sketchsql: {printable(str(error))}", file=sys.stderr)
        return 1
    except UnicodeError as error:
        print(f"sketchsql: some text is not valid UTF-8 ({error}); in SQL, CAST it AS BLOB", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("sketchsql: interrupted", file=sys.stderr)
        return 130


def parser_for(name: str) -> argparse.ArgumentParser:
    home, summary = COMMANDS[name]
    module = import_module(f"sketchsql.cli.{home}")
    parser = _parser(f"sketchsql {name}", f"{summary[0].upper()}{summary[1:]}.")
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser


def _parser(name: str, description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(name, description=description, suggest_on_error=True)


def _overview() -> argparse.ArgumentParser:
    parser = _parser("sketchsql", "Search and recognition of sketches, inside SQLite.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
