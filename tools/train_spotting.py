"""Train the classifiers that group a page's strokes, on pages generated from synthetic symbols and public drawings.

Run from the repository's root: python -m tools.train_spotting QUICKDRAW.ndjson.gz OMNIGLOT.ndjson.gz
Each line of those files has its strokes under "drawing". Omniglot's characters also serve as handwriting.
"""

import argparse
import gzip
import json
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from sketchsql import perceptron
from sketchsql.arrays import offsets
from sketchsql.ink import Batch, Ink
from sketchsql.spotting import detection, groups, networks
from sketchsql.spotting.layout import Layout
from sketchsql.synthetic import clean, collection, vocabulary
from sketchsql.synthetic.pages import diagram, notes

PAGES = 2400
SHUFFLED = 0.4  # the share of pages whose order says nothing, as in a file from a drawing program


def read(path):
    with gzip.open(path, "rt") as lines:
        return [Ink(json.loads(line)["drawing"]) for line in lines]


def pages(pools, letters, count, rng, sizes=(2, 3, 5, 7, 9, 12), sparse=0.18):
    for _ in range(count):
        pool = pools[rng.integers(len(pools))]
        symbols = [pool[n] for n in rng.integers(len(pool), size=rng.choice(sizes))]
        writing, kind = letters if rng.random() < 0.5 else (), rng.random()
        if kind < 0.08:
            page = notes(symbols, rng, writing, words=int(rng.integers(1, 12)))
        else:
            page = diagram(symbols, rng, writing, wired=kind > sparse)
        yield page.shuffled(rng) if rng.random() < SHUFFLED else page


def owners(page):
    """The number of each stroke's symbol, or -1."""
    found = np.full(len(page.ink), -1)
    for number, strokes in enumerate(page.symbols + page.others):
        found[strokes] = number
    return found


def wire_examples(layout, owner):
    return layout.stroke_measures(), owner < 0


def pair_examples(layout, owner):
    same = (owner[layout.large] == owner[layout.small]) & (owner[layout.large] >= 0)
    return layout.pair_measures(groups.wires(layout), slice(None)), same


def group_examples(layout, owner):
    links = groups.link(layout)
    for found in groups.propose(links):
        starts = offsets(found.sizes)[:-1]
        low, high = (pick.reduceat(owner[found.strokes], starts) for pick in (np.minimum, np.maximum))
        whole = (low == high) & (low >= 0) & (np.bincount(owner + 1)[low + 1] == found.sizes)
        yield groups.group_measures(layout, links, found), whole


def page_examples(pools, letters, rng):
    """Single symbols, and drawings of two or three: larger ones are known by their number of strokes."""
    for pool in pools:
        singles = [pool[n] for n in rng.permutation(len(pool))[: 2 * PAGES]]
        several = [page.ink for page in pages([pool], letters, PAGES // 3, rng, sizes=(2, 2, 3), sparse=0.5)]
        for inks in (singles, several):
            inks, truth = [ink for ink in inks if 1 < len(ink) <= groups.LARGEST], inks is several
            yield detection.page_measures(Batch.of(inks)), np.full(len(inks), truth)


def fit(name, examples, hidden, epochs, negatives=1.0):
    """Train on every positive example and that share of the others, and put the result where the package reads it."""
    rng, measures, labels = np.random.default_rng(0), [], []
    for rows, truth in examples:
        kept = truth | (rng.random(len(truth)) < negatives)
        measures.append(rows[kept].astype(np.float32))
        labels.append(truth[kept])
    measures, labels = np.concatenate(measures), np.concatenate(labels)
    mean, spread = measures.mean(axis=0), measures.std(axis=0)
    model = MLPClassifier(hidden, alpha=0.01, batch_size=512, learning_rate_init=0.004, max_iter=epochs, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit((measures - mean) / spread, labels)
    layers = [np.vstack(layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    layers[-1][-1] += np.log(negatives)  # the odds as they are among all examples
    networks.shipped()[name] = layers
    print(f"{name}: {len(labels):,} examples, {labels.mean():.0%} positive, log loss {model.loss_:.3f}", flush=True)


def train(pools, letters):
    rng = np.random.default_rng(0)
    made = [(Layout(Batch.of([page.ink])), owners(page)) for page in pages(pools, letters, PAGES, rng)]
    fit("wire", (wire_examples(*page) for page in made), (32, 16), 12)
    fit("pair", (pair_examples(*page) for page in made), (64, 32), 8, negatives=0.5)
    fit("group", (block for page in made for block in group_examples(*page)), (32, 16), 12, negatives=0.15)
    fit("page", page_examples(pools, letters, rng), (24,), 200)
    perceptron.save(networks.WEIGHTS, networks.shipped())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("doodles", type=Path)
    parser.add_argument("letters", type=Path)
    args = parser.parse_args()
    letters, doodles = read(args.letters), read(args.doodles)
    symbols = vocabulary(110)
    synthetic = [sample.ink for sample in collection(symbols, writers=20, each=1)] + 3 * [*map(clean, symbols.values())]
    train([synthetic, doodles, [ink for ink in doodles if len(ink) <= 4], letters], letters)


if __name__ == "__main__":
    main()
