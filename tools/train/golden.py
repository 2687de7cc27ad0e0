"""Record the shipped graph's version and vectors for the tests: python -m tools.train.golden"""

import json
from pathlib import Path

from sketchsql import Ink, shape
from sketchsql.ink import Batch

PATH = Path(__file__).parents[2] / "tests" / "shape" / "golden.json"

# One for each way through the graph.
INKS = {
    "one stroke": [[[3, 41, 77, 62, 18], [50, 7, 33, 91, 84]]],
    "a dot that belongs": [[[10, 12, 11], [40, 71, 103]], [[9], [13]]],
    "a stray tap": [[[0, 53, 47, 2], [0, 3, 38, 41]], [[190], [-77]]],
    "pieces": [[[0, 31], [0, 17]], [[31, 58], [17, 3]], [[58, 73], [3, 49]]],
    "dashes": [[[x, x + 7], [x * x // 90, (x + 7) ** 2 // 90]] for x in range(0, 90, 11)],
    "a slipped tap": [[[120, 121], [80, 80]]],
}

if __name__ == "__main__":
    vectors = shape.embed(Batch.of([Ink(ink) for ink in INKS.values()])).astype(float).round(6).tolist()
    cases = [{"name": name, "ink": ink, "vector": one} for (name, ink), one in zip(INKS.items(), vectors, strict=True)]
    lines = ",\n".join(map(json.dumps, cases))
    PATH.write_text(f'{{"version": "{shape.version()}", "cases": [\n{lines}\n]}}\n')
