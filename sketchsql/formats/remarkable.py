"""A reMarkable page: a version 6 `.rm` file, which software 3.0 and later writes. Units are screen pixels."""

import io
import logging
from collections.abc import Iterator
from typing import Any

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Drawing, Reading, Stroke

try:
    import rmscene
    from rmscene import scene_items
    from rmscene.scene_tree import SceneTree
    from rmscene.text import TextDocument
except ImportError:
    raise SketchError("reMarkable pages need an extra: pip install 'sketchsql[remarkable]'") from None

_HEADER = b"reMarkable .lines file, version=6"
_NOT_PENS = {"HIGHLIGHTER": "highlighter strokes", "SHADER": "shader strokes", "ERASER": "eraser strokes"}
_FULL_PRESSURE = 255
_MOST_CHARACTERS = 100_000  # typed on one page, deleted ones included; rmscene makes an object of each

# The file does not say where typed text is laid out. These are the rmc converter's estimates, in pixels.
_FIRST_LINE = -88  # from the text block's y
_LINE_HEIGHT = 70
_LINE_HEIGHTS = {"HEADING": 150, "BULLET": 35, "BULLET2": 35, "CHECKBOX": 35, "CHECKBOX_CHECKED": 35}
_PAGE_ANCHOR = 100  # the y of ink that is tied to the page, not to a character

# rmscene warns of every field that is newer than itself; without a handler, Python would print them all.
logging.getLogger("rmscene").addHandler(logging.NullHandler())


def read(data: bytes, reading: Reading) -> list[Drawing]:
    if not data.startswith(_HEADER):
        raise SketchError(
            "not a version 6 reMarkable page: on a tablet with software 3.0 or later, write on the page "
            "so that it is saved again, or export it as SVG"
        )
    try:
        blocks = list(rmscene.read_blocks(io.BytesIO(data)))
        if unread := sum(isinstance(block, rmscene.UnreadableBlock) for block in blocks):
            reading.on_fault(f"{unread} of its blocks cannot be read: it is damaged, or newer than rmscene")
        tree = SceneTree()  # type: ignore[no-untyped-call]
        rmscene.build_tree(tree, blocks)
        reading.skipped.update(["typed text"] if tree.root_text else [])
        return [Drawing(list(_strokes(tree.root, 0, 0, _text_lines(tree.root_text), set(), reading)))]
    except SketchError:
        raise
    except Exception as error:  # rmscene has no exception family: it asserts, or lets Python's own through
        raise SketchError(f"the reMarkable page is damaged: {error!r}") from None


def _strokes(
    group: Any, x: float, y: float, lines: dict[Any, float], seen: set[Any], reading: Reading
) -> Iterator[Stroke]:
    """Ink that was written beside typed text is stored relative to one of its characters."""
    if not group.visible.value:
        reading.skipped["hidden layers"] += 1
        return
    if group.node_id in seen:
        raise ValueError("a group is used twice")
    seen.add(group.node_id)
    if group.anchor_id is not None:
        x += group.anchor_origin_x.value if group.anchor_origin_x else 0
        y += lines.get(group.anchor_id.value, _PAGE_ANCHOR)
    for item in group.children.values():
        if isinstance(item, scene_items.Group):
            yield from _strokes(item, x, y, lines, seen, reading)
        elif isinstance(item, scene_items.Line) and item.points:
            if reason := _NOT_PENS.get(item.tool.name.partition("_")[0]):
                reading.skipped[reason] += 1
            else:
                xs, ys, pressure = zip(
                    *((p.x + x, p.y + y, p.pressure / _FULL_PRESSURE) for p in item.points), strict=True
                )
                yield Stroke(xs, ys, pressure=pressure)


def _text_lines(text: Any) -> dict[Any, float]:
    """The y of each typed character, by its id."""
    if text is None:
        return {}
    if sum(item.deleted_length + len(str(item.value)) for item in text.items.sequence_items()) > _MOST_CHARACTERS:
        raise SketchError(f"the page has more than the limit of {_MOST_CHARACTERS:,} typed characters")
    lines: dict[Any, float] = {}
    y = text.pos_y + _FIRST_LINE
    for paragraph in TextDocument.from_scene_item(text).contents:
        lines |= dict.fromkeys([paragraph.start_id, *(key for span in paragraph.contents for key in span.i)], y)
        y += _LINE_HEIGHTS.get(paragraph.style.value.name, _LINE_HEIGHT)
    return lines
