"""The spotting benchmark: precision, the recall of candidate groups, and the cost to a file of pages or of symbols.

    python -m tools.bench.spotting [PAGES.ndjson.gz] [--shuffle] [--size 2000]
    python -m tools.bench.spotting --singles SYMBOLS.ndjson.gz

Without a file the pages are synthetic. In a file each line is a page: {"writer", "drawing", "symbols"}, with the
drawing in the Quick, Draw! layout and each symbol as {"word", "strokes"}. Half of the writers give the pages, and
the symbols of the others are the queries. Times are milliseconds: median / 99th percentile.
"""

import argparse
import gzip
import json
import tempfile
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

import sketchsql
from sketchsql.ink import Batch, Ink
from sketchsql.spotting.groups import candidates
from sketchsql.store.derived.pages import PAGES
from sketchsql.store.inks import Inks
from sketchsql.synthetic import collection
from sketchsql.synthetic.pages import Page, diagram, notes
from tools.bench.timing import timed

_K = 10
_QUERIES = 20  # of each symbol, at most
_SYMBOLS = 7  # on a synthetic page
_SEED = 1  # the classifiers that group strokes were trained on the writers of seed 0
_INDEX_BYTES = "total(length(candidates) + length(strokes))"


class Task(NamedTuple):
    pages: list[Page]
    words: list[list[str]]  # of each page's symbols
    queries: dict[str, list[Ink]]


def synthetic(rng: np.random.Generator) -> Task:
    samples = list(collection(writers=22, each=1, seed=_SEED))
    asked, drawn = samples[: len(samples) // 11], samples[len(samples) // 11 :]
    hands = [[drawn[n] for n in some] for some in rng.permutation(len(drawn))[: 150 * _SYMBOLS].reshape(-1, _SYMBOLS)]
    return Task(
        [diagram([sample.ink for sample in hand], rng) for hand in hands],
        [[sample.label for sample in hand] for hand in hands],
        {word: [sample.ink for sample in asked if sample.label == word] for _, word, _ in asked},
    )


def real(path: Path, rng: np.random.Generator) -> Task:
    rows = [json.loads(line) for line in _lines(path)]
    writers = sorted({row["writer"] for row in rows})
    stored = {writers[n] for n in rng.permutation(len(writers))[: len(writers) // 2]}
    task = Task([], [], {})
    for row in rows:
        if row["writer"] in stored:
            task.pages.append(Page(Ink(row["drawing"]), [symbol["strokes"] for symbol in row["symbols"]], []))
            task.words.append([symbol["word"] for symbol in row["symbols"]])
        else:
            for symbol in row["symbols"]:
                task.queries.setdefault(symbol["word"], []).append(Ink([row["drawing"][n] for n in symbol["strokes"]]))
    for word, inks in sorted(task.queries.items()):
        task.queries[word] = [inks[n] for n in rng.permutation(len(inks))[:_QUERIES]]
    return task


def precision(task: Task) -> float:
    """The share of the best hits that are right: over half of the strokes of a hit and a true symbol are in both."""
    right = []
    with closing(sketchsql.connect(":memory:")) as db:
        _insert(db, [page.ink.to_blob() for page in task.pages])
        for word, inks in task.queries.items():
            for ink in inks:
                found = {
                    (hit.id, number)
                    for hit in db.spot(ink, _K)
                    for number, strokes in enumerate(task.pages[hit.id - 1].symbols)
                    if task.words[hit.id - 1][number] == word and _overlap(hit.strokes, strokes) > 0.5
                }
                right.append(len(found) / _K)
    return float(np.mean(right))


def recall(pages: list[Page]) -> str:
    """How many true symbols are among the groups that are kept."""
    kept, overlaps = 0, []
    for page in pages:
        groups, _ = candidates(Batch.of([page.ink]))
        sets = [some.tolist() for some in np.split(groups.strokes, groups.sizes.cumsum()[:-1])]
        overlaps += [max(_overlap(some, symbol) for some in sets) for symbol in page.symbols]
        kept += len(groups.sizes)
    exact, half = np.mean(np.equal(overlaps, 1)), np.mean(np.greater(overlaps, 0.5))
    return f"{kept / len(pages):.0f} groups a page; symbols matched exactly {exact:.3f}, by over half {half:.3f}"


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
    lines = _lines(path)
    inks = [Ink(json.loads(lines[n])["drawing"]) for n in rng.permutation(len(lines))[:size]]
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


def _lines(path: Path) -> list[str]:
    with gzip.open(path, "rt") as lines:
        return list(lines)


def _insert(db: sketchsql.Database, blobs: list[bytes]) -> None:
    with db:
        db.executemany("INSERT INTO sketches (ink) VALUES (?)", zip(blobs))


def _overlap(a: list[int], b: list[int]) -> float:
    return len(set(a) & set(b)) / len(set(a) | set(b))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path, nargs="?")
    parser.add_argument("--shuffle", action="store_true", help="also measure with each page's strokes in random order")
    parser.add_argument("--size", type=int, default=2000, help="rows in the file that is timed; 0 times nothing")
    parser.add_argument("--singles", type=Path, help="measure only what spotting costs this file of single symbols")
    args, rng = parser.parse_args(), np.random.default_rng(0)
    if args.singles:
        if args.size < 1:
            parser.error("--singles needs a --size of at least 1")
        print(singles(args.singles, args.size, rng))
        return
    task = real(args.pages, rng) if args.pages else synthetic(rng)
    queries = [ink for inks in task.queries.values() for ink in inks]
    print(f"{len(task.pages)} {'real' if args.pages else 'synthetic'} pages, {len(queries)} queries")
    print(f"as drawn: precision at {_K} {(drawn := precision(task)):.3f}; {recall(task.pages)}", flush=True)
    if args.shuffle:
        mixed = task._replace(pages=[page.shuffled(rng) for page in task.pages])
        print(f"shuffled: precision at {_K} {(shuffled := precision(mixed)):.3f}; {recall(mixed.pages)}")
        print(f"precision lost by shuffling: {drawn - shuffled:.3f}", flush=True)
    if args.size:
        print(f"{args.size:,} pages: {cost([page.ink for page in task.pages], args.size, queries)}", flush=True)
        for words in (100, 1000):
            print(f"synthetic handwriting: {cost([notes(queries[:_SYMBOLS], rng, words=words).ink], 2, queries[:20])}")


if __name__ == "__main__":
    main()
