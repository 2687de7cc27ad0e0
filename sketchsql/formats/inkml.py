"""W3C InkML, with the dialects of Office, OneNote and the handwriting data sets. Known units become millimetres."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sketchsql.arrays import Bools, allow_overflow
from sketchsql.formats import inkmltrace, layouts
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.hiding import runs
from sketchsql.formats.inkmlcontext import Context, Contexts
from sketchsql.formats.inkmlwriter import COLLECTION
from sketchsql.formats.page import Page
from sketchsql.formats.xmltree import blame
from sketchsql.limits import MAX_DEPTH

_LABELS = ("truth", "label", "normalizedLabel", "transcription")
_AUTHORS = ("writer", "author")
_RECOGNIZED = "annotationXML//{http://www.w3.org/2003/04/emma}literal"  # Office's guesses at a word, best first
_INK = ("trace", "traceGroup", "traceView")
_SETTINGS = ("context", "traceFormat", "inkSource", "brush")
_VISIT = 20  # what following one reference costs, in points


class _Trace(NamedTuple):
    stroke: Stroke
    inked: Bools  # (points,): where a pen was on the paper
    name: str | int
    prior: Element | None  # the trace that this one continues


class _Span(NamedTuple):
    trace: Element
    points: range


type _Tree = _Span | list[_Tree]  # what a trace, a group or a view stands for


def read(root: Element, reading: Reading) -> Iterator[Drawing]:
    traces = Traces(root, reading)
    notes = _annotations(root)
    author = _first(notes, _AUTHORS)
    if COLLECTION in notes:
        groups = root.findall("traceGroup")
    else:
        groups = list(_labelled_groups(root)) if reading.groups else []
    if not groups:
        yield traces.page(root).drawing(label=_label(root), author=author, meta=notes.get("meta"))
    for number, group in enumerate(groups, 1):
        own = _annotations(group)
        meta = own.get("meta") if COLLECTION in notes else {"group": number}
        writer = _first(own, _AUTHORS)
        writer = author if writer is None else writer
        yield traces.page(group).drawing("group", number, label=_label(group), author=writer, meta=meta)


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


class Traces:
    """The traces of one file."""

    def __init__(self, root: Element, reading: Reading) -> None:
        self._reading = reading
        self._contexts = Contexts(root)
        self._traces: dict[Element, _Trace] = {}
        self._trees: dict[Element, _Tree] = {}
        self._count = 0
        self._unfinished: Element | None = None
        self._decode(root, self._contexts.default)

    def box(self) -> tuple[complex, complex]:
        """The corner and size of the box round them all."""
        strokes = [trace.stroke for trace in self._traces.values()] or [Stroke([0], [0])]
        x, y = np.concatenate([stroke.x for stroke in strokes]), np.concatenate([stroke.y for stroke in strokes])
        return complex(x.min(), y.min()), complex(x.max(), y.max()) - complex(x.min(), y.min())

    def page(self, element: Element) -> Page:
        """The ink that an element holds or views, each point once."""
        shown: dict[Element, Bools] = {}
        for trace, points in self._spans(element):
            if trace not in shown:
                shown[trace] = np.zeros_like(self._traces[trace].inked)
            self._reading.spend(len(shown[trace]))
            shown[trace][points.start : points.stop] = True
        groups: dict[Element, list[Element]] = {}
        for group in element.iter():
            if group is not element and group.tag in ("traceGroup", "traceView") and len(group):
                for trace, _ in self._spans(group):
                    groups.setdefault(trace, []).append(group)
        page = Page(self._reading)
        for trace, pieces in self._joined(shown):
            page.add([_concatenated(pieces)], self._traces[trace].name, groups.get(trace, ()))
        return page

    def _joined(self, shown: dict[Element, Bools]) -> list[tuple[Element, list[Stroke]]]:
        """Each stroke's first trace, and its pieces. Lifting the pen cuts a trace, and a continuation extends one."""
        strokes: list[tuple[Element, list[Stroke]]] = []
        reaching_end: dict[Element | None, list[Stroke]] = {}
        for element, chosen in shown.items():
            trace = self._traces[element]
            for start, stop in runs(chosen & trace.inked):
                pieces = reaching_end.pop(trace.prior, []) if start == 0 else []
                strokes += [] if pieces else [(element, pieces)]
                rows: list[Any] = [None if row is None else np.asarray(row)[start:stop] for row in trace.stroke]
                pieces.append(Stroke(*rows))
                if stop == len(chosen):
                    reaching_end[element] = pieces
        return strokes

    def _spans(self, element: Element) -> Iterator[_Span]:
        stack, seen = [self._tree(element, 0)], set()
        while stack:
            tree = stack.pop()
            self._reading.spend(_VISIT)
            if isinstance(tree, _Span):
                yield tree
            elif id(tree) not in seen:
                seen.add(id(tree))
                stack += reversed(tree)

    def _tree(self, element: Element, depth: int) -> _Tree:
        if element not in self._trees:
            with blame(element):
                if depth > 2 * MAX_DEPTH:
                    raise ValueError("its references go round in a circle")
                target = self._contexts.target(element, "traceDataRef")
                tree: _Tree
                if element in self._traces:
                    tree = _Span(element, range(len(self._traces[element].inked)))
                elif target is None:
                    tree = [self._tree(child, depth + 1) for child in element if child.tag in _INK]
                else:
                    tree = self._tree(target, depth + 1)
                if element.tag == "traceView":
                    tree = self._part(tree, _path(element.get("from")), _path(element.get("to")))
            self._trees[element] = tree
        return self._trees[element]

    def _part(self, tree: _Tree, first: list[int], last: list[int]) -> _Tree:
        """From one path to another, with both ends. A path counts from 1 at each level: groups, traces, then points."""
        if not first and not last:
            return tree
        start, stop = first[0] - 1 if first else 0, last[0] if last else None
        if isinstance(tree, _Span):
            return tree._replace(points=tree.points[start:stop])
        self._reading.spend(len(tree))
        return [
            self._part(child, first[1:] if number == start + 1 else [], last[1:] if number == stop else [])
            for number, child in enumerate(tree[start:stop], start + 1)
        ]

    def _decode(self, parent: Element, context: Context) -> None:
        """Read every trace, in order: a context, format or brush among them holds for those that follow."""
        for element in parent:
            self._count += element.tag == "trace"
            if element.tag in _SETTINGS and parent.tag != "definitions":
                context = self._contexts.inside(element, context)
            elif element.tag in ("traceGroup", "definitions"):
                self._decode(element, self._contexts.inside(element, context))
            elif element.tag == "trace" and (element.text or "").strip(", \t\r\n"):
                with blame(element):
                    self._traces[element] = self._trace(element, self._contexts.inside(element, context))

    @allow_overflow
    def _trace(self, element: Element, context: Context) -> _Trace:
        table = inkmltrace.values(element.text or "", len(context.channels))
        if table.shape[1] == 1 and len(table) > len(context.channels) + 1:  # one more is common: an undeclared time
            raise ValueError("its points need commas between them")
        rows = context.rows(table)
        if "X" not in rows or "Y" not in rows:
            raise ValueError("its points need both an X and a Y channel")
        time, pressure = (rows[name] if name in rows and not np.isnan(rows[name]).any() else None for name in "TF")
        time = None if time is None else time + float(element.get("timeOffset", 0))
        inked = _touching(element.get("type", "penDown"), rows) & (not context.is_highlighter)
        if not inked.any():
            self._reading.skipped["highlighter strokes" if context.is_highlighter else "pen-up traces"] += 1
        prior, continuation = self._contexts.target(element, "priorRef"), element.get("continuation")
        if prior is None and continuation in ("middle", "end"):
            prior = self._unfinished
        if continuation in ("begin", "middle"):
            self._unfinished = element
        return _Trace(Stroke(rows["X"], rows["Y"], time, pressure), inked, element.get("id", self._count), prior)


def _touching(kind: str, rows: dict[str, Any]) -> Bools:
    """Where the pen was down. The tip switch tells, if it ever closes; else the trace's type, or its pressure."""
    usual = np.full(len(rows["X"]), kind != "penUp")
    switch = rows.get("S", rows.get("F") if kind == "indeterminate" else None)
    if switch is None or (kind != "indeterminate" and not (switch > 0).any() and not np.isnan(switch[0])):
        return usual
    last_known = np.maximum.accumulate(np.where(np.isnan(switch), 0, np.arange(len(switch))))
    return np.where(np.isnan(switch[last_known]), usual, switch[last_known] > 0)


def _path(text: str | None) -> list[int]:
    path = [int(step) for step in text.split(":", MAX_DEPTH)] if text else []
    if min(path, default=1) < 1:
        raise ValueError("from and to count from 1")
    return path


def _concatenated(pieces: list[Stroke]) -> Stroke:
    """It has the channels that all the pieces have."""
    rows: list[Any] = [
        None if any(part is None for part in parts) else np.concatenate(parts) for parts in zip(*pieces, strict=True)
    ]
    return Stroke(*rows)
