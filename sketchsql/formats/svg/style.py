"""Each element's style. tinycss2 reads CSS and its colours, and cssselect2 matches the selectors."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sketchsql.errors import SketchError
from sketchsql.limits import MAX_CSS_BYTES, MAX_CSS_STEPS

Style = dict[str, str]
Colour = tuple[float, float, float]  # red, green and blue, from 0 to 1

INITIAL = {  # the properties that are inherited
    "fill": "black",
    "fill-opacity": "1",
    "fill-rule": "nonzero",
    "clip-rule": "nonzero",
    "stroke": "none",
    "stroke-opacity": "1",
    "stroke-width": "1",
    "marker-start": "none",
    "marker-end": "none",
    "color": "black",
    "visibility": "visible",
}
NOT_INHERITED = {
    *("display", "opacity", "mix-blend-mode", "clip-path", "mask", "mask-type", "overflow", "vector-effect"),
    *("transform", "transform-origin", "transform-box", "translate", "rotate", "scale"),
    *("background", "background-color", "stop-color", "stop-opacity"),
}
_PROPERTIES = {*INITIAL, *NOT_INHERITED}
_LONGEST = 2000  # characters of a value that are looked at
_EMBEDDED = re.compile(r"base64,[\w+/=]+")  # a font in a style sheet, which can be megabytes long
_VARIABLE = re.compile(r"var\(\s*(--[-\w]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_VARIABLE_DEPTH = 8
_WIDTH = re.compile(r"\(\s*(min|max)-width\s*:\s*(\d+)px\s*\)")
_SCREEN = re.compile(r"(only\s+)?(screen|all)|\(\s*(prefers-color-scheme\s*:\s*light|color)\s*\)")
_SCREEN_WIDTH = 1280  # pixels


class Paint(NamedTuple):
    colour: Colour
    opacity: float


BLACK = Paint((0, 0, 0), 1)


class Stylesheet:
    """The styles of a document, as a light screen shows it. `@import` is not followed."""

    def __init__(self, root: Element) -> None:
        sheets = [
            _EMBEDDED.sub("", "".join(style.itertext()))
            for style in root.iter("style")
            if _on_screen(style.get("media", "all"))
        ]
        if sum(map(len, sheets)) > MAX_CSS_BYTES:
            raise SketchError(f"the style sheets are longer than the limit of {MAX_CSS_BYTES:,} characters")
        try:
            self._matched = _match(root, sheets) if sheets else {}
        except RecursionError:
            raise SketchError("the style sheet is nested too deeply") from None

    def own(self, element: Element) -> Style:
        """What an element sets: by attributes, then by rules, then by its `style`; and then what is `!important`."""
        style = {name: value.strip() for name, value in element.items() if name in _PROPERTIES}
        blocks = self._matched.get(element, [])
        if inline := element.get("style"):
            blocks = [*blocks, _inline(inline[:MAX_CSS_BYTES])]
        for important in (False, True):
            for block in blocks:
                style |= block[important]
        return {name: value for name, value in style.items() if value not in ("inherit", "unset", "")}


def resolved(own: Style, inherited: Style) -> Style:
    """`own` with its `var()`s filled in. A property that names a missing one is left out."""
    result = dict(own)
    for name in [name for name, value in own.items() if "var(" in value]:
        value = own[name]
        for _ in range(_VARIABLE_DEPTH):
            value = _VARIABLE.sub(
                lambda found: own.get(found[1]) or inherited.get(found[1]) or found[2] or "var(", value[:_LONGEST]
            )
        result[name] = value[:_LONGEST].strip()
        if "var(" in value:
            del result[name]
    return result


@lru_cache(256)
def share(text: str) -> float:
    """An opacity. As in a browser, one that cannot be read is 1."""
    with suppress(ValueError):
        return max(0.0, min(1.0, float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)))
    return 1.0


def colour(text: str, current: str = "black", unknown: Paint | None = BLACK) -> Paint | None:
    """None for no paint. `current` is the value of `currentColor`, and `unknown` that of what cannot be read."""
    text = text[:_LONGEST].lower()
    return _colour(current[:_LONGEST].lower() if text == "currentcolor" else text, unknown)


@lru_cache(1024)
def _colour(text: str, unknown: Paint | None) -> Paint | None:
    from tinycss2 import color5

    if text == "none":
        return None
    with suppress(ValueError, ArithmeticError, NotImplementedError, RecursionError):  # how it refuses an odd colour
        parsed = color5.parse_color(text)
        if parsed is not None and not isinstance(parsed, str):
            red, green, blue = np.nan_to_num(_rgb(parsed)).clip(0, 1).tolist()
            return Paint((red, green, blue), parsed.alpha) if parsed.alpha else None
    return unknown


def _rgb(parsed: Any) -> Any:
    """Wider spaces, such as display-p3, are taken for sRGB: near enough to tell ink from paper."""
    if parsed.space.endswith(("lab", "lch")) or parsed.space.startswith("xyz"):
        from skimage.color import lab2xyz, xyz2rgb

        lightness, a, b = np.clip(parsed.to("lab").coordinates, (0, -160, -160), (100, 160, 160))
        return xyz2rgb(lab2xyz(np.array([lightness, a, min(b, 1.7 * lightness + 27)])))  # no yellower than light is
    return parsed.to("srgb" if parsed.space in ("hsl", "hwb") else parsed.space).coordinates[:3]


def _match(root: Element, sheets: list[str]) -> dict[Element, list[tuple[Style, Style]]]:
    """The rules that apply to each element, the weakest first."""
    import cssselect2
    import tinycss2

    steps, most = 0, MAX_CSS_STEPS * max(sum(1 for _ in root.iter()), 2000)

    def spend(count: int) -> None:
        nonlocal steps
        steps += count
        if steps > most:
            raise SketchError(f"the style sheet's selectors take more than the limit of {most:,} steps")

    class Counted(cssselect2.ElementWrapper):  # type: ignore[misc]
        """A short selector can ask for billions of steps, and each of them looks at an element."""

        def __getattribute__(self, name: str) -> Any:
            value = object.__getattribute__(self, name)
            spend(len(value) if name in ("previous_siblings", "etree_siblings") else 1)
            return value

    matcher = cssselect2.Matcher()
    for sheet in sheets:
        for rule in _rules(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True)):
            if any(block := _declarations(rule.content)):
                with suppress(cssselect2.SelectorError, SyntaxError):  # a browser skips a rule that it cannot read
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        matcher.add_selector(selector, block)
    return {
        element.etree_element: [block for _, _, pseudo, block in matcher.match(element) if not pseudo]
        for element in (Counted.from_xml_root(root).iter_subtree() if matcher.order else ())
    }


def _rules(nodes: list[Any]) -> Iterator[Any]:
    import tinycss2

    for node in nodes:
        if node.type == "qualified-rule":
            yield node
        elif node.type == "at-rule" and node.content:
            kind, condition = node.lower_at_keyword, tinycss2.serialize(node.prelude).strip()
            supported = kind == "supports" and not condition.startswith("not")
            if kind == "layer" or supported or (kind == "media" and _on_screen(condition)):
                yield from _rules(tinycss2.parse_rule_list(node.content, skip_comments=True, skip_whitespace=True))


def _on_screen(queries: str) -> bool:
    def holds(term: str) -> bool:
        if limit := _WIDTH.fullmatch(term):
            return (limit[1] == "min") == (int(limit[2]) <= _SCREEN_WIDTH)
        return bool(_SCREEN.fullmatch(term)) or not term

    return any(
        all(map(holds, query.removeprefix("not ").split(" and "))) != query.startswith("not ")
        for query in (" ".join(query.split()) for query in queries[:_LONGEST].lower().split(","))
    )


@lru_cache(256)
def _inline(text: str) -> tuple[Style, Style]:
    try:
        return _declarations(text)
    except RecursionError:
        raise SketchError("a style is nested too deeply") from None


def _declarations(content: Any) -> tuple[Style, Style]:
    """The normal ones, and the important ones."""
    import tinycss2

    found: tuple[Style, Style] = ({}, {})
    for node in tinycss2.parse_blocks_contents(content, skip_comments=True):
        if node.type == "declaration":
            name = node.name if node.name.startswith("--") else node.lower_name
            if name in _PROPERTIES or name.startswith("--"):
                value = tinycss2.serialize(part for part in node.value if part.type != "comment")
                found[node.important][name] = value.strip()
    return found
