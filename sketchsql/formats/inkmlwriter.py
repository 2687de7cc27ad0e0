"""Drawings as InkML that `inkml.read` gives back unchanged."""

import json
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

import numpy as np

from sketchsql.formats.drawing import Drawing, Stroke

COLLECTION = "sketchsql"  # the annotation that marks a file of several sketches, one a trace group
_CHANNELS = {
    "X": '<channel name="X" type="decimal"/>',
    "Y": '<channel name="Y" type="decimal"/>',
    "T": '<channel name="T" type="decimal" units="ms"/>',
    "F": '<channel name="F" type="decimal"/>',
}
_LAYOUTS = ("XY", "XYT", "XYF", "XYTF")


def document(drawing: Drawing) -> str:
    """One drawing. Its first layout is also the file's own, which is all that simple readers look at."""
    layouts = list(dict.fromkeys(map(_layout, drawing.strokes)))
    return "".join([_head(layouts), _body(drawing, layouts[0]), "</ink>\n"])


def collection(drawings: Iterable[Drawing]) -> Iterator[str]:
    """Any number of drawings, in pieces."""
    yield _head(_LAYOUTS) + _annotation(COLLECTION, "one sketch in each trace group")
    for drawing in drawings:
        yield f"<traceGroup>\n{_body(drawing, _LAYOUTS[0])}</traceGroup>\n"
    yield "</ink>\n"


def _head(layouts: Iterable[str]) -> str:
    first, *others = layouts
    contexts = "".join(f'<context xml:id="{layout}">{_format(layout)}</context>\n' for layout in others)
    definitions = f"<definitions>\n{contexts}</definitions>\n" if others else ""
    return f'<ink xmlns="http://www.w3.org/2003/InkML">\n{definitions}{_format(first)}\n'


def _format(layout: str) -> str:
    return f"<traceFormat>{''.join(_CHANNELS[name] for name in layout)}</traceFormat>"


def _layout(stroke: Stroke) -> str:
    return "".join(name for name, row in zip(_CHANNELS, stroke, strict=True) if row is not None)


def _body(drawing: Drawing, default_layout: str) -> str:
    notes = {"truth": drawing.label, "writer": drawing.author, "meta": drawing.meta}
    lines = [_annotation(kind, value) for kind, value in notes.items() if value is not None]
    for stroke in drawing.strokes:
        context = "" if _layout(stroke) == default_layout else f' contextRef="#{_layout(stroke)}"'
        rows = [map(_decimal, np.asarray(row, float).tolist()) for row in stroke if row is not None]
        lines.append(f"<trace{context}>{', '.join(map(' '.join, zip(*rows, strict=True)))}</trace>\n")
    return "".join(lines)


def _decimal(value: float) -> str:
    text = repr(value).removesuffix(".0")
    return np.format_float_positional(value, trim="-") if "e" in text else text


def _annotation(kind: str, value: Any) -> str:
    """Text that XML would change or cannot hold (spaces at its ends, control characters) is written as JSON."""
    if isinstance(value, str) and value and value.isprintable() and value == value.strip():
        return f'<annotation type="{kind}">{escape(value, quote=False)}</annotation>\n'
    return f'<annotation type="{kind}" encoding="json">{escape(json.dumps(value), quote=False)}</annotation>\n'
