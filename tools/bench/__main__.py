"""The speed benchmark: sketchsql beside its peers, in one run. Needs Linux.

    python -m tools.bench WORK_DIR [--data DATA_DIR]

Times are milliseconds: median / 99th percentile. The databases stay in WORK_DIR, and a second run uses them again.
"""

import argparse
from collections import defaultdict
from itertools import chain
from pathlib import Path

from sketchsql.synthetic import Sample, collection, vocabulary
from tools.bench import corpus, files, measures

_CHURNED = 100_000  # the size of the file in which half is replaced


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", type=Path, help="a folder of Quick, Draw! .ndjson.gz files; default: synthetic ink")
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_100, 100_000, 1_000_000])
    parser.add_argument("--no-recognition", action="store_true")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    corpus.save_all(args.work, args.data)
    if args.sizes:
        _print(_search(args.work, sorted(args.sizes)))
    if not args.no_recognition:
        _print(_recognition(args.work))


def _search(work: Path, sizes: list[int]) -> dict[str, dict[str, object]]:
    source, queries, smaller, columns = work / corpus.SEARCHED, corpus.load(work / corpus.QUERIED), None, {}
    for size in sizes:
        built = files.grow(path := work / f"{size}.db", smaller, source, size)
        rows = chain(
            measures.search(path, queries),
            measures.feedback(path, queries),
            measures.writes(path, queries),
            measures.start(path, queries[0].ink, "result", "SELECT id FROM sketch_search(?, 10)"),
            measures.command(path, queries[0].ink),
            measures.unknown_classes(path, queries) if size == _CHURNED else (),
            measures.churn(path, _generated(size // 2 + 250, seed=1), queries) if size == _CHURNED else (),
        )
        columns[f"{size:,} sketches"] = _shown(rows) | {
            "bulk insert: peak memory, MB": f"{built['megabytes']:.0f}",
            "… bytes a sketch on disk": f"{built['bytes']:,.0f}",
        }
        smaller = path
    return columns


def _recognition(work: Path) -> dict[str, dict[str, object]]:
    tests = corpus.load(work / corpus.TESTS)
    files.grow(few := work / "labelled-few.db", None, work / corpus.LABELLED, corpus.FEW_LABELLED)
    files.grow(many := work / "labelled-many.db", few, work / corpus.LABELLED, corpus.MANY_LABELLED)
    return {
        "150 classes of 7 examples": _shown(measures.recognition(few, tests)),
        f"{corpus.MANY_LABELLED:,} labelled rows": _shown(measures.recognition(many, tests)),
    }


def _generated(count: int, seed: int) -> list[Sample]:
    return corpus.shuffled(list(collection(vocabulary(240), writers=count // 480 + 1, each=2, seed=seed)))[:count]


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
