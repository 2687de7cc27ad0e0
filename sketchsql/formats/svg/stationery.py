"""What is on a page without being a part of the drawing: its paper, ruling, highlighting and typeset text."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from statistics import median

import numpy as np

from sketchsql.arrays import Points
from sketchsql.formats.svg.geometry import Box, join
from sketchsql.formats.svg.shape import Shape
from sketchsql.formats.svg.style import Colour, Paint

WHITE, BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
UNSEEN = 0.06  # the least difference in a channel at which two colours can be told apart
_COVERS = 0.95  # of the page's width and height: a filled rectangle this large is the paper
_PALE = 0.2  # a difference from white: a sheet this pale is paper even with nothing on it
_FAINT = 0.55  # a difference in brightness from the paper: ruling and highlighters have less
_COLOURFUL = 0.3  # between a colour's highest channel and its lowest
_TRANSLUCENT = 0.7  # opacity
_BROAD = 2.5  # pen widths: a highlighter is at least this wide
_USUAL_PEN = 2  # units, where there is no pen to compare with
_SPANS = 0.75  # of the page: the least length of a ruled line, which may stop at the margins
_HAIRLINE = 0.006  # of the page: the greatest width of a ruled line or a dot
_RULES = 3, 8  # the fewest ruled lines: if they are fainter than the ink, and if they are only unlike it or faint
_DOTS = 50  # the fewest on dotted paper


def seen(paint: Paint, under: Colour) -> Colour:
    red, green, blue = (b + (a - b) * paint.opacity for a, b in zip(paint.colour, under, strict=True))
    return red, green, blue


def contrast(paint: Paint | None, under: Colour) -> float:
    return max(abs(a - b) for a, b in zip(paint.colour, under, strict=True)) * paint.opacity if paint else 0


def on_paper(
    shapes: list[Shape], page: Box, background: Paint | None, skipped: Counter[str]
) -> tuple[list[Shape], Colour]:
    """The shapes less the paper and what it hides, and its colour. White art with no paper is meant for a dark one."""
    paper = background and seen(background, WHITE)
    kept: list[Shape] = []
    paints = {paint for shape in shapes for paint in (shape.fill, shape.stroke)}

    @cache
    def is_paper(sheet: Paint) -> bool:
        """A dark sheet with nothing on it is a symbol, such as a minus sign, on a page that is cut to fit."""
        if skipped["typed text"] or contrast(sheet, WHITE) < _PALE:
            return True
        return any(contrast(paint, sheet.colour) >= UNSEEN for paint in paints)

    for shape in shapes:
        if shape.fill and _covers(shape, page) and is_paper(shape.fill):
            paper = seen(shape.fill, paper or WHITE)
            skipped["backgrounds"] += 1
            kept = kept if shape.fill.opacity < 1 else []
            kept += [replace(shape, fill=None)] if shape.stroke else []
        else:
            kept.append(shape)
    if paper is None and not any(_shows(shape, WHITE) for shape in kept):
        return kept, BLACK
    return kept, paper or WHITE


def _covers(shape: Shape, page: Box) -> bool:
    on = shape.box.cut(page).cut(shape.window)
    large = on.width >= _COVERS * page.width and on.height >= _COVERS * page.height
    return large and not shape.stencils and shape.is_rectangle


def _shows(shape: Shape, paper: Colour) -> bool:
    return max(contrast(shape.fill, paper), contrast(shape.stroke, paper)) >= UNSEEN


def _strength(shape: Shape, paper: Colour) -> float:
    """How much darker or lighter than the paper it looks."""
    paint = shape.stroke or shape.fill
    assert paint
    red, green, blue = (a - b for a, b in zip(paint.colour, paper, strict=True))
    return abs(0.3 * red + 0.59 * green + 0.11 * blue) * paint.opacity


def without_highlighters(shapes: list[Shape], paper: Colour, skipped: Counter[str]) -> list[Shape]:
    """A highlighter is faint, and much broader than the pen; as a filled shape, it is a translucent colour."""
    strong = [shape for shape in shapes if _strength(shape, paper) >= _FAINT]
    pen = median([shape.width for shape in strong if shape.stroke] or [_USUAL_PEN])

    def highlights(shape: Shape) -> bool:
        paint = shape.stroke or shape.fill
        if not paint or _strength(shape, paper) >= _FAINT or contrast(paint, paper) < UNSEEN:
            return False
        colourful, translucent = max(paint.colour) - min(paint.colour) > _COLOURFUL, paint.opacity < _TRANSLUCENT
        if not shape.stroke:
            return colourful and translucent and bool(strong)
        return shape.width >= _BROAD * pen and ((colourful or translucent) if strong else (colourful and translucent))

    return _without(shapes, {shape for shape in shapes if highlights(shape)}, "highlighter strokes", skipped)


def without_ruling(shapes: list[Shape], page: Box, paper: Colour, skipped: Counter[str]) -> list[Shape]:
    """Ruling is long, thin lines or a grid of dots, evenly spaced, in a paint that nothing else has."""
    if page.size == np.inf or sum(len(shape.lines) for shape in shapes) < _RULES[0]:
        return shapes
    styles = defaultdict(list)
    for shape in shapes:
        styles[shape.stroke or shape.fill, round(shape.width / page.size, 6)].append(shape)
    marks = {style: found for style, alike in styles.items() if (found := _marks(alike, page))}
    ink = max((_strength(styles[style][0], paper) for style in styles.keys() - marks), default=0)

    def rules(shape: Shape, rows: list[float], columns: list[float], dots: int) -> bool:
        strength, lines = _strength(shape, paper), max(_evenly_spaced(rows), _evenly_spaced(columns))
        if dots:
            return dots >= _DOTS and lines >= _RULES[0] and strength < max(ink, _FAINT)
        return lines >= _RULES[0] if strength < ink - UNSEEN else lines >= _RULES[1] and (ink > 0 or strength < _FAINT)

    ruled = any(rules(styles[style][0], *found) for style, found in marks.items())
    ruling = {  # with the margin, which is one line in a colour of its own
        shape
        for style, found in marks.items()
        if ruled and (rules(styles[style][0], *found) or _strength(styles[style][0], paper) < max(ink - UNSEEN, _FAINT))
        for shape in styles[style]
    }
    return _without(shapes, ruling, "ruled lines", skipped)


def _marks(shapes: list[Shape], page: Box) -> tuple[list[float], list[float], int] | None:
    """The heights of level lines, the places of upright ones, and the number of dots; None if there is more."""
    rows, columns, dots, thin = [], [], 0, _HAIRLINE * page.size
    for box in (Box.around([line]) for shape in shapes for line in shape.lines):
        long = box.width >= _SPANS * page.width or box.height >= _SPANS * page.height
        if (min(box.width, box.height) if long else box.size) > thin:
            return None
        dots += not long
        if box.height <= thin:
            rows.append(box.top)
        if box.width <= thin:
            columns.append(box.left)
    return rows, columns, dots


def _evenly_spaced(places: list[float]) -> int:
    """How many different places there are, if most are the same distance from the next; or else 0."""
    gaps = np.diff(np.unique(places))
    gaps = gaps[gaps > gaps.max(initial=0) / 100]
    even = len(gaps) and np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.1) > 0.7
    return len(gaps) + 1 if even else 0


def without_text(shapes: list[Shape], paper: Colour, skipped: Counter[str]) -> list[Shape]:
    """Typeset text is left out of a drawing. Alone, or with only the bars of a formula, it is a symbol to be traced."""
    letters = [shape for shape in shapes if shape.origin.is_text]
    if not letters:
        return shapes
    near = join([letter.box for letter in letters])
    near = near.grown(near.size / 2)
    others = [shape for shape in shapes if not shape.origin.is_text and _shows(shape, paper)]
    if all(near.holds(shape.box) and (shape.is_rectangle or all(map(_is_bar, shape.lines))) for shape in others):
        return shapes
    return _without(shapes, set(letters), "outlined letters", skipped)


def _is_bar(line: Points) -> bool:
    move = line[-1] - line[0]
    return len(line) == 2 and not move.real * move.imag


def _without(shapes: list[Shape], unwanted: set[Shape], what: str, skipped: Counter[str]) -> list[Shape]:
    if unwanted:
        skipped[what] += len(unwanted)
    return [shape for shape in shapes if shape not in unwanted]
