"""The default recognizer: shape, pen trajectory and habit, weighed by what the taught examples show.

Nothing is trained on a file's rows. A query's nearest examples are shortlisted (`examples`) and measured against it and
each other (`evidence`), and a small fitted model turns that into odds (`judge`). So answers depend on the rows alone.
"""

from sketchsql.recognition.auto.evidence import gather
from sketchsql.recognition.auto.examples import Examples, Looks, shortlist
from sketchsql.recognition.auto.judge import Verdict

__all__ = ["Examples", "Looks", "Verdict", "gather", "shortlist"]
