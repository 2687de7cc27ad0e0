"""What spotting costs a file of pages, or one of single symbols.

    python -m tools.bench.spotting [PAGES.ndjson.gz] [--size 2000]
    python -m tools.bench.spotting --singles SYMBOLS.ndjson.gz

PAGES is as for tools.page_accuracy; without it the pages are synthetic.
Times are milliseconds: median / 99th percentile.
"""

import argparse
import tempfile
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import sketchsql
from sketchsql.ink import Ink
from sketchsql.store.derived.pages import PAGES
from sketchsql.store.inks import Inks
from sketchsql.synthetic.pages import notes
from tools.bench.timing import timed
from tools.page_sets import QUERIES, SYMBOLS, real, rows_of, synthetic

_INDEX_BYTES = "total(length(candidates) + length(strokes))"


def cost(inks: list[Ink], size: int, queries: list[Ink]) -> str:
    """Of a file of `size` pages, in which `inks` are repeated."""
    blobs = list(islice(cycle([ink.to_blob() for ink in inks]), size))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pages.db")
        with closing(sketchsql.connect(path)) as db:
            seconds = timed(lambda rows: _insert(db, rows), [blobs]).median / 1000
            index = db.execute(f"SELECT {_INDEX_BYTES} FROM sketch_pages").get
        with closing(sketchsql.connect(path, readonly=True)) as db:
            first, later = timed(db.spot, queries[:1]), timed(db.spot, queries[1:])
        kilobytes = np.array([path.stat().st_size, sum(map(len, blobs)), index]) / size / 1000
    return (
        f"{np.mean([len(ink) for ink in inks]):,.0f} strokes a page; import {seconds / size * 1000:,.1f} ms a page; "
        "file {:,.1f} kB a page (ink {:,.1f}, spotting {:,.1f}); ".format(*kilobytes)
        + f"first query {first.median:.3g} ms, then {later}"
    )


def singles(path: Path, size: int, rng: np.random.Generator) -> str:
    """What spotting costs a file of `size` single symbols, taken at random from one in the Quick, Draw! layout."""
    rows = rows_of(path)
    inks = [Ink(rows[n]["drawing"]) for n in rng.permutation(len(rows))[:size]]
    with closing(sketchsql.connect(":memory:")) as db:
        whole = timed(lambda rows: _insert(db, rows), [[ink.to_blob() for ink in inks]]).median
        file = db.pragma("page_count") * db.pragma("page_size")
        pages, index = db.execute(f"SELECT count(*), {_INDEX_BYTES} FROM sketch_pages").get
        part = timed(PAGES.compute, [Inks(list(range(len(inks))), inks)]).median
    return (
        f"{len(inks):,} symbols, {pages / len(inks):.2%} indexed as pages; spotting takes "
        f"{part / len(inks) * 1000:.0f} of {whole / len(inks) * 1000:,.0f} µs and "
        f"{index / len(inks):.0f} of {file / len(inks):,.0f} bytes a symbol"
    )


def _insert(db: sketchsql.Database, blobs: list[bytes]) -> None:
    with db:
        db.executemany("INSERT INTO sketches (ink) VALUES (?)", zip(blobs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path, nargs="?")
    parser.add_argument("--size", type=int, default=2000, help="rows in the file that is timed")
    parser.add_argument("--singles", type=Path, help="measure only what spotting costs this file of single symbols")
    args, rng = parser.parse_args(), np.random.default_rng(0)
    if args.singles:
        print(singles(args.singles, args.size, rng))
        return
    task = real(args.pages, rng) if args.pages else synthetic(rng)
    queries = [ink for inks in task.examples.values() for ink in inks[:QUERIES]]
    print(f"{args.size:,} pages: {cost([page.ink for page in task.pages], args.size, queries)}", flush=True)
    for words in (100, 1000):
        print(f"synthetic handwriting: {cost([notes(queries[:SYMBOLS], rng, words=words).ink], 2, queries[:20])}")


if __name__ == "__main__":
    main()
