"""What training reads: pages, each with the examples that a user might have taught before reading it."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sketchsql.ink import Ink
from sketchsql.synthetic.pages import Page, diagram, flowchart, notes
from tools.train_spotting import vocabularies
from tools.train_spotting.vocabularies import redrawn

PAGES = 6  # that share one vocabulary
SHUFFLED = 0.4  # the share of pages whose order says nothing, as in a file from a drawing program
LIBRARY = 0.2  # the share of lessons that a library teaches. In half of those, the pages hold exact copies of its items
UNTAUGHT, ABSENT, ARROWS, LETTERS = 99, 100, 200, 201  # classes that are not a vocabulary's; each letter has its own
KINDS = {"families": 0.4, "hollow": 0.28, "engineering": 0.12, "doodles": 0.12, "glyphs": 0.08}


class Lesson(NamedTuple):
    pages: list[Page]
    classes: list[list[int]]  # of each page's symbols; some are not taught
    examples: list[Ink]
    labels: list[int]  # of the examples


class Sources:
    """Drawings by class, from a folder with quickdraw, omniglot and latex files."""

    def __init__(self, folder, rng):
        self.doodles, omniglot, latex = (
            vocabularies.read(folder / f"{name}.ndjson.gz") for name in ("quickdraw", "omniglot", "latex")
        )
        latin = [ink for word, inks in omniglot.items() if word.startswith(("Latin", "Greek")) for ink in inks]
        self.scripts = [latin, latin, latin, [inks[0] for inks in (omniglot | latex).values() if len(inks[0]) < 6]]
        self.pools = {
            "engineering": vocabularies.engineering(rng),
            "doodles": list(self.doodles.values()),
            "glyphs": list((omniglot | latex).values()),
        }
        self.families = [[vocabularies.drawn(f, rng) for f in vocabularies.family(rng)] for _ in range(50)]
        self.pools["hollow"] = [vocabularies.hollow(self.doodles, rng) for _ in range(120)]

    def classes(self, kind, rng):
        """The drawings of each class of one vocabulary, in a random order but for the last."""
        if kind == "families":
            chosen = self.families[rng.integers(len(self.families))]
        else:
            pool = self.pools[kind]
            chosen = [pool[n] for n in rng.permutation(len(pool))[: rng.integers(2, 7 if kind == "hollow" else 14)]]
        return [[*(inks[n] for n in rng.permutation(len(inks) - 1)), inks[-1]] for inks in chosen]


def lesson(sources, rng, sizes=(1, 2, 3, 5, 6, 7, 8, 9, 12)):
    kind = rng.choice(list(KINDS), p=list(KINDS.values()))
    classes, shots = sources.classes(kind, rng), int(rng.choice([1, 2, 3, 5, 10, 10]))
    mess = rng.uniform(0.5, 1.7) if kind in ("families", "hollow") else rng.uniform(0, 1)
    stretch = rng.uniform(0.1, 0.3) if kind == "hollow" else 0.16  # a box is as wide as its words
    hand = teacher = partial(redrawn, rng=rng, mess=mess, stretch=stretch)
    unseen, luck = [inks[shots:] for inks in classes], rng.random()
    if luck < LIBRARY:
        classes, teacher = [inks[-1:] for inks in classes], partial(redrawn, rng=rng, mess=0)
    if luck < LIBRARY / 2:
        classes = unseen = classes + [[vocabularies.crowded(sources.doodles, rng)]] * (shots < 3)
        hand = teacher
    script = sources.scripts[rng.integers(len(sources.scripts))]
    lookalikes = [ink for inks in unseen for ink in inks[:3] if len(ink) < 4] if kind != "glyphs" else []
    letters = [script[n] for n in rng.integers(len(script), size=60)] + lookalikes[: rng.choice([0, 6])]
    made = [_page(sources, kind, unseen, letters, hand, rng.choice(sizes), rng) for _ in range(PAGES)]
    known = range(len(classes) if rng.random() < 0.7 else int(rng.integers(1, len(classes) + 1)))
    taught = [(teacher(ink), label) for label in known for ink in classes[label][:shots]]
    if rng.random() < 0.25:  # classes that are on no page
        absent = sources.classes("doodles", rng) + sources.classes("engineering", rng)
        taught += [(ink, ABSENT + label) for label, inks in enumerate(absent) for ink in inks[: min(shots, 3)]]
    extra = rng.choice(["", "letters", "arrows"], p=[0.86, 0.06, 0.08])
    if extra == "letters":
        taught += [(redrawn(ink, rng, 1), LETTERS + label) for label, ink in enumerate(letters)]
    if extra:
        page = flowchart([inks[0] for inks in classes] * 3, rng, letters)
        strokes, marks = page.ink.strokes, getattr(page, extra)[:30]
        taught += [
            (Ink([strokes[n] for n in mark]), LETTERS + n if extra == "letters" else ARROWS)
            for n, mark in enumerate(marks)
        ]
    return Lesson(*map(list, zip(*made, strict=True)), *map(list, zip(*taught, strict=True)))


def _page(sources, kind, classes, letters, hand, count, rng):
    labels = rng.integers(len(classes), size=count).tolist()
    turned = rng.choice([0, 0.4, 1], p=[0.75, 0.1, 0.15]) * (kind != "hollow")  # the share of the page's symbols
    turns = np.where(rng.random(count) < turned, 1j ** rng.choice([1, 1, 2, 3, 3]), 1)
    symbols = [
        hand(classes[n][rng.integers(len(classes[n]))], turn=turn) for n, turn in zip(labels, turns, strict=True)
    ]
    if rng.random() < 0.05:
        symbols, labels = [*symbols, vocabularies.crowded(sources.doodles, rng)], [*labels, UNTAUGHT]
    luck = rng.random()
    if luck < 0.08:
        page = notes(symbols, rng, letters, words=int(rng.integers(1, 16)))
    elif kind == "hollow" and luck < 0.9:
        page = flowchart(symbols, rng, letters)
    else:
        page = diagram(symbols, rng, letters, wired=luck > 0.17)
    return page.shuffled(rng) if rng.random() < SHUFFLED else page, labels
