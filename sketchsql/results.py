"""What the Python methods return."""

from collections.abc import Mapping
from typing import NamedTuple

from sketchsql.errors import SketchError
from sketchsql.ink import Ink, as_ink

_PICTURED = 60  # results in a notebook's picture
_ACROSS = 10


class Match(NamedTuple):
    """One result of a search."""

    id: int
    rank: int
    distance: float
    similarity: float
    label: str | None
    author: str | None
    stored: bytes | str | None  # the ink column

    @property
    def ink(self) -> Ink:
        if self.stored is None:
            raise SketchError(f"sketch {self.id} has no ink, since its bundle was made with --no-ink")
        return as_ink(self.stored)

    def __repr__(self) -> str:
        return f"Match(id={self.id}, rank={self.rank}, similarity={self.similarity:.3f}, label={self.label!r})"


class Matches(list[Match]):
    """Results, best first. A notebook shows them as pictures."""

    pictures: Mapping[int, bytes] = {}  # by id: how traced art looked in its file

    def _repr_svg_(self) -> str | None:
        from sketchsql.sheet import contact_sheet

        cells = [
            (match.ink, f"{match.label or match.id} {match.similarity:.2f}", self.pictures.get(match.id))
            for match in self[:_PICTURED]
            if match.stored is not None
        ]
        return contact_sheet([cells[at : at + _ACROSS] for at in range(0, len(cells), _ACROSS)]) if cells else None


class Candidate(NamedTuple):
    """One label that a drawing may have."""

    label: str
    rank: int
    score: float


class Hit(NamedTuple):
    """A symbol found inside a larger drawing."""

    id: int
    rank: int
    similarity: float
    strokes: list[int]
    box: tuple[float, float, float, float]
    spans: list[tuple[int, int, int]]  # a stroke, and the first and last of its points that are in the symbol
    elements: list[str | int] | None  # the ids or numbers of those strokes in the imported file


class Symbol(NamedTuple):
    """A taught symbol on a page."""

    label: str
    score: float
    strokes: list[int]
    box: tuple[float, float, float, float]
    spans: list[tuple[int, int, int]]


class Suspect(NamedTuple):
    """A sketch whose label is likely wrong."""

    id: int
    label: str
    suggested: str
    score: float
    like_id: int  # the nearest sketch with the suggested label
