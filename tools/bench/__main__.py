"""The speed benchmark: sketchsql beside its peers, in one run. Needs Linux.

    python -m tools.bench WORK_DIR [--data DATA_DIR] [--dollar-q FILE]

Times are milliseconds: median / 99th percentile. The databases stay in WORK_DIR, and a second run uses them again.
"""

from itertools import chain
from pathlib import Path

from sketchsql.synthetic import Sample, collection, vocabulary
from tools.bench import corpus, files, measures, report

_CHURNED = 100_000  # the size of the file in which half is replaced


def main() -> None:
    parser = report.parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_100, 100_000, 1_000_000])
    parser.add_argument("--no-recognition", action="store_true")
    parser.add_argument("--dollar-q", type=Path, help="recognizers/dollar_q.js of github.com/nmagrofuoco/Gester")
    args = parser.parse_args()
    corpus.save_all(args.work, args.data)
    if args.sizes:
        report.print_table(_search(args.work, sorted(args.sizes)))
    if not args.no_recognition:
        report.print_table(_recognition(args.work, args.dollar_q))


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
        columns[f"{size:,} sketches"] = report.echoed(rows) | {
            "bulk insert: peak memory, MB": f"{built['megabytes']:.0f}",
            "… bytes a sketch on disk": f"{built['bytes']:,.0f}",
        }
        smaller = path
    return columns


def _recognition(work: Path, dollar_q: Path | None) -> dict[str, dict[str, object]]:
    tests = corpus.load(work / corpus.TESTS)
    files.grow(few := work / "labelled-few.db", None, work / corpus.LABELLED, corpus.FEW_LABELLED)
    files.grow(many := work / "labelled-many.db", few, work / corpus.LABELLED, corpus.MANY_LABELLED)
    return {
        "150 classes of 7 examples": report.echoed(measures.recognition(few, tests, dollar_q)),
        f"{corpus.MANY_LABELLED:,} labelled rows": report.echoed(measures.recognition(many, tests)),
    }


def _generated(count: int, seed: int) -> list[Sample]:
    return corpus.shuffled(list(collection(vocabulary(240), writers=count // 480 + 1, each=2, seed=seed)))[:count]


if __name__ == "__main__":
    main()
