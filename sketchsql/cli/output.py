"""Rows on the terminal, or as JSON."""

import json
import math
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

_MEASURED = 1000  # rows that set the columns' widths; the rest are printed as they come


def printable(text: str) -> str:
    """With control characters spelled out, so that a label cannot drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], as_json: bool = False) -> None:
    """An aligned table, or a JSON array of objects in which a blob is hexadecimal text."""
    if as_json:
        names = [name if name not in columns[:n] else f"{name}:{n}" for n, name in enumerate(columns)]
        print("[", end="")
        for number, row in enumerate(rows):
            print(",\n " if number else "", json.dumps(dict(zip(names, map(_plain, row), strict=True))), sep="", end="")
        print("]")
        return
    lines = ([_cell(value) for value in row] for row in chain([columns], rows))
    first = list(islice(lines, _MEASURED))
    widths = [max(map(len, column)) for column in zip(*first, strict=True)]
    for line in chain(first, lines):
        print("  ".join(map(str.ljust, line, widths, strict=True)).rstrip())


def _plain(value: object) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value.hex() if isinstance(value, bytes) else value


def _cell(value: object) -> str:
    if isinstance(value, bytes):
        return f"<{len(value)} bytes>"
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, float):
        return str(round(value, 4) if abs(value) >= 1e-3 else float(f"{value:.2g}"))
    return "" if value is None else printable(str(value))
