"""sketchsql curate"""

import argparse
import sys
from collections.abc import Sequence
from contextlib import closing
from itertools import batched
from typing import NamedTuple

from sketchsql.cli.common import add_output_arguments, check_sheet, column, stored_cell, within
from sketchsql.cli.output import print_rows
from sketchsql.database import Database, connect
from sketchsql.sheet import Cell, contact_sheet

_KINDS = ("suspect", "duplicate", "cluster")
_PICTURED = 100  # findings of each kind on the sheet
_ACROSS = 8  # sketches in a row of it


class _Finding(NamedTuple):
    kind: str
    labels: list[str]
    suggested: str | None
    score: float | None
    ids: list[int]
    like_id: int | None = None


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("db", metavar="DB")
    parser.add_argument("--only", choices=_KINDS, help="list one kind of finding")
    add_output_arguments(parser, "also write the findings as a contact sheet")


def run(args: argparse.Namespace) -> int:
    check_sheet(args.sheet, args.db)
    with closing(connect(args.db, readonly=True)) as db, db.store.snapshot():
        ids, kinds = within(db, args), [args.only] if args.only else _KINDS
        suspects = db.suspects(ids) if "suspect" in kinds else []
        found = [[_Finding("suspect", [s.label], s.suggested, s.score, [s.id], s.like_id) for s in suspects]]
        for kind, sets in (("duplicate", db.duplicates), ("cluster", db.clusters)):
            found.append([_Finding(kind, _labels(db, s), None, None, s) for s in sets(ids)] if kind in kinds else [])
        print_rows(_Finding._fields[:5], (finding[:5] for kind in found for finding in kind), args.json)
        if not any(found):
            print("nothing needs a look", file=sys.stderr)
        if args.sheet:
            args.sheet.write_text(contact_sheet(_rows(db, *(kind[:_PICTURED] for kind in found))), encoding="utf-8")
    return 0


def _labels(db: Database, ids: list[int]) -> list[str]:
    return list(dict.fromkeys(filter(None, (column(db, "label", sketch) for sketch in ids))))


def _rows(db: Database, suspects: list[_Finding], *sets: list[_Finding]) -> list[Sequence[Cell]]:
    """Each suspect beside a sketch with the label that it may need; then a row for each set."""
    pairs = []
    for one in suspects:
        pairs.append(stored_cell(db, one.ids[0], f"#{one.ids[0]} is labelled\n{one.labels[0]}"))
        pairs.append(stored_cell(db, one.like_id or 0, f"but is like #{one.like_id}\n{one.suggested}"))
    rows: list[Sequence[Cell]] = list(batched(pairs, _ACROSS, strict=False))
    for one in (finding for kind in sets for finding in kind):
        captions = [f"#{sketch}\n{column(db, 'label', sketch) or ''}" for sketch in one.ids[:_ACROSS]]
        captions[0] = f"{captions[0].strip()}\n{len(one.ids)} {'copies' if one.kind == 'duplicate' else 'unlabelled'}"
        rows.append([stored_cell(db, *pair) for pair in zip(one.ids, captions, strict=False)])
    return rows
