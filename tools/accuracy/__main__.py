"""Print the tables of docs/accuracy.md: search, feedback and recognition on real ink, beside other recognizers.

    python -m tools.accuracy DATA_DIR [--tables NAME ...] [--sets NAME ...] [--cache DIR]

DATA_DIR holds NAME.ndjson.gz for each set: lines of {"word", "writer", "drawing"}, in the Quick, Draw! layout.
"""

import argparse
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from sketchsql.evaluation.retrieval import precisions
from sketchsql.synthetic import collection
from tools.accuracy import clean, episodes, peers, product
from tools.accuracy.episodes import Episode

Table = Iterator[list[str]]  # a heading, then rows

SEARCH = (2000, 150)  # the most sketches in a gallery, and queries
SMALL = (5, 30)  # writers, and tests for each, where the peers run too: they are slow
LARGE = (15, 80)  # likewise, for sketchsql alone
CASES = ("own 1", "others 1", "others 3", "both")

read = cache(episodes.read)


def error(group: list[Episode], case: str, name: str, folder: Path) -> float:
    """The percentage of test drawings whose first answer is wrong."""
    wrong = []
    for episode in group:
        if name == "sketchsql":
            answers = product.labels(episode, case)
        else:
            answers = [episode.examples[ranking[0]].label for ranking in peers.cached(name, episode, folder)[case]]
        wrong += [answer != test.label for answer, test in zip(answers, episode.tests, strict=True)]
    return 100 * float(np.mean(wrong))


def mean_average_precision(group: list[Episode], case: str, name: str, folder: Path) -> float:
    scores = []
    for episode in group:
        ours = name not in peers.PEERS
        rankings = product.rankings(episode, case, name) if ours else peers.cached(name, episode, folder)[case]
        for ranking, test in zip(rankings, episode.tests, strict=True):
            scores.append(precisions(np.array([episode.examples[i].label == test.label for i in ranking])).mean())
    return float(np.mean(scores))


def search(args: argparse.Namespace) -> Table:
    yield ["set", "`'topology'`", "`'shape'`", "unrated, before feedback", "unrated, after"]
    for name in args.sets:
        gallery, queries = episodes.by_writer(read(args.data, name), *SEARCH)
        yield [name, *(f"{score:.2f}" for score in product.search(gallery, queries))]


def turned(args: argparse.Namespace) -> Table:
    yield ["queries, each turned by a random angle", "`'topology'`", "`'shape'`"]
    sets = {"generated symbols (synthetic)": (list(collection()), list(collection(writers=2, each=1, seed=1)))}
    for name in ("nicicon", "gates"):
        if name in args.sets:
            sets[name] = episodes.by_writer(read(args.data, name), *SEARCH)
    for name, (gallery, queries) in sets.items():
        yield [name, *(f"{score:.2f}" for score in product.search(gallery, episodes.turned(queries))[:2])]


def recognition(args: argparse.Namespace) -> Table:
    yield ["set", "tests", *CASES, "unfinished", "withheld", "strangers named"]
    for name in args.sets:
        group = episodes.by_teacher(read(args.data, name), *LARGE)
        errors = [f"{error(group, case, 'sketchsql', args.cache):.1f}" for case in CASES]
        thrice = episodes.by_teacher(read(args.data, name), *LARGE, shots=3)
        missed = [miss for episode in thrice for miss in product.unfinished(episode, "own 3")]
        known, named = np.array([pair for episode in thrice for pair in product.named(episode, "own 3")]).T
        errors += [f"{100 * np.mean(wrong):.1f}" for wrong in (missed, ~named[known], named[~known])]
        yield [name, str(sum(len(episode.tests) for episode in group)), *errors]


def peer_recognition(args: argparse.Namespace) -> Table:
    yield ["set", *CASES]
    for name in args.sets:
        group = episodes.by_teacher(read(args.data, name), *SMALL)
        errors = [[error(group, case, who, args.cache) for who in ("sketchsql", *peers.PEERS)] for case in CASES]
        yield [name, *(" / ".join(f"{value:.0f}" for value in cell) for cell in errors)]


def peer_search(args: argparse.Namespace) -> Table:
    yield ["set", "`'shape'`", "dollarpy", "qdollar"]
    for name in args.sets:
        group = episodes.by_teacher(read(args.data, name), *SMALL)
        scores = [
            mean_average_precision(group, "others 3", who, args.cache) for who in ("shape", "dollarpy", "qdollar")
        ]
        yield [name, *(f"{score:.2f}" for score in scores)]


def clean_examples(args: argparse.Namespace) -> Table:
    yield ["queries", "classes", "tests", "sketchsql", *peers.PEERS]
    sets = {"generated symbols (synthetic)": clean.symbols()}
    if "gates" in args.sets:
        sets["gates"] = clean.gates(read(args.data, "gates"))
    for name, episode in sets.items():
        errors = [f"{error([episode], 'clean', who, args.cache):.1f}" for who in ("sketchsql", *peers.PEERS)]
        yield [name, str(len(episode.examples)), str(len(episode.tests)), *errors]


TABLES = {
    table.__name__: table for table in (search, turned, recognition, peer_recognition, peer_search, clean_examples)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--sets", nargs="+", default=episodes.SETS, metavar="NAME")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the peers' answers here for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        args.cache = args.cache or Path(folder)
        for name in args.tables:
            print(f"\n## {name}\n")
            for number, row in enumerate(TABLES[name](args)):
                print(f"| {' | '.join(row)} |" + ("" if number else "\n" + "|---" * len(row) + "|"), flush=True)


if __name__ == "__main__":
    main()
