"""The arguments that the benchmarks share, and how they print their figures."""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

type Rows = Iterator[tuple[str, object]]  # a name and a figure


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    made.add_argument("work", type=Path, help="a folder for the databases, which later runs use again")
    made.add_argument("--data", type=Path, help="a folder of Quick, Draw! .ndjson.gz files; default: synthetic ink")
    return made


def echoed(rows: Iterable[tuple[str, object]]) -> dict[str, object]:
    """The rows, printed as they come, since a whole run takes a while."""
    figures = {}
    for name, figure in rows:
        print(f"{name}: {figure}", flush=True)
        figures[name] = figure
    return figures


def print_table(columns: dict[str, dict[str, object]]) -> None:
    """As Markdown, from each column's heading and its figures."""
    lines = defaultdict(dict)
    for heading, figures in sorted(columns.items(), key=lambda column: -len(column[1])):
        for name, figure in figures.items():
            lines[name][heading] = figure
    print(f"\n| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name, figures in lines.items():
        print(f"| {name} | {' | '.join(str(figures.get(heading, '')) for heading in columns)} |")
