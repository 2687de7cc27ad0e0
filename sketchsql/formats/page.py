"""A drawing as a reader gathers it: strokes with the elements and groups that they came from, and typed text."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from sketchsql.formats.drawing import Drawing, Reading, Stroke


@dataclass
class Page:
    reading: Reading
    strokes: list[Stroke] = field(default_factory=list)
    _elements: list[str | int | None] = field(default_factory=list)
    _groups: dict[Hashable, list[int]] = field(default_factory=dict)
    _texts: list[str] = field(default_factory=list)

    def add(self, strokes: Iterable[Stroke], element: object, groups: Iterable[Hashable] = ()) -> None:
        """The strokes of one element, which is known by an id or a number."""
        first = len(self.strokes)
        self.strokes += strokes
        numbers = range(first, len(self.strokes))
        self._elements += [element if isinstance(element, str | int) else None] * len(numbers)
        for group in dict.fromkeys(groups):
            self.reading.spend(len(numbers))
            self._groups.setdefault(group, []).extend(numbers)

    def add_text(self, text: object) -> None:
        if isinstance(text, str) and text.strip():
            self._texts.append(text.strip().encode(errors="replace").decode())  # half an emoji must not cost the page

    def drawing(self, unit: str = "", number: int = 0, **fields: Any) -> Drawing:
        """If the file has several, this is `unit` `number`, such as page 2. `fields` are those of `Drawing`."""
        meta: dict[str, Any] = {unit: number} if unit else {}
        if self._texts:
            meta["text"] = "\n".join(self._texts)
        groups = dict.fromkeys(tuple(group) for group in self._groups.values() if 0 < len(group) < len(self.strokes))
        elements = self._elements if any(element is not None for element in self._elements) else None
        fields = {"meta": meta or None, "place": f"{unit} {number}" if unit else "", **fields}
        return Drawing(self.strokes, elements=elements, groups=list(map(list, groups)) or None, **fields)
