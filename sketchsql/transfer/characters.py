"""The value of `--chars`: which characters of a font to import."""

import re
import sys

from sketchsql.errors import SketchError

_CODE = r"(?:U\+|0x)([0-9a-f]{1,6})"
_PART = re.compile(rf"{_CODE}(?:(?:-|\.\.)(?:U\+|0x)?([0-9a-f]{{1,6}}))?|([^,\s])-([^,\s])|([^,\s])", re.IGNORECASE)
_BARE_CODES = re.compile(r"(?:^|[,\s])([0-9a-f]{4,5})-([0-9a-f]{4,5})(?=$|[,\s])", re.IGNORECASE)


def code_points(text: str) -> frozenset[int]:
    """Characters, code points and ranges of either. Commas and spaces only separate them.

    >>> "".join(map(chr, sorted(code_points("a-c, xz U+0030-0032"))))
    '012abcxz'
    """
    codes: set[int] = set()
    for part in _PART.finditer(_BARE_CODES.sub(r" U+\1-\2", text)):
        low, high, first, last, single = part.groups()
        start, end = (int(low, 16), int(high or low, 16)) if low else (ord(first or single), ord(last or single))
        if not start <= end <= sys.maxunicode:
            raise SketchError(f"{part[0]!r} is not a range of characters; write one as a-z or U+2190-21FF")
        codes.update(range(start, end + 1))
    if not codes:
        raise SketchError("no characters are named; write them as a-z or U+2190-21FF")
    return frozenset(codes)
