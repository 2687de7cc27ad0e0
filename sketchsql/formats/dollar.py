"""The gesture logs of the $1 and $N recognizers: a `<Gesture>` of `<Point>`s, or of `<Stroke>`s of them."""

import re
from xml.etree.ElementTree import Element

from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.xmltree import blame

_REPETITION = re.compile(r"(?<=.)(~\d+|[-_]?\d\d)$")  # "arrow01" and "arrow~01" are a subject's first arrow


def read(root: Element, reading: Reading) -> list[Drawing]:
    strokes = [_stroke(points) for parent in [root, *root.findall("Stroke")] if (points := parent.findall("Point"))]
    meta = {name: root.get(name) for name in ("Name", "Speed", "InputType") if name in root.attrib}
    return [Drawing(strokes, _REPETITION.sub("", root.get("Name", "")) or None, root.get("Subject"), meta or None)]


def _stroke(points: list[Element]) -> Stroke:
    names = ["X", "Y", "T"] if "T" in points[0].attrib else ["X", "Y"]
    rows = []
    for point in points:
        try:
            rows.append([float(point.attrib[name]) for name in names])
        except KeyError, ValueError:
            with blame(point):
                raise ValueError(f"it needs a number for each of {', '.join(names)}") from None
    return Stroke(*zip(*rows, strict=True))
