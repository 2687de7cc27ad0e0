"""What Excalidraw and tldraw share: shapes that stand on a page or in its frames."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.hiding import clip
from sketchsql.formats.page import Page


class Frame(NamedTuple):
    """It shows only what is inside it. Its own border is not ink."""

    id: str
    name: str | None
    corner: complex
    size: complex
    turn: complex = 1


class Shape(NamedTuple):
    id: object
    strokes: list[Stroke]
    text: object = None
    groups: Sequence[Hashable] = ()
    frames: Sequence[Frame] = ()  # those that hold it, outermost first


def page(shapes: Sequence[Shape], reading: Reading) -> Page:
    gathered = Page(reading)
    for shape in shapes:
        strokes = shape.strokes
        for frame in shape.frames:
            strokes = clip(strokes, frame.corner, frame.size, frame.turn, reading)
        gathered.add(strokes, shape.id, [*shape.groups, *(frame.id for frame in shape.frames)])
        gathered.add_text(shape.text)
    return gathered


def frames(shapes: Sequence[Shape], reading: Reading) -> list[Drawing]:
    """If the file is to be split and has frames, one drawing for each, labelled by its name."""
    members: dict[Frame, list[Shape]] = {}
    for shape in shapes if reading.groups else ():
        if shape.frames:
            members.setdefault(shape.frames[-1], []).append(shape)
    if members and (loose := sum(bool(shape.strokes) for shape in shapes if not shape.frames)):
        reading.skipped["shapes outside frames"] += loose
    return [
        page(own, reading).drawing("frame", number, label=frame.name, key=frame.id)
        for number, (frame, own) in enumerate(members.items(), 1)
    ]
