"""Train the stroke classifier that ships with the package, on generated strokes, and measure its fuzzy matrix.

Run from the repository's root: python -m tools.train_strokes
"""

import numpy as np

from sketchsql.recognition.habit import CLASSES, StrokeSVM, dump_svm, features_of
from sketchsql.recognition.habit.models import SHIPPED
from tools.user_modelling.strokes import strokes

COUNT = 7000
SCRAWLS = (0, 5)  # the fuzzy matrix must show the mistakes made on bad strokes: on good ones there are almost none


def confusions(svm, batch, classes):
    """Counts, (predicted, actual)."""
    predicted, _ = svm.classify(features_of(batch))
    return np.bincount(predicted * len(CLASSES) + classes, minlength=len(CLASSES) ** 2).reshape(len(CLASSES), -1)


def main():
    batch, classes = strokes(COUNT, seed=0)
    # Features rounded to half precision lose nothing that matters, and make the file half the size.
    svm = StrokeSVM.train(features_of(batch).astype(np.float16).astype(float), classes)
    everyday, scrawled = confusions(svm, *strokes(COUNT, seed=1)), confusions(svm, *strokes(COUNT, 2, SCRAWLS))
    SHIPPED.write_bytes(dump_svm(svm, fuzzy=scrawled / scrawled.sum(axis=1, keepdims=True)))
    print(f"{len(svm.vectors)} support vectors, {SHIPPED.stat().st_size:,} bytes")
    print(
        f"right on new synthetic strokes: {everyday.trace() / COUNT:.1%}; with scrawls: {scrawled.trace() / COUNT:.1%}"
    )


if __name__ == "__main__":
    main()
