"""Time `sketchsql import` of an ndjson file, and again when nothing has changed.

    python -m tools.bench.importing FILE.ndjson [OTHER_CHECKOUT ...]

Each other checkout is timed in turn with this one. Starting Python is included.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(checkout: Path, file: Path) -> list[float]:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "sketchsql", "import", Path(folder, "timed.db"), file]
        for _ in range(2):
            start = time.perf_counter()
            subprocess.run(command, cwd=checkout, env=os.environ | {"PYTHONPATH": "."}, check=True, capture_output=True)
            times.append(time.perf_counter() - start)
    return times


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    file, *others = (Path(argument).resolve() for argument in sys.argv[1:])
    print("| checkout | import | import again |\n|---|---|---|")
    for checkout in (Path(__file__).parents[2], *others):
        first, again = seconds(checkout, file)
        print(f"| {checkout.name} | {first:.1f} s | {again:.1f} s |")


if __name__ == "__main__":
    main()
