"""The paper's table 1: how often the right label is among the first few, after a writer's first few examples."""

import gzip
import json
import warnings
from collections import defaultdict

import numpy as np

import sketchsql
from sketchsql.ink import Batch, Ink
from sketchsql.recognition.answer import METHODS
from sketchsql.recognition.habit import joined
from sketchsql.recognition.habit.turning import PIECES, equal_pieces, turning_function
from sketchsql.synthetic import Writer, vocabulary

EXAMPLES = TOPS = (1, 3, 5, 7)
HABITS = [method for method in reversed(METHODS) if method != "auto"]
SAMPLES = 10  # of each class by each writer, as in the paper; those after the seventh are the tests
CANDIDATES = "SELECT label FROM sketch_candidates(?, 'writer', 7, ?) WHERE score > 0 ORDER BY rank"


def real(path, writers, rng):
    """For each of some writers, their drawings of each class in random order."""
    drawings = defaultdict(lambda: defaultdict(list))
    with gzip.open(path, "rt") as lines:
        for row in map(json.loads, lines):
            drawings[row["writer"]][row["word"]].append(row["drawing"])
    able = [name for name in sorted(drawings) if min(map(len, drawings[name].values())) > max(EXAMPLES)]
    for name in rng.permutation(able)[:writers]:
        yield {
            label: [Ink(group[i]) for i in rng.permutation(len(group))[:SAMPLES]]
            for label, group in drawings[name].items()
        }


def generated(writers, rng):
    """The same for simulated writers and 150 symbols."""
    symbols = vocabulary(150)
    for writer in map(Writer, range(writers)):
        yield {name: [writer.draw(figure, rng, name) for _ in range(SAMPLES)] for name, figure in symbols.items()}


def joined_svm(taught, tests):
    """Whether the paper's first try names each test: one SVM on the turning function of the strokes joined up."""
    from sklearn.svm import SVC

    def headings(pairs):
        theta = turning_function(equal_pieces(joined(Batch.of([ink for ink, _ in pairs]))))
        return np.hstack([np.cos(theta), np.sin(theta)])

    with warnings.catch_warnings(action="ignore"):  # with one example of each, it doubts that labels are classes
        svm = SVC(C=10, gamma=1 / PIECES).fit(headings(taught), [label for _, label in taught])
    return list(svm.predict(headings(tests)) == [label for _, label in tests])


def measure(hands):
    """For each number of examples and each method, the rank of the right label in every test."""
    ranks = defaultdict(list)
    for hand in hands:
        db, taught = sketchsql.connect(":memory:"), []
        tests = [(ink, label) for label, inks in hand.items() for ink in inks[max(EXAMPLES) :]]
        for before, examples in zip((0, *EXAMPLES), EXAMPLES, strict=False):
            new = [(ink, label) for label, inks in hand.items() for ink in inks[before:examples]]
            taught += new
            with db:
                db.executemany("INSERT INTO sketches(ink, label, author) VALUES (?, ?, 'writer')", new)
            for method in HABITS:
                for ink, label in tests:
                    found = [row[0] for row in db.execute(CANDIDATES, (ink, method))]
                    ranks[examples, method].append(found.index(label) + 1 if label in found else np.inf)
            ranks[examples, "joined"] += joined_svm(taught, tests)
        db.close()
    return ranks


def run(files, writers):
    rng = np.random.default_rng(0)
    hands = (hand for path in files for hand in real(path, writers, rng)) if files else generated(writers, rng)
    ranks = measure(hands)
    if not ranks:
        raise SystemExit(f"no writer drew each class more than {max(EXAMPLES)} times")
    print(
        f"{len(ranks[1, 'habit']):,} {'real' if files else 'synthetic'} tests; per cent right, {' / '.join(HABITS)}\n"
    )
    print("| examples |", " | ".join(f"top {top}" for top in TOPS), "| joined SVM, top 1 |\n" + "|---" * 6 + "|")
    for examples in EXAMPLES:
        cells = [
            " / ".join(f"{100 * np.mean(np.array(ranks[examples, method]) <= top):.1f}" for method in HABITS)
            for top in TOPS
        ]
        print(f"| {examples} |", " | ".join(cells), f"| {100 * np.mean(ranks[examples, 'joined']):.1f} |")
