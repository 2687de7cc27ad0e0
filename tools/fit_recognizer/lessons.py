"""Made-up files: some drawings are taught, and others are asked about."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sketchsql.arrays import Bools, Ints
from sketchsql.ink import Batch
from sketchsql.recognition.auto import Descriptions, Examples
from tools.fit_recognizer import hands
from tools.fit_recognizer.vocabularies import EACH, OTHERS, OWN, Vocabulary
from tools.train.distort import POSES, posed
from tools.train.pool import Pool
from tools.train.sources import Sources

# Examples of each class by the author and by others.
_SHOTS = (
    [(1, 0)] * 3 + [(3, 0)] * 3 + [(0, 1)] * 2 + [(0, 3)] * 2 + [(2, 0), (5, 0), (0, 2), (0, 5), (1, 1), (1, 3), (3, 5)]
)
_TAUGHT = {1: 0.4, 0.75: 0.3, 0.5: 0.25, 0.1: 0.05}  # how often each share of the classes is taught
_FILES, _ASKED = 10, 16  # for each vocabulary, and for each file
_ASKED_UNFINISHED = 64
_STRANGERS = 1000  # scribbles, and doodles

UNRELATED = "unrelated"  # the label of those


class File(NamedTuple):
    kind: str
    examples: Examples
    own: Bools
    queries: Descriptions
    answers: np.ndarray  # each query's label, which may not be taught

    def asking(self, unrelated: Descriptions, rng: np.random.Generator) -> "File":
        """The file with one more query, which has nothing to do with its vocabulary."""
        queries = Descriptions.joined([self.queries, unrelated.take(rng.integers(len(unrelated.vectors), size=1))])
        return self._replace(queries=queries, answers=np.append(self.answers, UNRELATED))


def strangers(sources: Sources, rng: np.random.Generator) -> tuple[Descriptions, Descriptions]:
    """Scribbles; and scribbles among doodles."""
    scribbles = Pool.of([hands.scribble(rng) for _ in range(_STRANGERS)], [UNRELATED] * _STRANGERS)
    described = Descriptions.of(Pool.joined([scribbles, _some(sources.held_out("doodles"), _STRANGERS, rng)]).batch())
    return described.take(np.arange(_STRANGERS)), described


def small_files(vocabulary: Vocabulary, unrelated: Descriptions, rng: np.random.Generator) -> Iterator[File]:
    pool = vocabulary.pool
    copies = hands.varied(pool.take(np.arange(0, len(pool), EACH)), 0.15, rng)  # of each first own drawing
    described = Descriptions.of(Pool.joined([pool, copies]).batch())
    labels = _labels(np.append(np.arange(len(pool)) // EACH, np.arange(len(copies))))
    for _ in range(_FILES):
        kind, taught, own, asked = lesson(vocabulary, _ASKED, rng)
        if rng.random() < 0.4:  # near copies, just too far apart to count once
            near = taught[taught % EACH == 0] // EACH + len(pool)
            taught, own = np.append(taught, near), np.append(own, own[taught % EACH == 0])
        examples = Examples(taught, labels[taught], described.take(taught))
        yield File(f"{vocabulary.kind}, {kind}", examples, own, described.take(asked), labels[asked]).asking(
            unrelated, rng
        )


def lesson(
    vocabulary: Vocabulary, asks: int, rng: np.random.Generator, all_taught: bool = False
) -> tuple[str, Ints, Bools, Ints]:
    """Who teaches, the drawings that are taught, which of those are marked as the author's, and those asked about."""
    classes, art = len(vocabulary.pool) // EACH, vocabulary.kind == "symbols"
    own, others = _SHOTS[rng.integers(len(_SHOTS))]
    share = 1 if all_taught else rng.choice(list(_TAUGHT), p=list(_TAUGHT.values()))
    known = rng.permutation(classes)[: int(np.ceil(classes * share))]
    palette, uneven = art and (own, others) == (0, 1) and rng.random() < 0.5, own and rng.random() < 0.15
    unnamed = own and rng.random() < 0.25  # nobody gave their name, or several share one
    visitor = not own or (unnamed and rng.random() < 0.5)  # who asks is not who drew the own drawings
    # Mess is rarer in what people teach than in what they ask.
    order = (rng.random(len(vocabulary.pool)) + 0.7 * vocabulary.messy).reshape(classes, EACH)
    taught, spare = [], []
    for number in range(classes):
        mine = number * EACH + order[number, :OWN].argsort()
        theirs = number * EACH + OWN + order[number, OWN : OWN + OTHERS - art].argsort()
        count = rng.integers(not others, own + 1) if uneven else own
        if number in known:
            taught += [*mine[:count], *([number * EACH + EACH - 1] if palette else theirs[:others])]
        spare += [*theirs[others:], *mine[: 2 * (not own)]] if visitor else [*mine[count:]]
    taught = np.array(taught)
    asked = rng.choice(spare or taught, asks)
    asked[0] = rng.choice(taught) if rng.random() < 0.2 else asked[0]
    marked = np.full(len(taught), rng.random() < 0.15) if unnamed else taught % EACH < OWN
    return "art" if palette else "unnamed" if unnamed else f"{own} own, {others} others", taught, marked, asked


class _Described(NamedTuple):
    labels: np.ndarray
    descriptions: Descriptions

    @classmethod
    def of(cls, pool: Pool, suffix: str = "") -> "_Described":
        return cls(np.char.add(pool.names, suffix).astype(object), Descriptions.of(pool.batch()))

    @classmethod
    def joined(cls, parts: list["_Described"]) -> "_Described":
        return cls(np.concatenate([p.labels for p in parts]), Descriptions.joined(p.descriptions for p in parts))

    def file(self, kind: str, taught: Ints, asking: "_Described", asked: Ints) -> File:
        examples = Examples(taught, self.labels[taught], self.descriptions.take(taught))
        return File(kind, examples, np.zeros(len(taught), bool), asking.descriptions.take(asked), asking.labels[asked])


def large_files(sources: Sources, count: int, scribbles: Descriptions, rng: np.random.Generator) -> Iterator[File]:
    """`count` files of each kind: hundreds of classes by many hands, and libraries of art or of pictures."""
    latex = sources.held_out("latex")
    poses = [0, *rng.choice(np.arange(1, POSES), 2, False)]  # a flip or a quarter turn makes new classes, and twins
    crowd = _Described.joined([_Described.of(posed(latex, np.full(len(latex), n)), f" {n}" * bool(n)) for n in poses])
    numbers = np.unique(crowd.labels, return_inverse=True)[1]
    for _ in range(count):
        order = rng.permutation(len(numbers))
        asked, rest = order[: 3 * _ASKED], order[3 * _ASKED :]
        rest = rest[np.argsort(numbers[rest], kind="stable")]
        place = np.arange(len(rest)) - np.searchsorted(numbers[rest], numbers[rest])
        known = rng.random(numbers.max() + 1) < rng.choice([0.3, 0.8, 1, 1])
        yield crowd.file(
            "many classes", rest[(place < rng.choice([1, 1, 3, 10, 40])) & known[numbers[rest]]], crowd, asked
        ).asking(scribbles, rng)

    doodles = sources.held_out("doodles")
    doodles = doodles.where(np.isin(doodles.names, sources.whole("doodles,icons").names))
    icons = [
        sources.whole("doodles,icons"),
        *(_some(sources.whole(name), 1500, rng) for name in ("icons", "icons,filled")),
    ]
    libraries = {
        "typeset symbols": (sources.whole("latex,typeset"), latex),
        "icons": (Pool.joined(icons), doodles),
        "filled icons": (sources.whole("icons,filled"), sources.held_out("icons,redrawn")),
        "pictures": (sources.held_out("latex,pictured"), latex),
    }
    for kind, (library, drawn) in libraries.items():
        drawn = _some(drawn.where(np.isin(drawn.names, library.names)), 1500, rng)
        drawn = hands.changed(drawn, rng.random(len(drawn)) < 0.1, hands.messed, rng)
        taught, asking = _Described.of(library), _Described.of(drawn)
        for _ in range(count // 2):
            asked = rng.choice(len(drawn), _ASKED)
            wanted = np.isin(library.names, drawn.names[asked[rng.random(_ASKED) < 0.85]])
            chosen = wanted | (rng.random(len(library)) < rng.choice([0.01, 0.1, 1, 1]))
            yield taught.file(kind, np.flatnonzero(chosen), asking, asked).asking(scribbles, rng)


def _some(pool: Pool, count: int, rng: np.random.Generator) -> Pool:
    return pool.take(rng.permutation(len(pool))[:count])


def unfinished_file(vocabulary: Vocabulary, rng: np.random.Generator) -> tuple[list[Batch], File]:
    """A file whose queries are first parts, and its examples' ink. One file asks much, since stages cost most."""
    kind, taught, own, asked = lesson(vocabulary, _ASKED_UNFINISHED, rng, all_taught=True)
    drawn = vocabulary.pool.take(taught).batch()
    begun = hands.changed(vocabulary.pool.take(asked), np.ones(len(asked), bool), hands.begun, rng).batch()
    examples = Examples(np.arange(len(taught)), _labels(taught // EACH), Descriptions.of(drawn))
    file = File(f"{vocabulary.kind}, {kind}", examples, own, Descriptions.of(begun), _labels(asked // EACH))
    return list(drawn.slices(range(len(taught)), 1)), file


def _labels(classes: Ints) -> np.ndarray:
    return classes.astype(str).astype(object)
