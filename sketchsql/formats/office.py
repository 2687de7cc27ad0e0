"""Ink in PowerPoint, Word and Excel files, in millimetres.

Each piece of ink is an InkML part of the archive, which a `contentPart` element fits into a box on a slide or page.
"""

import math
import posixpath
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from sketchsql.arrays import Points
from sketchsql.errors import SketchError
from sketchsql.formats import inkml, xmltree
from sketchsql.formats.archives import Archive
from sketchsql.formats.drawing import Drawing, Reading
from sketchsql.formats.page import Page
from sketchsql.formats.xmltree import blame

_Placing = Callable[[Points], Points]

_MM = 36_000  # English Metric Units, in which Office measures
_TURN = 360 * 60_000  # the units of `rot` in a whole turn
_INK_PART = re.compile(r"\w+/ink/[^/\d]*(\d{0,9})\.xml")

# A Word file does not say where its paragraphs are laid out. These are for its default style, in millimetres.
_LINE, _AFTER_PARAGRAPH, _MARGIN = 5.1, 2.8, 25.4
_LETTERS = 100  # on a line


def read(archive: Archive, reading: Reading) -> Iterator[Drawing]:
    parts = sorted((int(match[1] or 0), name) for name in archive.names if (match := _INK_PART.fullmatch(name)))
    if not parts:
        reading.skipped["documents without ink"] += 1
        return
    if "ppt/presentation.xml" in archive.names:
        drawings = _slides(archive, reading)
    elif "word/document.xml" in archive.names:
        drawings = _Document(archive, "word/document.xml", reading).pages()
    else:
        drawings = iter(())
    skipped, placed = reading.skipped.total(), False
    for drawing in drawings:
        placed = placed or bool(drawing.strokes)
        if drawing.strokes:
            yield drawing
    if placed or reading.skipped.total() != skipped:
        return
    for number, name in parts:  # ink that is on no slide or page, as in a workbook or a header
        yield _ink(archive, name, reading)[0].drawing("ink", number)


def _slides(archive: Archive, reading: Reading) -> Iterator[Drawing]:
    deck = _Part(archive, "ppt/presentation.xml", reading)
    for number, entry in enumerate(deck.root.iterfind("{*}sldIdLst/{*}sldId"), 1):
        slide, page = _Part(archive, deck.target(entry), reading), Page(reading)
        slide.add_ink(page, slide.root, lambda points: points)
        for paragraph in _shown(slide.root, "p"):
            page.add_text(_text(paragraph))
        yield page.drawing("slide", number, key=entry.get("id"))


class _Part:
    """An XML member of the archive, with its links to others."""

    def __init__(self, archive: Archive, name: str, reading: Reading) -> None:
        self._archive, self._name, self._reading = archive, name, reading
        self.root = _parse(archive, name)
        folder, file = posixpath.split(name)
        links = f"{folder}/_rels/{file}.rels"
        self._targets = {
            link.get("Id"): posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/")
            for link in (_parse(archive, links) if links in archive.names else ())
        }

    def target(self, element: Element) -> str:
        link = next((value for name, value in element.items() if name.endswith("relationships}id")), None)
        if link not in self._targets:
            raise SketchError(f"{self._name} has a broken link")
        return self._targets[link]

    def add_ink(self, page: Page, element: Element, place: _Placing, groups: tuple[Element, ...] = ()) -> None:
        """Add the ink at or below an element. `place` takes its coordinates to the page's."""
        tag, properties = _tag(element), element.find("./*/{*}cNvPr")
        if tag == "Fallback":
            return
        if properties is not None and properties.get("hidden") in ("1", "true"):
            self._reading.skipped.update("invisible shapes" for part in element.iter() if _tag(part) == "contentPart")
        elif tag == "contentPart":
            ink, box = _ink(self._archive, self.target(element), self._reading)
            frame = element.find("{*}xfrm")
            for stroke in ink.strokes:
                with blame(element), np.errstate(all="ignore"):
                    points = np.asarray(stroke.x) + 1j * np.asarray(stroke.y)
                    points = place(points if frame is None else _fitted(points, *box, frame))
                name = None if properties is None else properties.get("name")
                page.add(
                    [stroke._replace(x=points.real, y=points.imag)], name or self.target(element), (*groups, element)
                )
        elif (frame := element.find("{*}grpSpPr/{*}xfrm")) is not None and tag != "spTree":
            corner, size = _pair(frame, "chOff"), _pair(frame, "chExt")
            for child in element:
                self.add_ink(
                    page, child, lambda points: place(_fitted(points, corner, size, frame)), (*groups, element)
                )
        else:
            for child in element:
                self.add_ink(page, child, place, groups)


class _Document(_Part):
    def pages(self) -> Iterator[Drawing]:
        """Pages end where the author broke them, and where Word last did."""
        page, number, top, just_broken = Page(self._reading), 1, _MARGIN, True
        for paragraph in _shown(self.root, "p"):
            text, height, left = _text(paragraph), 0.0, _MARGIN
            for element in _shown(paragraph, "br", "lastRenderedPageBreak", "t", "anchor", "inline", "contentPart"):
                tag = _tag(element)
                if (tag == "br" and "page" in element.attrib.values()) or (tag.endswith("Break") and not just_broken):
                    yield page.drawing("page", number)
                    page, number, top, just_broken = Page(self._reading), number + 1, _MARGIN, True
                    continue
                just_broken = False
                if tag == "t":
                    page.add_text(text)
                    text = ""
                elif tag == "anchor":
                    self._add_at(page, element, complex(_position(element, "H", _MARGIN), _position(element, "V", top)))
                elif tag in ("inline", "contentPart"):
                    self._add_at(page, element, complex(left, top))
                    size = _pair(element, "extent")
                    left, height = left + size.real, max(height, size.imag)
            top += max(height, _LINE * (len(_text(paragraph)) // _LETTERS + 1)) + _AFTER_PARAGRAPH
        yield page.drawing("page", number)

    def _add_at(self, page: Page, element: Element, corner: complex) -> None:
        self.add_ink(page, element, lambda points: points + corner)


def _position(anchor: Element, axis: str, usual: float) -> float:
    """A floating drawing is placed from the page's edge, from its margin, or else from its paragraph."""
    position = anchor.find(f"{{*}}position{axis}")
    if position is None:
        return usual
    start = {"page": 0, "topMargin": 0, "leftMargin": 0, "margin": _MARGIN}.get(position.get("relativeFrom", ""), usual)
    with blame(position):
        return start + float(position.findtext("{*}posOffset") or 0) / _MM


def _fitted(points: Points, corner: complex, size: complex, frame: Element) -> Points:
    """Points in a box, stretched to fill an `xfrm` element's, and flipped and turned as that says."""
    extent, offset = _pair(frame, "ext"), points - corner - size / 2
    across, down = (
        (new / old if old else 1) * (-1 if frame.get(flip) in ("1", "true") else 1)
        for new, old, flip in ((extent.real, size.real, "flipH"), (extent.imag, size.imag, "flipV"))
    )
    turn = np.exp(1j * math.tau * float(frame.get("rot", 0)) / _TURN)
    return np.asarray(_pair(frame, "off") + extent / 2 + (offset.real * across + 1j * offset.imag * down) * turn)


def _pair(parent: Element, tag: str) -> complex:
    element = parent.find(f"{{*}}{tag}")
    if element is None:
        return 0
    with blame(element):
        return complex(*(float(element.get(axis) or element.get(f"c{axis}") or 0) / _MM for axis in "xy"))


def _ink(archive: Archive, name: str, reading: Reading) -> tuple[Page, tuple[complex, complex]]:
    """The ink of a part, and the corner and size of its box, highlighters included."""
    root = _parse(archive, name)
    try:
        traces = inkml.Traces(root, reading)
        return traces.page(root), traces.box()
    except SketchError as error:
        raise SketchError(f"{name}: {error}") from None


def _parse(archive: Archive, name: str) -> Element:
    data = archive.read(name)
    try:
        return xmltree.parse(data)
    except SketchError as error:
        raise SketchError(f"{name}: {error}") from None


def _shown(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements of these kinds. A fallback repeats its neighbour, for older programs."""
    for child in parent:
        if _tag(child) in tags:
            yield child
        elif _tag(child) != "Fallback":
            yield from _shown(child, *tags)


def _text(paragraph: Element) -> str:
    return "".join(
        element.text or "" if _tag(element) == "t" else " " for element in _shown(paragraph, "t", "br", "tab")
    )


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
