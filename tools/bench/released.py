"""This checkout beside the first release, timed in turn on the same ink. Needs Linux and git.

    python -m tools.bench.released WORK_DIR [--data DATA_DIR]

Each version builds its own databases, which stay in WORK_DIR. Each figure is the best of three rounds,
in milliseconds, and stands beside its target. `vec1` is timed once, at its best setting.
"""

import compileall
import json
import os
import subprocess
import sys
from pathlib import Path

from tools.bench import corpus, report

RELEASED = "a53d9ac"
_ROOT = Path(__file__).parents[2]
_ROUNDS = 3
_TASKS = ["recognize", "search", "insert", "start", "vec1"]
_RECALL_SLACK = 0.002  # by which recall may fall and count as the same, as for vec1
_NO_WORSE = 1 / 1.25  # by more than a quarter
# How many times as quick, or as small, each is meant to be. A row is known by how its name starts.
_TARGETS = {
    "`recognize`": 3,
    "`sketch_complete`, first call": 3,
    "… mean of": 3,
    "top 10 from ink": 2,
    "… from a vector": 1.5,
    "bulk insert": 2.5,
    "`sketchsql import`": 2.5,
    "one insert": 2,
    "a new process's": _NO_WORSE,
    "… its memory": _NO_WORSE,
}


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


def print_row(name: str, then: float, now: float) -> None:
    if name == "… recall":
        ratio, target, met = "", "the same", now >= then - _RECALL_SLACK
    else:
        [least] = [least for start, least in _TARGETS.items() if name.startswith(start)]
        ratio, target, met = f"{then / now:.2f}×", f"{least:g}×", then / now >= least
    print(f"| {name} | {then:.3g} | {now:.3g} | {ratio} | {target} | {'yes' if met else 'no'} |", flush=True)


def print_vec1(ours: float, theirs: float) -> None:
    name, met = f"top 10 from a vector, beside `vec1`'s {theirs:.3g}", "yes" if ours < theirs else "no"
    print(f"| {name} | | {ours:.3g} | {theirs / ours:.2f}× | over 1× | {met} |", flush=True)


def main() -> None:
    parser = report.parser(__doc__)
    parser.add_argument("--tasks", nargs="*", choices=_TASKS, default=_TASKS, help="with none, it only builds")
    args = parser.parse_args()
    compileall.compile_dir(_ROOT / "sketchsql", quiet=1)  # as pip does for the release
    corpus.save_all(work := args.work.resolve(), args.data)
    versions = {work / "then": install(work), work: _ROOT}
    for folder, package in versions.items():
        run(package, folder, "build")
    print(f"| | `{RELEASED}` | now | ratio | target | met |\n|---|---|---|---|---|---|")
    for task in args.tasks:
        if task == "vec1":
            print_vec1(**run(_ROOT, work, task))
            continue
        rounds = [[run(package, folder, task) for folder, package in versions.items()] for _ in range(_ROUNDS)]
        for name in rounds[0][0]:
            print_row(name, *(min(figures[version][name] for figures in rounds) for version in (0, 1)))


if __name__ == "__main__":
    main()
