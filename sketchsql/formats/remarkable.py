"""A reMarkable page: a version 6 `.rm` file, which software 3.0 and later writes. Units are screen pixels."""

import io
import logging
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sketchsql.errors import SketchError
from sketchsql.formats.drawing import Drawing, Reading, Stroke
from sketchsql.formats.page import Page

try:
    import rmscene
    from rmscene import scene_items
    from rmscene.scene_tree import SceneTree
    from rmscene.tagged_block_common import UnexpectedBlockError
    from rmscene.tagged_block_reader import BlockOverflowError
    from rmscene.text import TextDocument
except ImportError:
    raise SketchError(
        "reMarkable pages need the extra sketchsql[remarkable], which is one package: pip install 'rmscene>=0.8'"
    ) from None

_HEADER = b"reMarkable .lines file, version=6"
_NOT_PENS = {"HIGHLIGHTER": "highlighter strokes", "SHADER": "shader strokes", "ERASER": "eraser strokes"}
# rmscene has no exception family: it asserts, or lets Python's own through.
_DAMAGE = (
    *(ArithmeticError, AssertionError, AttributeError, EOFError, LookupError, RuntimeError, TypeError, ValueError),
    *(struct.error, UnexpectedBlockError, BlockOverflowError),
)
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
    return [page(data, reading).drawing()]


def page(data: bytes, reading: Reading) -> Page:
    if not data.startswith(_HEADER):
        raise SketchError(
            "not a version 6 reMarkable page: on a tablet with software 3.0 or later, write on the page "
            "so that it is saved again, or export it as SVG"
        )
    try:
        blocks = list(_blocks(data))
        if unread := sum(block is None for block in blocks):
            reading.on_fault(f"{unread} of its blocks cannot be read: it is damaged, or newer than rmscene")
        tree = SceneTree()  # type: ignore[no-untyped-call]
        rmscene.build_tree(tree, filter(None, blocks))
        gathered = Page(reading)
        _add_ink(gathered, tree.root, 0, 0, _add_text(gathered, tree.root_text), set())
        return gathered
    except _DAMAGE as error:
        raise SketchError(f"the reMarkable page is damaged: {error!r}") from None


def _blocks(data: bytes) -> Iterator[Any]:
    """None for one that cannot be read. rmscene's own loop would take the caller's timeout for such a block."""
    file = io.BytesIO(data)
    reader = rmscene.TaggedBlockReader(file)
    reader.read_header()
    while True:
        with reader.read_block() as header:
            if header is None:
                return
            kind, block = rmscene.Block.lookup(header.block_type), None
            with suppress(*_DAMAGE):
                block = kind.from_stream(reader) if kind else None
            if block is None:
                file.seek(header.offset)
                reader.data.read_bytes(header.size)
        yield block


def _add_ink(page: Page, group: Any, x: float, y: float, lines: dict[Any, float], seen: set[Any]) -> None:
    """Ink that was written beside typed text is stored relative to one of its characters."""
    if not group.visible.value:
        page.reading.skipped["hidden layers"] += 1
        return
    if group.node_id in seen:
        raise ValueError("a group is used twice")
    seen.add(group.node_id)
    if group.anchor_id is not None:
        x += group.anchor_origin_x.value if group.anchor_origin_x else 0
        y += lines.get(group.anchor_id.value, _PAGE_ANCHOR)
    for name, item in group.children.items():
        if isinstance(item, scene_items.Group):
            _add_ink(page, item, x, y, lines, seen)
        elif isinstance(item, scene_items.Line) and item.points:
            if reason := _NOT_PENS.get(item.tool.name.partition("_")[0]):
                page.reading.skipped[reason] += 1
            else:
                xs, ys, pressure = zip(
                    *((p.x + x, p.y + y, p.pressure / _FULL_PRESSURE) for p in item.points), strict=True
                )
                page.add([Stroke(xs, ys, pressure=pressure)], f"{name.part1}:{name.part2}")


def _add_text(page: Page, text: Any) -> dict[Any, float]:
    """Returns the y of each typed character, by its id."""
    if text is None:
        return {}
    if sum(item.deleted_length + len(str(item.value)) for item in text.items.sequence_items()) > _MOST_CHARACTERS:
        raise SketchError(f"the page has more than the limit of {_MOST_CHARACTERS:,} typed characters")
    page.reading.skipped["typed text"] += 1
    lines: dict[Any, float] = {}
    y = text.pos_y + _FIRST_LINE
    for paragraph in TextDocument.from_scene_item(text).contents:
        lines |= dict.fromkeys([paragraph.start_id, *(key for span in paragraph.contents for key in span.i)], y)
        page.add_text(str(paragraph))
        y += _LINE_HEIGHTS.get(paragraph.style.value.name, _LINE_HEIGHT)
    return lines
