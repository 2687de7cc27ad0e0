"""Time recognition among 150 generated classes of 7 examples: python -m tools.bench.recognition"""

import json
from contextlib import closing

import sketchsql
from sketchsql.synthetic import collection, vocabulary
from tools.accuracy.changes import begun
from tools.bench.timing import timed

CLASSES, EXAMPLES = 150, 7


def main() -> None:
    samples = list(collection(vocabulary(CLASSES), writers=EXAMPLES + 2, each=1))
    taught, author = samples[: CLASSES * EXAMPLES], samples[0].author
    whole = [sample.ink.to_blob() for sample in samples[len(taught) :]]
    parts = [begun(sample.ink, 0.6).to_blob() for sample in samples[len(taught) :]]
    within = json.dumps(list(range(1, len(taught) // 2)))
    with closing(sketchsql.connect(":memory:")) as db:
        with db:
            db.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", taught)

        def row(work: str, sql: str, inks: list[bytes], *more: object) -> None:
            print(f"| {work} | {timed(lambda ink: db.execute(sql, (ink, author, *more)).get, inks)} |")

        recognize, complete = "SELECT recognize(?, ?)", "SELECT label FROM sketch_complete(?, ?, 3)"
        print("| work | milliseconds, median / 99th percentile |\n|---|---|")
        row("`recognize`, the first call", recognize, whole[:1])
        row("`recognize`", recognize, whole[1:])
        row("… within half of the rows", "SELECT recognize(?, ?, NULL, ?)", whole[1:], within)
        row("`sketch_complete`, the first call", complete, parts[:1])
        row("… while stages are still being embedded", complete, parts[1:])
        row("… once they all are", complete, parts[1:])


if __name__ == "__main__":
    main()
