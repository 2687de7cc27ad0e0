"""XML as a tree, within limits. No entity is expanded, and nothing outside the file is read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from sketchsql.errors import SketchError
from sketchsql.limits import MAX_DEPTH, MAX_NODES

_LINE = "#line"  # an attribute that no file can have
_PLAIN_NAMES = {"{http://www.w3.org/XML/1998/namespace}id": "id", "{http://www.w3.org/1999/xlink}href": "href"}
_LONGEST_NAMESPACE = 1000  # characters; the parser copies it into every tag


def parse(data: bytes) -> Element:
    """The root. Tags in the root's namespace lose it, and `xml:id` and `xlink:href` become `id` and `href`."""
    if data.count(b"<") > MAX_NODES:
        raise SketchError(f"the XML has more than the limit of {MAX_NODES:,} tags")
    text: str | bytes = data
    blank_lines = 0
    # Text that has been through a clipboard or a database often declares an encoding that it no longer has.
    with suppress(UnicodeDecodeError):
        whole = data.decode(json.detect_encoding(data))
        text = whole.lstrip()
        blank_lines = whole.count("\n", 0, len(whole) - len(text))
    builder = _Builder(blank_lines)
    try:
        builder.parser.feed(text)
        root: Element = builder.parser.close()
    except DefusedXmlException:
        raise SketchError(f"line {builder.line}: XML entities are refused; save the file without them") from None
    except ParseError as error:
        raise SketchError(f"line {error.position[0] + blank_lines}: not valid XML: {ErrorString(error.code)}") from None
    except (LookupError, ValueError) as error:
        raise SketchError(f"the XML's encoding cannot be read ({error}); save it as UTF-8") from None
    return root


@contextmanager
def blame(element: Element) -> Iterator[None]:
    """Turn a value that cannot be used into an error that names the element and its line."""
    try:
        yield
    except (ValueError, ArithmeticError) as error:
        raise SketchError(f"line {element.get(_LINE)}: bad <{element.tag}>: {str(error)[:100]}") from None


class _Builder(TreeBuilder):
    def __init__(self, blank_lines: int) -> None:
        super().__init__()
        self._blank_lines = blank_lines
        self._depth = 0
        self._namespace = ""
        self.parser = DefusedXMLParser(target=self)
        self.parser.parser.specified_attributes = True  # a DTD's default would be copied into every element

    @property
    def line(self) -> int:
        return int(self.parser.parser.CurrentLineNumber) + self._blank_lines

    def start_ns(self, prefix: str, uri: str) -> None:
        if len(uri) > _LONGEST_NAMESPACE:
            raise SketchError(f"line {self.line}: a namespace is longer than {_LONGEST_NAMESPACE:,} characters")

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        if not self._depth:
            self._namespace = tag[: tag.find("}") + 1]
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise SketchError(f"line {self.line}: the XML is nested deeper than the limit of {MAX_DEPTH}")
        for name, plain in _PLAIN_NAMES.items():
            if name in attributes:
                attributes.setdefault(plain, attributes.pop(name))
        attributes[_LINE] = str(self.line)
        return super().start(tag.removeprefix(self._namespace), attributes)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag.removeprefix(self._namespace))
