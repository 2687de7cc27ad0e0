"""How to read an InkML trace's numbers: its channels, its brush, and where its canvas puts it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sketchsql.arrays import Floats, allow_overflow
from sketchsql.formats.inkmltrace import MOST_CHANNELS
from sketchsql.formats.xmltree import blame
from sketchsql.limits import MAX_DEPTH

_UNITS = {"m": 1000, "cm": 10, "mm": 1, "himetric": 0.01, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "s": 1000}
_PARTS = ("inkSource", "traceFormat", "brush", "canvas", "canvasTransform")  # of a context
_CLEAR = 255  # the transparency of a brush that leaves no mark
_SEE_THROUGH = 64  # the least transparency of a highlighter; Office's have 128 or more
_BROAD = 1.5  # millimetres: the narrowest tip of a highlighter


class Channel(NamedTuple):
    column: int
    scale: float = 1  # to millimetres, milliseconds, or a fraction of full pressure


class Affine(NamedTuple):
    """Each target channel is its row of `matrix` times the source channels and 1. No names means all, in order."""

    matrix: Floats  # (targets, sources + 1)
    sources: list[str]
    targets: list[str]


@dataclass(frozen=True)
class Context:
    channels: dict[str, Channel]
    brush: dict[str, float] = field(default_factory=dict)
    canvas: dict[str, Channel] = field(default_factory=dict)
    transform: tuple[Affine, ...] = ()

    @property
    def is_highlighter(self) -> bool:
        """A pen that is merely translucent, such as a pencil, is still a pen."""
        transparency = self.brush.get("transparency", 0)
        tip = max((self.brush[side] for side in ("width", "height") if side in self.brush), default=_BROAD)
        return (
            bool(self.brush.get("mask")) or transparency >= _CLEAR or (transparency >= _SEE_THROUGH and tip >= _BROAD)
        )

    def rows(self, table: Floats) -> dict[str, Floats]:
        """A trace's (channels, points) by name, on the canvas and in our units."""
        raw = {name: table[column] for name, (column, _) in self.channels.items() if column < len(table)}
        rows = {name: row * self.channels[name].scale for name, row in raw.items()}
        for matrix, sources, targets in self.transform:
            sources = sources or self._names(self.channels, matrix.shape[1] - 1)
            targets = targets or self._names(self.canvas or self.channels, len(matrix))
            for name, weights in zip(targets, matrix, strict=False):
                if name in ("X", "Y"):
                    used = [(source, weight) for source, weight in zip(sources, weights[:-1], strict=False) if weight]
                    if any(source not in raw for source, _ in used):
                        raise ValueError("its canvasTransform needs a channel that it lacks")
                    moved = sum((raw[source] * weight for source, weight in used), np.full(table.shape[1], weights[-1]))
                    rows[name] = moved * (self.canvas or self.channels).get(name, Channel(0)).scale
        return rows

    @staticmethod
    def _names(channels: dict[str, Channel], count: int) -> list[str]:
        return list(channels) if count == len(channels) or count > 2 else ["X", "Y"]


class Contexts:
    """The contexts of one file. Only that file is searched for what they refer to."""

    def __init__(self, root: Element) -> None:
        self._by_id = {element.get("id"): element for element in root.iter() if "id" in element.attrib}
        self._settings: dict[Element, dict[str, Any]] = {}
        self.default = Context({"X": Channel(0), "Y": Channel(1)})
        # Some writers define one format and never refer to it.
        of_canvases = set(root.iterfind("definitions//canvas/traceFormat"))
        formats = [format for format in root.iterfind("definitions//traceFormat") if format not in of_canvases]
        if len(formats) == 1:
            source = root.find("definitions//inkSource[traceFormat]")
            self.default = self.inside(formats[0] if source is None else source, self.default)

    def inside(self, element: Element, outer: Context) -> Context:
        setting = self._setting(element)
        return replace(outer, **setting) if setting else outer

    def target(self, element: Element, attribute: str) -> Element | None:
        """What a reference names."""
        name = element.get(attribute, "").removeprefix("#")
        needed = attribute not in ("brushRef", "canvasRef", "priorRef") and not name.startswith("Default")
        if name and name not in self._by_id and needed:
            raise ValueError(f"its {attribute} {name!r} is not in this file")
        return self._by_id.get(name) if name else None

    def _setting(self, element: Element, depth: int = 0) -> dict[str, Any]:
        """The fields of `Context` that an element sets: by what it refers to, then by what it holds."""
        if element not in self._settings:
            with blame(element):
                if depth > MAX_DEPTH:
                    raise ValueError("its references go round in a circle")
                parts = [self.target(element, f"{name}Ref") for name in ("context", *_PARTS)]
                if element.tag in ("context", "canvas"):
                    parts += map(element.find, _PARTS)
                setting: dict[str, Any] = {}
                for part in parts:
                    if part is not None:
                        setting |= self._setting(part, depth + 1)
                if element.tag == "brush":
                    setting["brush"] = setting.get("brush", {}) | _brush(element)
                elif element.tag in ("traceFormat", "inkSource"):
                    setting["channels"] = _channels(element)
                elif element.tag == "canvas":
                    setting = {"canvas": setting.get("channels", {})}
                elif element.tag == "canvasTransform":
                    setting["transform"] = self._transform(element)
            self._settings[element] = setting
        return self._settings[element]

    def _transform(self, element: Element) -> tuple[Affine, ...]:
        """The first mapping goes to the canvas. If it is unknown, a second may come back from there."""
        mappings = [self._affines(mapping) for mapping in element.findall("mapping")[:2]]
        return tuple(mappings[0] or map(_inverse, mappings[-1])) if mappings else ()

    def _affines(self, mapping: Element) -> list[Affine]:
        """The parts of a mapping, or of a product of mappings, that can move X and Y."""
        affines = []
        named = self.target(mapping, "mappingRef")
        for part in (mapping if named is None else named).iter("mapping"):
            sources, targets = (
                [bind.attrib[end].upper() for bind in part.iterfind(f"bind[@{end}]")] for end in ("source", "target")
            )
            if text := part.findtext("affine") or part.findtext("matrix"):
                matrix = np.array([row.split() for row in text.split(",") if row.strip()], float, ndmin=2)
                if matrix.shape[1] < 2:
                    raise ValueError("each row of its matrix needs a factor and a constant")
                affines.append(Affine(matrix, sources, targets))
            elif part.get("type") in ("table", "mathml") and (not targets or {"X", "Y"} & set(targets)):
                raise ValueError(f"only an affine mapping can be read, not {part.get('type')}")
        if len(affines) > MAX_DEPTH:
            raise ValueError(f"it has more than {MAX_DEPTH} mappings")
        return affines


@allow_overflow
def _inverse(affine: Affine) -> Affine:
    linear = np.linalg.inv(affine.matrix[:, :-1])
    return Affine(np.column_stack([linear, -linear @ affine.matrix[:, -1]]), affine.targets, affine.sources)


def _brush(brush: Element) -> dict[str, float]:
    properties = {}
    for item in brush.findall("brushProperty"):
        name, value = item.get("name", ""), item.get("value", "0")
        if name == "rasterOp":
            properties["mask"] = float(value == "maskPen")
        elif name == "transparency":
            properties[name] = float(value)
        elif name in ("width", "height") and item.get("units") in _UNITS:
            properties[name] = float(value.replace(",", ".")) * _UNITS[item.attrib["units"]]
    return properties


def _channels(source: Element) -> dict[str, Channel]:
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
        channels[name] = Channel(
            column, -scale if channel.get("orientation") == "-ve" and name in ("X", "Y") else scale
        )
        if column == MOST_CHANNELS:
            raise ValueError(f"it has more than {MOST_CHANNELS} channels")
    return channels
