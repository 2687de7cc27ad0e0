"""This checkout beside the first release, timed in turn on the same ink. Needs Linux and git.

    python -m tools.bench.released WORK_DIR [--data DATA_DIR]

Each version builds its own databases, which stay in WORK_DIR. Each figure is the best of three rounds.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
from pathlib import Path

from tools.bench import corpus

RELEASED = "a53d9ac"
_ROOT = Path(__file__).parents[2]
_ROUNDS = 3


def install(work: Path) -> Path:
    """The release's package alone: it runs on this environment's libraries."""
    if not (target := work / "released").exists():
        source = f"git+{_ROOT.as_uri()}@{RELEASED}"
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", target, source], check=True)
    return target


def run(package: Path, folder: Path, task: str) -> dict[str, float]:
    """One task of `tools.bench.tasks`, in a process that imports sketchsql from `package`."""
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(package), str(_ROOT)])}
    folder.mkdir(exist_ok=True)
    line = [sys.executable, "-m", "tools.bench.tasks", task]
    return json.loads(subprocess.check_output(line, cwd=folder, env=variables))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", type=Path, help="a folder of Quick, Draw! .ndjson.gz files; default: synthetic ink")
    parser.add_argument("--tasks", nargs="*", default=["recognize", "search", "insert", "start"])
    args = parser.parse_args()
    (work := args.work.resolve()).mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(_ROOT / "sketchsql", quiet=1)  # as pip does for the release
    corpus.save_all(work, args.data)
    versions = {work / "then": install(work), work: _ROOT}
    for folder, package in versions.items():
        run(package, folder, "build")
    print(f"| | `{RELEASED}` | now | ratio |\n|---|---|---|---|")
    for task in args.tasks:
        rounds = [[run(package, folder, task) for folder, package in versions.items()] for _ in range(_ROUNDS)]
        for name in rounds[0][0]:
            then, now = (min(figures[version][name] for figures in rounds) for version in (0, 1))
            print(
                f"| {name} | {then:.3g} | {now:.3g} | {'' if 'recall' in name else f'{then / now:.1f}×'} |", flush=True
            )


if __name__ == "__main__":
    main()
