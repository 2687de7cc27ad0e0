"""As much of CSS as tells whether an SVG shape can be seen, and in what colour."""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

import svgelements

Style = dict[str, str]

INITIAL = {  # the properties that are inherited
    "fill": "black",
    "fill-rule": "nonzero",
    "stroke": "none",
    "color": "black",
    "visibility": "visible",
    "fill-opacity": "1",
    "stroke-opacity": "1",
    "stroke-width": "1",
}
_PROPERTIES = {*INITIAL, "display", "opacity"}
_ZERO = re.compile(r"(0+(\.0*)?|\.0+)(%|[a-z]{2})?")
_LONGEST = 100  # characters of a value that are looked at
_COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.DOTALL)


class Stylesheet:
    """Rules for tags, classes and ids. Of a selector like `g .pen`, only the last part is matched."""

    def __init__(self, root: Element) -> None:
        self._rules: dict[str, tuple[int, Style]] = {}  # by selector: its last place in the sheet, and what it sets
        css = _COMMENT.sub("", "".join(style.text or "" for style in root.iter("style")))
        for place, rule in enumerate(css.split("}")):
            selectors, _, body = rule.rpartition("{")
            declarations = _declarations(body)
            if "{" not in selectors:  # the start of an @media block
                for *_, last in filter(None, map(str.split, selectors.split(","))):
                    self._rules[last] = place, self._rules.get(last, (0, {}))[1] | declarations

    def own(self, element: Element) -> Style:
        """What an element sets: by its attributes, then by rules from the least specific up, then by its `style`."""
        style = {name: value.strip().lower() for name, value in element.items() if name in _PROPERTIES}
        if self._rules:
            tag, classes = element.tag, [f".{name}" for name in element.get("class", "").split()]
            for equals in (["*"], [tag], classes, [tag + name for name in classes], [f"#{element.get('id')}"]):
                for _, declarations in sorted(filter(None, map(self._rules.get, equals)), key=lambda rule: rule[0]):
                    style |= declarations
        style |= _declarations(element.get("style", ""))
        return {name: value[:_LONGEST] for name, value in style.items() if value not in ("inherit", "")}


def hides(own: Style) -> bool:
    """Whether an element and everything in it is unseen."""
    return own.get("display") == "none" or bool(_ZERO.fullmatch(own.get("opacity", "1")))


def paint(style: Style, name: str) -> int | None:
    """The RGB colour of the 'stroke' or the 'fill'; None if it cannot be seen."""
    amounts = style[f"{name}-opacity"], style.get(f"{name}-width", "1")
    if style["visibility"] in ("hidden", "collapse") or any(map(_ZERO.fullmatch, amounts)):
        return None
    return _colour(style["color"] if style[name] == "currentcolor" else style[name])


@lru_cache(256)
def _colour(text: str) -> int | None:
    colour = svgelements.Color(text)
    return int(colour.rgb) if colour.alpha else None


def _declarations(text: str) -> Style:
    pairs = (map(str.strip, part.partition(":")) for part in text.lower().replace("!important", "").split(";"))
    return {name: value for name, _, value in pairs if name in _PROPERTIES}
