"""W3C InkML, with the dialects of Office, OneNote and the handwriting data sets. Known units become millimetres."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sketchsql.formats import inkmltrace, layouts
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.inkmlwriter import COLLECTION
from sketchsql.formats.xmltree import blame
from sketchsql.limits import MAX_DEPTH

_LABELS = ("truth", "label", "normalizedLabel", "transcription")
_AUTHORS = ("writer", "author")
_RECOGNIZED = "annotationXML//{http://www.w3.org/2003/04/emma}literal"  # Office's guesses at a word, best first
_UNITS = {"m": 1000, "cm": 10, "mm": 1, "himetric": 0.01, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "s": 1000}
_INK = ("trace", "traceGroup", "traceView")
_VISIT = 20  # what following one reference costs, in points


class _Channel(NamedTuple):
    column: int
    scale: float = 1  # to millimetres, milliseconds, or a fraction of full pressure


@dataclass(frozen=True)
class _Context:
    channels: dict[str, _Channel]
    highlighter: bool = False


def read(root: Element, reading: Reading) -> Iterator[Drawing]:
    document = _Document(root, reading)
    notes = _annotations(root)
    author = _first(notes, _AUTHORS)
    if COLLECTION in notes:
        groups = root.findall("traceGroup")
    else:
        groups = list(_labelled_groups(root)) if reading.groups else []
    if not groups:
        yield Drawing(document.strokes(root), _label(root), author, notes.get("meta"))
    for number, group in enumerate(groups, 1):
        own = _annotations(group)
        meta = own.get("meta") if COLLECTION in notes else {"group": number}
        writer = _first(own, _AUTHORS)
        strokes = document.strokes(group)
        yield Drawing(strokes, _label(group), author if writer is None else writer, meta, place=f"group {number}")


def _labelled_groups(parent: Element) -> Iterator[Element]:
    """The innermost: an outer one names a line or a whole formula."""
    for group in parent.findall("traceGroup") + parent.findall("traceView"):
        yield from list(_labelled_groups(group)) or ([] if _label(group) is None else [group])


def _annotations(element: Element) -> dict[str, Any]:
    notes = {}
    for note in element.findall("annotation"):
        if note.get("encoding") == "json":
            notes[note.get("type", "")] = layouts.parse_json(note.text or "")
        elif text := (note.text or "").strip():
            notes[note.get("type", "")] = text
    return notes


def _first(notes: dict[str, Any], names: Iterable[str]) -> str | None:
    return next((str(notes[name]) for name in names if name in notes), None)


def _label(element: Element) -> str | None:
    label = _first(_annotations(element), _LABELS)
    return (element.findtext(_RECOGNIZED) or None) if label is None else label


class _Document:
    def __init__(self, root: Element, reading: Reading) -> None:
        self._reading = reading
        self._by_id = {element.get("id"): element for element in root.iter() if "id" in element.attrib}
        self._settings: dict[Element, dict[str, Any]] = {}
        self._traces: dict[Element, Stroke] = {}
        # Some writers define one format and never refer to it.
        formats = root.findall("definitions//traceFormat")
        channels = {"X": _Channel(0), "Y": _Channel(1)}
        if len(formats) == 1:
            source = root.find("definitions//inkSource[traceFormat]")
            channels = self._setting(formats[0] if source is None else source)["channels"]
        self._decode(root, _Context(channels))

    def strokes(self, element: Element) -> list[Stroke]:
        """The traces that an element holds or views, each once."""
        strokes, seen, stack = [], set(), [element]
        while stack:
            element = stack.pop()
            self._reading.spend(_VISIT + len(element))
            with blame(element):
                target = self._target(element, "traceDataRef")
                if target in self._traces and target not in seen and {"from", "to"} & set(element.attrib):
                    strokes.append(_part(self._traces[target], element))
                elif element not in seen:
                    seen.add(element)
                    strokes += [self._traces[element]] if element in self._traces else []
                    stack += [child for child in reversed(element) if child.tag in _INK] if target is None else [target]
        self._reading.spend(sum(np.size(stroke.x) for stroke in strokes))
        return strokes

    def _decode(self, parent: Element, context: _Context) -> None:
        """Read every trace, in order: a context, format or brush among them holds for those that follow."""
        for element in parent:
            if element.tag in ("context", "traceFormat", "inkSource", "brush") and parent.tag != "definitions":
                context = replace(context, **self._setting(element))
            elif element.tag in ("traceGroup", "definitions"):
                self._decode(element, replace(context, **self._setting(element)))
            elif element.tag == "trace" and (element.text or "").strip(", \t\r\n"):
                own = replace(context, **self._setting(element))
                if element.get("type") == "penUp":
                    self._reading.skipped["pen-up traces"] += 1
                elif own.highlighter:
                    self._reading.skipped["highlighter strokes"] += 1
                else:
                    with blame(element):
                        self._traces[element] = _stroke(element, own.channels)

    def _target(self, element: Element, attribute: str) -> Element | None:
        """What a reference names. Only this file is searched."""
        name = element.get(attribute, "").removeprefix("#")
        if name and name not in self._by_id and not name.startswith("Default") and attribute != "brushRef":
            raise ValueError(f"its {attribute} {name!r} is not in this file")
        return self._by_id.get(name) if name else None

    def _setting(self, element: Element, depth: int = 0) -> dict[str, Any]:
        """The fields of `_Context` that an element sets: by what it refers to, then by what it holds."""
        if element not in self._settings:
            with blame(element):
                if depth > MAX_DEPTH:
                    raise ValueError("its references go round in a circle")
                parts = [
                    self._target(element, f"{name}Ref") for name in ("context", "inkSource", "traceFormat", "brush")
                ]
                if element.tag == "context":
                    parts += map(element.find, ("inkSource", "traceFormat", "brush"))
                setting: dict[str, Any] = {}
                for part in parts:
                    if part is not None:
                        setting |= self._setting(part, depth + 1)
                if element.tag == "brush":
                    setting["highlighter"] = _highlights(element, setting.get("highlighter", False))
                elif element.tag in ("traceFormat", "inkSource"):
                    setting["channels"] = _channels(element)
            self._settings[element] = setting
        return self._settings[element]


def _highlights(brush: Element, inherited: bool) -> bool:
    given = {item.get("name"): item.get("value", "0") for item in brush.findall("brushProperty")}
    return given.get("rasterOp") == "maskPen" or float(given.get("transparency", inherited)) > 0


def _channels(source: Element) -> dict[str, _Channel]:
    """The channels of a trace format, or of an ink source, which adds their resolutions."""
    resolutions = {item.get("channel"): item for item in source.iterfind(".//channelProperty[@name='resolution']")}
    channels = {}
    for column, channel in enumerate(source.iter("channel")):
        name = channel.get("name", "").upper()
        scale = _UNITS.get(channel.get("units", ""), 1)
        if name == "F":
            scale = 1 / (float(channel.get("max", 1)) or 1)
        elif name in resolutions and (resolution := float(resolutions[name].get("value", 0))):
            scale = _UNITS.get(resolutions[name].get("units", "").removeprefix("1/"), scale) / resolution
        channels[name] = _Channel(
            column, -scale if channel.get("orientation") == "-ve" and name in ("X", "Y") else scale
        )
    return channels


@np.errstate(all="ignore")  # what overflows is refused later, as ink that is not finite
def _stroke(trace: Element, channels: dict[str, _Channel]) -> Stroke:
    table = inkmltrace.values(trace.text or "")
    if table.shape[1] == 1 and len(table) > len(channels) + 1:  # one more is common: a time that was not declared
        raise ValueError("its points need commas between them")
    given = {name: channels[name] for name in "XYTF" if name in channels and channels[name].column < len(table)}
    rows = {name: table[column] * scale for name, (column, scale) in given.items()}
    if "X" not in rows or "Y" not in rows:
        raise ValueError("its points need both an X and a Y channel")
    time, pressure = (rows[name] if name in rows and not np.isnan(rows[name]).any() else None for name in "TF")
    return Stroke(rows["X"], rows["Y"], None if time is None else time + float(trace.get("timeOffset", 0)), pressure)


def _part(stroke: Stroke, view: Element) -> Stroke:
    """A view counts points from 1, and includes both of its ends."""
    part = slice(int(view.get("from", 1)) - 1, int(view.get("to", np.size(stroke.x))))
    rows: list[Any] = [row if row is None else np.asarray(row)[part] for row in stroke]
    return Stroke(*rows)
