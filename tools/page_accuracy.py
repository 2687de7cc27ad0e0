"""How well pages are read, and symbols spotted in them: as drawn, with the strokes shuffled, and photographed.

    python -m tools.page_accuracy [PAGES.ndjson.gz | --shapes SHAPES.ndjson.gz]

In PAGES each line is {"writer", "drawing", "symbols"}, with the drawing in the Quick, Draw! layout and each symbol as
{"word", "strokes"}. Half of the writers give the pages; the symbols of the others teach, and are the queries.
SHAPES has {"word", "drawing"} lines of rectangles, squares, diamonds, ovals and circles, to make flowcharts of.
With neither, the pages are diagrams of synthetic symbols.
"""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np

import sketchsql
from tools.page_sets import QUERIES, flowcharts, part, photographed, real, synthetic

TAUGHT = 10  # examples of each label
HITS = 10  # for each query


def same_strokes(found, page, strokes):
    return 2 * len({*found.strokes} & {*strokes}) > len({*found.strokes} | {*strokes})


def same_box(found, page, strokes):
    boxes = np.array([found.box, part(page.ink, strokes).box])
    shared = (boxes[:, 2:].min(axis=0) - boxes[:, :2].max(axis=0)).clip(0).prod()
    return shared > 0.6 * ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1).sum() - shared)


def measure(task, inks, same):
    """The F1 of reading `inks`, which show the task's pages, and the precision of spotting in them."""

    def matched(found, word, number):
        page = task.pages[number]
        kin = [n for n, truth in enumerate(task.words[number]) if truth == word]
        return {(number, n) for n in kin if same(found, page, page.symbols[n])}

    with closing(sketchsql.connect(":memory:")) as db:
        with db.batch():
            ids = [db.add(ink) for ink in inks]
            for word, examples in task.examples.items():
                for ink in examples[:TAUGHT]:
                    db.add(ink, word)
        read = [matched(found, found.label, n) for n, ink in enumerate(inks) for found in db.symbols(ink)]
        spotted = [
            set().union(*(matched(hit, word, ids.index(hit.id)) for hit in db.spot(ink, HITS, ids, pages=True)))
            for word, examples in task.examples.items()
            for ink in examples[:QUERIES]
        ]
    f1 = 2 * len(set().union(*read)) / (len(read) + sum(map(len, task.words)))
    return f"reading F1 {f1:.3f}, spotting precision {np.mean([*map(len, spotted)]) / HITS:.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path, nargs="?")
    parser.add_argument("--shapes", type=Path)
    args, rng = parser.parse_args(), np.random.default_rng(0)
    task = real(args.pages, rng) if args.pages else flowcharts(args.shapes, rng) if args.shapes else synthetic(rng)
    print(f"{len(task.pages)} pages of {np.mean([len(page.ink) for page in task.pages]):.0f} strokes")
    for name, pages in (("as drawn", task.pages), ("shuffled", [page.shuffled(rng) for page in task.pages])):
        print(f"{name}: {measure(task._replace(pages=pages), [page.ink for page in pages], same_strokes)}", flush=True)
    pages, inks = zip(*map(photographed, task.pages), strict=True)
    print(f"photographed: {measure(task._replace(pages=pages), inks, same_box)}")


if __name__ == "__main__":
    main()
