"""Time the shape embedding alone, from points to vector: python -m tools.bench.embedding"""

import numpy as np

from sketchsql import Ink, shape
from sketchsql.ink import Batch
from sketchsql.limits import MAX_POINTS
from sketchsql.synthetic import collection
from tools.bench.timing import timed


def main() -> None:
    inks = [sample.ink for sample in collection()]
    alone, together = [Batch.of([ink]) for ink in inks], Batch.of(inks)
    page = Batch.of([Ink(list(np.random.default_rng(0).random((2000, 2, MAX_POINTS // 2000)).cumsum(axis=2)))])
    print("| work | milliseconds |\n|---|---|")
    print(f"| the first drawing, with loading | {timed(shape.embed, alone[:1]).median:.3g} |")
    print(f"| one drawing, median / 99th percentile | {timed(shape.embed, alone[1:])} |")
    print(f"| each of {len(inks):,} in one call | {timed(shape.embed, [together] * 3).median / len(inks):.3g} |")
    print(f"| a page of {MAX_POINTS:,} points | {timed(shape.embed, [page] * 3).median:.3g} |")


if __name__ == "__main__":
    main()
