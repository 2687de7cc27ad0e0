"""The time to read a page into symbols: python -m tools.bench.reading

The pages are generated, and 55 labels are taught by three drawings each. Times are milliseconds: median / slowest.
"""

from contextlib import closing

import numpy as np

import sketchsql
from sketchsql import Ink
from sketchsql.synthetic.pages import notes
from tools.bench.timing import timed
from tools.page_sets import synthetic


def tiled(inks, strokes):
    """A page of exactly that many strokes, from these pages one below another."""
    page, top = [], 0.0
    for ink in inks:
        page += [[x, y + top] for x, y, *_ in ink.split()]
        top += ink.box[3]
    return Ink(page[:strokes]).to_blob()


def main():
    rng = np.random.default_rng(0)
    task = synthetic(rng, pages=60)
    symbols = [inks[0] for inks in task.examples.values()]
    kinds = {"diagrams": [page.ink for page in task.pages], "notes": [notes(symbols[n::8], rng).ink for n in range(60)]}
    with closing(sketchsql.connect(":memory:")) as db:
        with db.batch():
            for word, inks in task.examples.items():
                for ink in inks:
                    db.add(ink, word)
        print(f"the first page: {timed(db.symbols, [tiled(kinds['diagrams'][-5:], 100)]).median:.3g}")
        for kind, inks in kinds.items():
            for strokes, count in ((100, 20), (1000, 5)):
                pages = [tiled(inks[start : start + 40], strokes) for start in range(count)]
                print(f"{kind} of {strokes:,} strokes: {timed(db.symbols, pages)}", flush=True)


if __name__ == "__main__":
    main()
