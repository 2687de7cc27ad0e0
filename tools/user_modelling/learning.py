"""The paper's figure 8: four ways to keep an SVM up to date while labelled strokes arrive in increments.

Each learner is a generator. Given the increments, it yields after each one how to predict, and how many labels it
has needed so far.
"""

import time

import numpy as np
from sklearn.svm import SVC

from sketchsql.recognition.habit import MARGIN, StrokeSVM, features_of
from sketchsql.recognition.habit.svm import COST, GAMMA
from tools.user_modelling.strokes import strokes

TRAINING, TESTING = 53_200, 23_252  # the paper's numbers of strokes
INCREMENTS = 20
PATIENCE = 3  # increments for which α-ISVM remembers a stroke that is not a support vector
PASSES = 3  # of α-ISVM over what it remembers, for each increment


def fit(x, y):
    return SVC(C=COST, gamma=GAMMA, cache_size=500).fit(x, y)


def retraining(x, y, increments):
    """Train on every stroke so far."""
    for new in increments:
        seen = new[-1] + 1
        yield fit(x[:seen], y[:seen]).predict, seen


def syed(x, y, increments):
    """Train on the support vectors and the whole increment."""
    working = np.zeros(0, int)
    for new in increments:
        working = np.concatenate([working, new])
        svm = fit(x[working], y[working])
        working = working[svm.support_]
        yield svm.predict, new[-1] + 1


def alpha_isvm(x, y, increments):
    """Train on the support vectors and the misclassified strokes, new or remembered; forget those long unused."""
    svm = fit(x[increments[0]], y[increments[0]])
    working, used = svm.support_, np.zeros(len(x), int)  # the increment in which each stroke last mattered
    yield svm.predict, len(increments[0])
    for number, new in enumerate(increments[1:], 1):
        used[new] = used[working] = number
        doubtful = new
        for _ in range(PASSES):
            wrong = doubtful[svm.predict(x[doubtful]) != y[doubtful]]
            if not len(wrong):
                break
            working = np.concatenate([working, wrong])
            svm = fit(x[working], y[working])
            working = working[svm.support_]
            doubtful = np.setdiff1d(np.flatnonzero(used[: new[-1] + 1] > number - PATIENCE), working)
        yield svm.predict, new[-1] + 1


def active(x, y, increments):
    """The paper's method, as the package has it: ask about the strokes inside the margin, and learn from those."""
    svm, labels = StrokeSVM.train(x[increments[0]], y[increments[0]]), len(increments[0])
    for number, new in enumerate(increments):
        if number:
            asked = new[svm.classify(x[new])[1] < MARGIN]
            svm, labels = svm.learn(x[asked], y[asked]), labels + len(asked)
        yield (lambda features, svm=svm: svm.classify(features)[0]), labels


LEARNERS = {"full retraining": retraining, "Syed": syed, "α-ISVM": alpha_isvm, "active incremental": active}


def run(share, sloppiness):
    """Print each learner's CPU time over all increments, with its choice of strokes, and its last accuracy."""
    batch, y = strokes(round(TRAINING * share), 10, (0, sloppiness))
    tests, truth = strokes(round(TESTING * share), 11, (0, sloppiness))
    x, test_x = features_of(batch), features_of(tests)
    increments = np.array_split(np.arange(len(y)), INCREMENTS)
    print(f"Synthetic strokes: {len(y):,} in {INCREMENTS} increments, and {len(truth):,} to test\n")
    print(
        "| method | CPU seconds | share of full retraining's time | labels needed | accuracy |\n|---|---|---|---|---|"
    )
    times = []
    for name, learner in LEARNERS.items():
        start = time.process_time()
        *_, (predict, labels) = learner(x, y, increments)
        times.append(time.process_time() - start)
        accuracy = np.mean(predict(test_x) == truth)
        print(f"| {name} | {times[-1]:.2f} | 1/{times[0] / times[-1]:.1f} | {labels:,} | {accuracy:.2%} |", flush=True)
