"""A page as an SVG picture, with a labelled box round each symbol."""

from collections.abc import Sequence
from html import escape

from sketchsql.cli.output import printable
from sketchsql.ink import Ink
from sketchsql.results import Symbol

_SIZE = 1000  # pixels along the page's longer side
_MARGIN = 24  # pixels, which leave room for a label above the page
_PAD = 5  # pixels between a symbol and its box
_LETTER = 8  # pixels that a label's letter takes, at most
_COLOURS = ("#d9480f", "#1864ab", "#2b8a3e", "#862e9c", "#a61e4d", "#0b7285", "#8f6b00", "#5f3dc4")


def page_picture(page: Ink, symbols: Sequence[Symbol]) -> str:
    left, top, right, bottom = page.box
    scale = _SIZE / (max(right - left, bottom - top) or 1)
    width, height = (right - left) * scale + 2 * _MARGIN, (bottom - top) * scale + 2 * _MARGIN
    colours, marks = dict[str, str](), []
    for symbol in symbols:
        colour = colours.setdefault(symbol.label, _COLOURS[len(colours) % len(_COLOURS)])
        x0, y0, x1, y1 = symbol.box
        x, y, text = (x0 - left) * scale - _PAD, (y0 - top) * scale - _PAD, printable(symbol.label)
        width = max(width, x + _LETTER * len(text) + _MARGIN)
        marks.append(
            f'<rect x="{x:.0f}" y="{y:.0f}" width="{(x1 - x0) * scale + 2 * _PAD:.0f}" '
            f'height="{(y1 - y0) * scale + 2 * _PAD:.0f}" fill="{colour}" fill-opacity="0.08" stroke="{colour}"/>'
            f'<text x="{x:.0f}" y="{y - 4:.0f}" fill="{colour}">{escape(text)}</text>'
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" color="#111" font-family="sans-serif" font-size="13">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n<g transform="translate({_MARGIN} {_MARGIN})">\n'
        + "\n".join([page.to_svg(_SIZE), *marks])
        + "\n</g>\n</svg>\n"
    )
