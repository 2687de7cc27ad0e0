"""The data sets, and the seeded splits that are drawn from them."""

import base64
import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sketchsql import Ink, formats

WRITERS, TESTS = 10, 150  # episodes of a set, and the most tests in each
GALLERY, QUERIES = 3000, 150


@dataclass
class Row:
    """One line of a set. Its ink is parsed or traced only if it is used."""

    fields: dict[str, Any]

    @property
    def label(self) -> str:
        return self.fields["word"]

    @property
    def author(self) -> str | None:
        return self.fields.get("writer")

    @cached_property
    def ink(self) -> Ink:
        if "drawing" in self.fields:
            return Ink(self.fields["drawing"])
        return Ink(formats.read_one(self.fields.get("svg") or base64.b64decode(self.fields["image"])).strokes)


class Episode(NamedTuple):
    taught: list[Row]
    tests: list[Row]


def read(folder: Path, name: str) -> list[Row]:
    with gzip.open(folder / f"{name}.ndjson.gz", "rt", encoding="utf-8") as file:
        return [Row(json.loads(line)) for line in file]


def shuffled[T](items: Sequence[T], rng: np.random.Generator) -> list[T]:
    return [items[place] for place in rng.permutation(len(items))]


def grouped(rows: list[Row], key: Callable[[Row], Any] = lambda row: row.label) -> list[list[Row]]:
    """The rows of each label, or of each value of another key, in order of that value."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return [groups[value] for value in sorted(groups)]


def by_writer(rows: list[Row]) -> Episode:
    """A gallery drawn by half of the writers, and queries drawn by the rest."""
    rng, authors = np.random.default_rng(0), sorted({row.author for row in rows})
    half = set(shuffled(authors, rng)[: len(authors) // 2])
    gallery = shuffled([row for row in rows if row.author in half], rng)
    return Episode(gallery[:GALLERY], shuffled([row for row in rows if row.author not in half], rng)[:QUERIES])


def by_teacher(rows: list[Row], own: int, others: int) -> Iterator[Episode]:
    """For each of some writers: so many examples a class by that writer and by others, and more of theirs as tests."""
    rng = np.random.default_rng(0)
    for written in shuffled(grouped(rows, lambda row: row.author), rng)[:WRITERS]:
        mine = [shuffled(group, rng) for group in grouped(written)]
        theirs = [shuffled(group, rng) for group in grouped([row for row in rows if row.author != written[0].author])]
        taught = [row for group in mine for row in group[:own]] + [row for group in theirs for row in group[:others]]
        yield Episode(taught, shuffled([row for group in mine for row in group[own or 1 :]], rng)[:TESTS])


def by_class(rows: list[Row], examples: int | None) -> Episode:
    """Three tests of each class that has more, taught by so many of its other drawings, or by all."""
    rng = np.random.default_rng(0)
    classes = [shuffled(group, rng) for group in grouped(rows) if len(group) > 3]
    taught = [row for group in classes for row in group[3:][:examples]]
    return Episode(taught, [row for group in classes for row in group[:3]])
