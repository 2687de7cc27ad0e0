"""The default recognizer: a drawing's shape and pen path, weighed by what the taught examples show.

Nothing is trained on a file's rows, so answers depend on the rows alone. All of the arithmetic is in the ONNX graphs
beside this file, which `tools/fit_recognizer` defines and fits. These modules only feed them.
"""

from sketchsql.recognition.auto.completion import Opening, begun, complete
from sketchsql.recognition.auto.descriptions import TRACE_BYTES, Descriptions, describe, trace, trace_version
from sketchsql.recognition.auto.examples import Examples
from sketchsql.recognition.auto.scoring import recognize

__all__ = [
    "TRACE_BYTES",
    "Descriptions",
    "Examples",
    "Opening",
    "begun",
    "complete",
    "describe",
    "recognize",
    "trace",
    "trace_version",
]
