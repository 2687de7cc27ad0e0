"""Fit the networks that find symbols on a page, on pages generated from made-up symbols and public drawings.

    python -m tools.train_spotting FOLDER [--reading]

FOLDER has quickdraw.ndjson.gz, omniglot.ndjson.gz and latex.ndjson.gz, whose lines are {"word", "drawing"}.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from sketchsql import perceptron, shape
from sketchsql.ink import Batch
from sketchsql.spotting import networks
from sketchsql.spotting.groups import Survey, group_measures
from sketchsql.spotting.layout import Layout
from sketchsql.spotting.links import ARROW, LETTER, SYMBOL, link
from sketchsql.spotting.proposals import GROWN, grown, islands, keys, varied
from sketchsql.spotting.reading import Reading
from sketchsql.spotting.vocabulary import Vocabulary
from tools.train_spotting.detection import fit_detection
from tools.train_spotting.fitting import fit, fit_links
from tools.train_spotting.lessons import ARROWS, LETTERS, UNTAUGHT, Sources, lesson
from tools.train_spotting.truth import traced, truth

TRACED = 0.18  # the share of pages that are photographed
MISNAMED = 0.5  # what a taught symbol with the wrong label counts for: it was found, at least
UNLIKELY = 0.12  # the share of wrong proposals that are trained on


def seen(page, rng):
    photographed = rng.random() < TRACED
    return truth(page, traced(page.ink, rng.uniform(0.7, 1.3), int(rng.integers(2, 4))) if photographed else None)


def whole(overlap):
    """How far a group counts as the thing that it overlaps. A thing of up to five strokes must have them all."""
    return ((overlap - 0.8) / 0.15).clip(0, 1)


def group_examples(layout, known, rng):
    """Every right proposal and some wrong ones, weighted to stand for all: is each a symbol, a letter, an arrow?"""
    links = link(layout)
    groups = grown(layout, links).joined(islands(layout, links))
    near = (known.overlaps(groups)[1] > 0.7) & (groups.sizes <= GROWN) & (rng.random(len(groups.sizes)) < 0.5)
    groups = groups.joined(varied(groups.take(near.nonzero()[0]), layout, links))
    groups = groups.take(np.unique(groups.sums(keys(len(known.owner))), return_index=True)[1])
    thing, overlap = known.overlaps(groups)
    share = np.where(overlap > 0.8, 1, np.where((overlap > 0.45) & (known.roles[thing] == SYMBOL), 0.4, UNLIKELY))
    kept = (rng.random(len(share)) < share).nonzero()[0]
    targets = whole(overlap)[:, None] * (known.roles[thing][:, None] == [SYMBOL, LETTER, ARROW])
    return group_measures(layout, links, groups.take(kept)), targets[kept], 1 / share[kept]


def fit_grouping(sources, rng, lessons=700, epochs=7):
    truths = [seen(page, rng) for _ in range(lessons) for page in lesson(sources, rng).pages]
    layouts = [Layout(known.pieces) for known in truths]
    fit_links(layouts, truths, epochs)
    fit("group", (group_examples(*page, rng) for page in zip(layouts[::2], truths[::2], strict=True)), (64, 32), 5)


def vocabulary_of(inks, labels):
    numbers = np.unique(labels, return_inverse=True)[1]
    return Vocabulary(shape.embed(Batch.of(inks)), numbers, lambda some: Batch.of([inks[n] for n in some]))


def readings(sources, rng, lessons):
    """Each page's `Reading`, and for each group whether it is a taught symbol exactly, and by over half."""
    for _ in range(lessons):
        taught = lesson(sources, rng)
        vocabulary, names = vocabulary_of(taught.examples, taught.labels), np.unique(taught.labels)
        for page, classes in zip(taught.pages, taught.classes, strict=True):
            known = seen(page, rng)
            if not len((survey := Survey(known.pieces)).likeliest(0).odds):
                continue
            reading = Reading(survey, vocabulary)
            right = np.select([known.roles == LETTER, known.roles == ARROW], [LETTERS, ARROWS], UNTAUGHT)
            right[: len(classes)] = classes
            thing, overlap = known.overlaps(reading.groups)
            given, right = np.minimum(names[reading.labels], LETTERS), right[thing]
            worth = np.where(given == right, 1, MISNAMED * (right < UNTAUGHT) * np.isin(right, names))
            yield reading, np.column_stack([whole(overlap), overlap > 0.5]) * worth[:, None], np.ones(len(worth))


def fit_reading(sources, rng, lessons=220):
    made = list(readings(sources, rng, lessons))
    # Generated pages are easier to group than real ones. Noise on what the layout says makes the vocabulary count more.
    first = made[0][0]
    noise = np.where(np.arange(first.measures.shape[1]) < first.first_of_layout, 0.05, 0.7)
    alone = ((reading.measures, targets[:, :1], weights) for reading, targets, weights in made)
    fit("match", alone, (48, 24), 10, noise)
    noise = np.append(noise, np.full(first.in_context().shape[1] - len(noise), 0.1))
    fit("choice", ((reading.in_context(), *rest) for reading, *rest in made), (64, 32), 14, noise)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reading", action="store_true", help="fit only what depends on the shape embedding")
    args = parser.parse_args()
    torch.set_num_threads(1)
    if not args.reading:
        networks.shipped().clear()
    sources = Sources(args.folder, np.random.default_rng(0))
    for seed, stage in list(enumerate([fit_detection, fit_grouping, fit_reading], 1))[2 * args.reading :]:
        torch.manual_seed(seed)
        stage(sources, np.random.default_rng(seed))
    perceptron.save(networks.WEIGHTS, networks.shipped())


if __name__ == "__main__":
    main()
