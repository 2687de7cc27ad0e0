"""A contact sheet: many sketches in one SVG picture."""

from collections.abc import Iterable, Sequence
from html import escape

from sketchsql.ink import Ink
from sketchsql.thumbnail import original

Cell = tuple[Ink, str] | tuple[Ink, str, bytes | None]  # ink, caption, and the original picture to show in its place

_CELL = 120  # pixels along a cell's side, without its caption
_INK = 96  # pixels along a sketch's longer side
_LINE = 14  # pixels from one line of a caption to the next
_LETTERS = 20  # that fit on a line
_LINES = 3  # of a caption


def contact_sheet(rows: Iterable[Sequence[Cell]]) -> str:
    """An SVG picture of rows of cells. A caption may have up to three lines; long ones are cut short."""
    cells, width, top = [], _CELL, 0
    for row in rows:
        captions = [str(cell[1]).splitlines()[:_LINES] for cell in row]
        for column, (cell, lines) in enumerate(zip(row, captions, strict=True)):
            cells.append(f'<g transform="translate({column * _CELL} {top})">{_centred(cell)}{_caption(lines)}</g>')
        width = max(width, len(row) * _CELL)
        top += _CELL + _LINE * max(map(len, captions), default=0)
    height = top or _CELL
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'color="#111" font-family="sans-serif" font-size="11" text-anchor="middle">\n'
        f'<rect width="{width}" height="{height}" fill="white"/>\n' + "\n".join(cells) + "\n</svg>\n"
    )


def _centred(cell: Cell) -> str:
    ink = cell[0]
    if len(cell) == 3 and (shown := original(cell[2], _INK)):
        return f'<g transform="translate({(_CELL - _INK) // 2} {(_CELL - _INK) // 2})">{shown}</g>'
    x0, y0, x1, y1 = ink.box
    longest = max(x1 - x0, y1 - y0)
    x, y = ((_CELL - (side / longest * _INK if longest else 0)) / 2 for side in (x1 - x0, y1 - y0))
    return f'<g transform="translate({x:.0f} {y:.0f})">{ink.to_svg(_INK)}</g>'


def _caption(lines: list[str]) -> str:
    texts = []
    for number, line in enumerate(lines):
        short = line if len(line) <= _LETTERS else line[: _LETTERS - 1] + "…"
        shown = "".join(letter if letter.isprintable() else " " for letter in short)  # XML forbids control characters
        texts.append(f'<text x="{_CELL // 2}" y="{_CELL + 4 + number * _LINE}" fill="#444">{escape(shown)}</text>')
    return "".join(texts)
