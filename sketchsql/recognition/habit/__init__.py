"""User modelling for on-line sketch recognition (Zhang, Sun, Sun and Peng): stroke classes and the habit forest.

`describe` gives each drawing of a batch its strokes' class, sense, direction and relation. A `HabitForest` holds the
`steps` of labelled drawings, and scores a new description against each label, from 0 to 1:

>>> from sketchsql.ink import Batch, Ink
>>> tee = Ink([[[0, 90], [0, 0]], [[45, 45], [0, 90]]])
>>> vee = Ink([[[0, 40, 80], [0, 90, 0]]])
>>> forest = HabitForest()
>>> for description, label in zip(describe(Batch.of([tee, vee])), ["T", "V"]):
...     forest.add(description.steps, label)
>>> [query] = describe(Batch.of([Ink([[[0, 70], [5, 0]], [[30, 33], [4, 99]]])]))
>>> [CLASSES[kind] for kind in query.steps[:, 0]]
['line', 'line']
>>> forest.scores(query, exact=True)
{'T': 1.0, 'V': 0.0}

`describe` uses the classifier that ships with the package, `shipped_svm()`, unless it is given an author's own:
`shipped_svm().learn(features_of(batch), classes)`. Only training imports scikit-learn.
"""

from sketchsql.recognition.habit.forest import DEPTH, HabitForest, answer
from sketchsql.recognition.habit.models import dump_svm, load_svm, shipped_svm, version
from sketchsql.recognition.habit.strokes import Description, describe
from sketchsql.recognition.habit.svm import CLASSES, MARGIN, StrokeSVM
from sketchsql.recognition.habit.turning import features_of, joined

__all__ = [
    "CLASSES",
    "DEPTH",
    "MARGIN",
    "Description",
    "HabitForest",
    "StrokeSVM",
    "answer",
    "describe",
    "dump_svm",
    "features_of",
    "joined",
    "load_svm",
    "shipped_svm",
    "version",
]
