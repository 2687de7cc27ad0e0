"""The speed benchmark: sketchsql beside its peers, in one run. Needs Linux, and `pip install qdollar`.

    python -m tools.bench WORK_DIR [--data DATA_DIR]

Times are milliseconds: median / 99th percentile. The databases stay in WORK_DIR, and a second run uses them again.
"""

import argparse
from collections import defaultdict
from itertools import chain
from pathlib import Path

import numpy as np

from sketchsql.synthetic import Sample, collection, vocabulary
from tools.bench import corpus, files, measures

_CHURNED = 100_000  # the size of the file in which half is replaced
_LABELLED = 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", type=Path, help="a folder of Quick, Draw! .ndjson.gz files; default: synthetic ink")
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_100, 100_000, 1_000_000])
    parser.add_argument("--no-recognition", action="store_true")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    if args.sizes:
        _print(_search(args.work, args.data, sorted(args.sizes)))
    if not args.no_recognition:
        _print(_recognition(args.work))


def _search(work: Path, data: Path | None, sizes: list[int]) -> dict[str, dict[str, object]]:
    samples = corpus.originals(data)
    source = files.save(work / f"corpus-{sizes[-1]}.db", corpus.stored(samples), sizes[-1])
    queries, smaller, columns = samples[: corpus.QUERIES], None, {}
    del samples
    for size in sizes:
        built = files.grow(path := work / f"{size}.db", smaller, source, size)
        rows = chain(
            measures.search(path, queries),
            measures.feedback(path, queries),
            measures.writes(path, queries),
            measures.start(path, queries[0].ink, "result", "SELECT id FROM sketch_search(?, 10)"),
            measures.command(path, queries[0].ink),
            measures.churn(path, _generated(size // 2 + 250, seed=1), queries) if size == _CHURNED else (),
        )
        columns[f"{size:,} sketches"] = _shown(rows) | {
            "bulk insert, sketches a second": f"{built['rate']:,.0f}",
            "… peak memory, MB": f"{built['megabytes']:.0f}",
            "… bytes a sketch on disk": f"{built['bytes']:,.0f}",
        }
        smaller = path
    return columns


def _recognition(work: Path) -> dict[str, dict[str, object]]:
    """150 synthetic classes: seven writers' examples, then many more's. The tests are other drawings by the seven."""
    symbols = vocabulary(150)
    examples = list(collection(symbols, writers=7, each=1))
    tests = _shuffled(list(collection(symbols, writers=7, each=2))[1::2])[:500]
    crowd = (
        s
        for s in collection(symbols, writers=_LABELLED // 300 + 8, each=2)
        if s.author not in {e.author for e in examples[::150]}
    )
    source = files.save(work / "corpus-labelled.db", chain(examples, crowd), _LABELLED)
    files.grow(few := work / "labelled-few.db", None, source, len(examples))
    files.grow(many := work / "labelled-many.db", few, source, _LABELLED)
    return {
        "150 classes of 7 examples": _shown(measures.recognition(few, tests, examples)),
        f"{_LABELLED:,} labelled rows": _shown(measures.recognition(many, tests, None)),
    }


def _generated(count: int, seed: int) -> list[Sample]:
    return _shuffled(list(collection(vocabulary(240), writers=count // 480 + 1, each=2, seed=seed)))[:count]


def _shuffled(samples: list[Sample]) -> list[Sample]:
    return [samples[i] for i in np.random.default_rng(0).permutation(len(samples))]


def _shown(rows: measures.Rows) -> dict[str, object]:
    """The rows, echoed as they come, since a whole run takes a while."""
    figures = {}
    for name, figure in rows:
        print(f"{name}: {figure}", flush=True)
        figures[name] = figure
    return figures


def _print(columns: dict[str, dict[str, object]]) -> None:
    lines = defaultdict(dict)
    for heading, figures in sorted(columns.items(), key=lambda column: -len(column[1])):
        for name, figure in figures.items():
            lines[name][heading] = figure
    print(f"\n| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name, figures in lines.items():
        print(f"| {name} | {' | '.join(str(figures.get(heading, '')) for heading in columns)} |")


if __name__ == "__main__":
    main()
