"""Fitting the network that tells a small page from a single symbol."""

import numpy as np

from sketchsql.ink import Batch
from sketchsql.spotting.detection import Row
from sketchsql.spotting.proposals import GROWN
from sketchsql.synthetic.pages.canvas import fitted
from tools.train_spotting.fitting import fit
from tools.train_spotting.lessons import lesson
from tools.train_spotting.truth import traced
from tools.train_spotting.vocabularies import as_ink


def side_by_side(inks, rng):
    """Two of these, close together: mostly in a row or a column."""
    one, other = (inks[n] for n in rng.integers(len(inks), size=2))
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)]) + rng.normal(0, 0.08) + rng.choice([0, np.pi])
    place = rng.uniform(1.15, 2.5) * np.exp(1j * angle)
    return as_ink([*fitted(one, 0, 1), *fitted(other, place, rng.uniform(0.65, 1.1))])


def scattered(inks, tries, rng):
    """A few of these anywhere, at any size, with how many they are."""
    for _ in range(tries):
        places = rng.normal(0, rng.lognormal(0.7, 0.8), (rng.integers(2, 5), 2)) @ [1, 1j]
        if (abs(places - places[:, None]) + 9 * np.eye(len(places))).min() > 1.3:
            chosen = zip(rng.integers(len(inks), size=len(places)), places, strict=True)
            yield as_ink([s for n, at in chosen for s in fitted(inks[n], at, rng.uniform(0.4, 1.1))]), len(places)


def examples(sources, rng, lessons):
    """Is each drawing several things? And is it tangled: more than two that a gap parts? Larger ones always are."""
    pools = [[ink for inks in pool for ink in inks] for pool in [*sources.pools.values(), *sources.families]]
    singles = [ink for pool in pools for ink in pool]
    singles += [traced(as_ink(fitted(ink, 0, 100)), 1, 3) for ink in singles[::24]]
    made = [page for _ in range(3 * lessons) for page in lesson(sources, rng, sizes=(1, 2, 2, 2, 3)).pages]
    made = [page for page in made if len(page.symbols) > 1 or len(page.letters) > 3]
    bare = [(page.ink, len(page.symbols) == 2 and sum(map(len, page.symbols)) == len(page.ink)) for page in made]
    loose = [(ink, count == 2) for ink, count in scattered(singles, 2 * lessons, rng)]
    pairs = [side_by_side(pool, rng) for pool in pools[: len(sources.pools) + 1] for _ in range(lessons)]
    pairs += [ink for ink, is_pair in bare + loose if is_pair]
    others = [ink for ink, is_pair in bare + loose if not is_pair]
    others += [traced(page.ink) for page in made[::36] if len(page.ink) < 20]
    for inks in (singles, pairs, others):
        row = Row(Batch.of([ink for ink in inks if 1 < len(ink) <= GROWN]))
        several = np.full(len(row.gap), inks is not singles)
        tangled = several & ((row.gap <= 0) | (inks is others))
        yield row.measures(), np.column_stack([several, tangled]), 1 + several


def fit_detection(sources, rng, lessons=700):
    fit("page", examples(sources, rng, lessons), (48, 24), 150, 0.02)
