"""Reading a page: of its likely groups of strokes, the best set that are taught symbols and share no stroke."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Floats, Ints, offsets, owners
from sketchsql.perceptron import chance
from sketchsql.spotting import networks
from sketchsql.spotting.groups import Candidates, Survey, group_measures, sides
from sketchsql.spotting.links import NO_LINK, SYMBOL
from sketchsql.spotting.packing import best_apart
from sketchsql.spotting.proposals import Groups
from sketchsql.spotting.vocabulary import Matches, Vocabulary

# The work for each stroke of a page. Embedding a group costs ten times as much as screening it.
_UPRIGHT = 0.4  # the likeliest groups, which are embedded as they stand
_TURNED = 0.04  # those of them that are embedded at every quarter turn
_SCREENED = 3  # groups whose silhouettes are compared, at each turn, with the examples that those matched
_PASSED = 0.5  # the best of these, which are embedded too
_SCREENING = 128  # examples that screen, at most
_SILHOUETTE_ODDS = 20  # what a unit of distance between silhouettes takes from a group's log chance
_TURN_COST = 0.15  # beside a match's cost; none if all the page's symbols are turned that way
_RIVALS = 5  # of the recognizer's labels that are looked at
_OVERRULING = 2  # times as likely, for its label to be given: on a page, the pen's order may mislead it
_ACCEPTED = 0.45  # the chance from which a symbol is given: F1 is greatest at about half of its own value


class Found(NamedTuple):
    groups: Groups
    chances: Floats  # (groups,): that each is the symbol with its label
    turns: np.ndarray  # (groups,) complex: what each is multiplied by, to stand as it was taught
    labels: Ints


def read(survey: Survey, vocabulary: Vocabulary) -> Found:
    """The symbols on a page, the surest first."""
    if not len(survey.likeliest(_UPRIGHT).odds):
        return Found(Groups.of([]), np.empty(0), np.empty(0, complex), np.empty(0, np.intp))
    reading = Reading(survey, vocabulary)
    exact, found = chance(networks.run("choice", reading.in_context())).T
    chosen = best_apart(reading.groups, np.where(found > _ACCEPTED, found - _ACCEPTED + exact, 0))
    chosen = chosen[np.argsort(-found[chosen], kind="stable")]
    return Found(reading.groups.take(chosen), found[chosen], reading.turns[chosen], reading.labels[chosen])


def name(matched: str, scores: Iterator[tuple[str, float]], personal: bool) -> str:
    """A symbol's label, from the one that its shape `matched` and the recognizer's `scores`, best first.

    If those are `personal`, they decide: only they know which examples are the author's own.
    """
    likeliest = dict(islice(scores, _RIVALS))
    best = next(iter(likeliest), matched)
    return best if personal or likeliest.get(best, 0) > _OVERRULING * likeliest.get(matched, 0) else matched


def _trials(survey: Survey, vocabulary: Vocabulary) -> tuple[Candidates, Ints, Matches]:
    """The groups worth a close look; the row of each at each quarter turn, (groups, 4), or −1; and those rows."""
    page, first = survey.pieces.batch, survey.likeliest(_UPRIGHT)
    pool, strokes = first.joined(survey.likeliest(_SCREENED, after=_UPRIGHT)), len(page.lengths)
    rows, matches = np.full((len(pool.odds), 4), -1), list[Matches]()

    def match(which: Ints, quarters: Ints) -> None:
        rows[which, quarters] = rows.max() + 1 + np.arange(len(which))
        matches.extend(map(vocabulary.match, pool.groups.take(which).in_blocks(page, 1j**quarters)))

    wanted = np.zeros(rows.shape, bool)
    wanted[: len(first.odds), 0] = wanted[: int(_TURNED * strokes) + 2] = True
    match(*wanted.nonzero())
    examples = np.array(list(dict.fromkeys(np.concatenate([one.examples for one in matches]).tolist()))[:_SCREENING])
    far = np.vstack([vocabulary.screen(block, examples) for block in pool.groups.in_blocks(page)])
    doubt = _SILHOUETTE_ODDS * far - np.log(pool.chances)[:, None] + [0, 1, 1, 1]
    passed = np.flatnonzero(~wanted)[doubt[~wanted].argsort(kind="stable")[: int(_PASSED * strokes) + 12]]
    match(*np.divmod(passed, 4))
    tried = np.flatnonzero(rows.max(axis=1) >= 0)
    return pool.take(tried), rows[tried], Matches(*map(np.concatenate, zip(*matches, strict=True)))


class Reading:
    """A page's groups against a vocabulary, each at its best quarter turn.

    `measures`, (groups, measures), are those of the match, and then, from `first_of_layout`, those of the layout.
    """

    def __init__(self, survey: Survey, vocabulary: Vocabulary) -> None:
        (groups, odds), rows, matches = _trials(survey, vocabulary)
        costs = np.where(rows < 0, np.inf, matches.costs[rows])
        penalties = _turn_costs(costs, chance(odds[:, SYMBOL]))
        quarters = (costs + penalties).argmin(axis=1)
        best = rows[np.arange(len(rows)), quarters]
        self.groups, self.turns, self.labels = groups, 1j**quarters, matches.labels[best]
        self._costs, self._sizes = matches.costs[best], np.log(sides(survey.layout, groups).max(axis=1))
        # Whether letters or arrows were taught shows in how well the page's own match.
        marks = chance(odds[:, 1:]) ** 2
        taught = np.log((self._costs @ marks + 0.5) / (marks.sum(axis=0) + 1))
        of_match = np.column_stack([matches.measures[best], penalties[quarters], np.tile(taught, (len(best), 1))])
        self.first_of_layout = of_match.shape[1]
        self.measures = np.hstack([of_match, odds.clip(NO_LINK), group_measures(survey.layout, survey.links, groups)])

    def in_context(self) -> Floats:
        """`measures`, and how each group stands against its rivals for the same strokes, and the other symbols."""
        from scipy.sparse import csr_array

        odds = networks.run("match", self.measures)[:, 0].clip(NO_LINK, -NO_LINK)
        (strokes, counts), costs, sizes, labels = self.groups, self._costs, self._sizes, self.labels
        members = csr_array((np.ones(len(strokes)), strokes, offsets(counts)))
        shared = members @ members.T
        own, rival = owners(np.diff(shared.indptr)), shared.indices
        holds, held = shared.data == counts[own], shared.data == counts[rival]
        columns = [odds]
        for kind in (holds & ~held, held & ~holds, ~holds & ~held):  # the best rival around it, inside it and across it
            theirs = np.where(kind, odds[rival], NO_LINK)
            first = np.lexsort((-theirs, own))[shared.indptr[:-1]]
            best = rival[first]
            changes = [costs[best] - costs, sizes[best] - sizes, labels[best] == labels, np.log(counts[best] / counts)]
            columns += [theirs[first], *kind[first] * np.array(changes)]
        crowd = np.bincount(own, np.exp(odds[rival]))
        sure = np.exp(odds) / (1 + crowd)
        for kin in (np.zeros_like(labels), labels):  # the page's other symbols, and those with its label
            rivals = sure[rival] * (kin[rival] == kin[own])
            weight, size, cost = (
                np.bincount(kin, sure * values)[kin] - np.bincount(own, rivals * values[rival])
                for values in (np.ones(len(odds)), sizes, costs)
            )
            weight = weight.clip(0)
            columns += [np.log1p(weight.clip(0, 8)), *(weight * [sizes, costs] - [size, cost]) / (weight + 0.3)]
        return np.column_stack([self.measures, *columns, odds - np.log1p(crowd)])


def _turn_costs(costs: Floats, chances: Floats) -> Floats:
    """(4,): what each quarter turn costs on this page. Its likely symbols vote by their `costs`, (groups, 4)."""
    fits = np.exp(-10 * costs)
    votes = chances @ (fits / (fits.sum(axis=1, keepdims=True) + 0.01)) + [0.5, 0, 0, 0]
    return np.asarray(_TURN_COST * (1 - votes / votes.max()) * [0.3, 1, 1, 1])
