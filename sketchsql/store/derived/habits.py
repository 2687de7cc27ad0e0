"""Each sketch's strokes as a habit forest holds them, by the shipped stroke classifier."""

from sketchsql.recognition import habit
from sketchsql.recognition.habit import StrokeSVM
from sketchsql.store.derived.derivation import Derivation
from sketchsql.store.drivers.base import Row
from sketchsql.store.inks import Inks


class _Habits(Derivation):
    name, table = "habits", "sketch_habits"

    def version(self) -> str:
        return habit.version()

    def compute(self, inks: Inks) -> list[Row]:
        return steps(habit.shipped_svm(), inks)


def steps(classifier: StrokeSVM, inks: Inks) -> list[Row]:
    drawings = habit.describe(inks.batch, classifier) if inks.ids else []
    return [(sketch, one.steps[: habit.DEPTH].tobytes()) for sketch, one in zip(inks.ids, drawings, strict=True)]


DERIVATION = HABITS = _Habits()
