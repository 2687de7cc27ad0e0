"""Print sketchsql's figures in docs/accuracy.md.

DATA holds NAME.ndjson.gz for each set. A line has a "word", a "writer", and one of "drawing" in Quick, Draw! layout,
"svg", or "image" in base64. In a library of art, a query lists the labels that are "right". A line of Omniglot's runs
has its "run", and a "role" of "taught" or "test".
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tools.accuracy import changes, product
from tools.accuracy.episodes import Episode, Row, by_class, by_teacher, by_writer, grouped, read

PEN_SETS = ["nicicon", "gates", "homus", "mmg", "dollar1", "lowvision", "sign"]
SHOTS = {"own 1": (1, 0), "others 1": (0, 1), "others 3": (0, 3), "both": (1, 3)}


class Table(NamedTuple):
    sets: list[str]
    columns: list[str]
    figures: Callable[[list[Row]], list[float]]  # of one set


def search(rows: list[Row]) -> list[float]:
    episode = by_writer(rows)
    return [product.search(episode, "topology"), product.search(episode, "shape"), *product.feedback(episode)]


def turned(rows: list[Row]) -> list[float]:
    episode = by_writer(rows)
    inks = changes.changed([row.ink for row in episode.tests], changes.turned, np.random.default_rng(0))
    return [product.search(episode, method, inks) for method in ("topology", "shape")]


def recognition(rows: list[Row]) -> list[float]:
    return [product.wrong(by_teacher(rows, *shots)) for shots in SHOTS.values()]


def unfinished_and_null(rows: list[Row]) -> list[float]:
    episodes = list(by_teacher(rows, 3, 0))
    return [product.unfinished(episodes), *product.refusals(episodes)]


def vocabulary(rows: list[Row]) -> list[float]:
    return [product.wrong([by_class(rows, examples)], top) for examples in (1, None) for top in (1, 5)]


def photographs(rows: list[Row]) -> list[float]:
    return [product.search(by_writer(rows), "shape"), product.wrong(by_teacher(rows, 0, 3))]


def bitmaps(rows: list[Row]) -> list[float]:
    runs = grouped(rows, lambda row: row.fields["run"])
    return [product.wrong(Episode(*grouped(run, lambda row: row.fields["role"] == "test")) for run in runs)]


TABLES = {
    "search": Table(PEN_SETS, ["'topology'", "'shape'", "unrated, before feedback", "unrated, after"], search),
    "turned": Table(PEN_SETS[:2], ["'topology'", "'shape'"], turned),
    "recognition": Table(PEN_SETS, list(SHOTS), recognition),
    "null": Table(
        PEN_SETS, ["unfinished", "NULL for a taught class", "a label for an untaught one"], unfinished_and_null
    ),
    "messy": Table(PEN_SETS[:5], list(changes.MESSES), lambda rows: product.missed(by_teacher(rows, 0, 3))),
    "vocabulary": Table(["latex"], ["one example: first", "first five", "all: first", "first five"], vocabulary),
    "art": Table(
        ["art-latex", "art-kanji", "art-lucide", "art-mdi"],
        ["first", "first ten", "right but NULL"],
        lambda rows: list(product.library(rows)),
    ),
    "photographs": Table(["photos"], ["search", "others 3"], photographs),
    "bitmaps": Table(["omniglot-runs"], ["first"], bitmaps),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="only these")
    args = parser.parse_args()
    for name in args.tables:
        sets, columns, figures = TABLES[name]
        print(f"\n## {name}\n\n| set | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
        for one in sets:
            if one in (args.sets or sets):
                print(f"| {one} | {' | '.join(f'{x:.3g}' for x in figures(read(args.data, one)))} |", flush=True)


if __name__ == "__main__":
    main()
