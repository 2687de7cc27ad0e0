"""Text that JavaScript's lz-string compressed to base64: LZW over UTF-16 units, with codes of growing width."""

import base64
import re

from sketchsql.errors import SketchError
from sketchsql.formats.streams import check_unpacked, most_unpacked

_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))  # a code's lowest bit comes first
_LITERAL_BITS = (8, 16)  # after the codes 0 and 1
_END = 2


def from_base64(text: str) -> str:
    letters = re.sub(r"[^A-Za-z0-9+/]", "", text)
    data = base64.b64decode(letters + "A" * (-len(letters) % 4)).translate(_REVERSED)
    at = 0

    def take(bits: int) -> int:
        nonlocal at
        if at + bits > 8 * len(data):
            raise SketchError("the compressed drawing is cut short")
        start, shift = divmod(at, 8)
        at += bits
        return int.from_bytes(data[start : start + 5], "little") >> shift & (1 << bits) - 1

    phrases = [b""] * (_END + 1)
    previous, unpacked, most = b"", bytearray(), 2 * most_unpacked(len(data))
    while (code := take(len(phrases).bit_length())) != _END:
        if code < _END:
            phrase = take(_LITERAL_BITS[code]).to_bytes(2, "little")
            phrases.append(phrase)
        elif code < len(phrases):
            phrase = phrases[code]
        elif code == len(phrases) and previous:
            phrase = previous + previous[:2]
        else:
            raise SketchError("the compressed drawing is damaged")
        if previous:
            phrases.append(previous + phrase[:2])
        previous = phrase
        unpacked += phrase
        if len(unpacked) > most:
            check_unpacked(len(unpacked) // 2, len(data))
    return unpacked.decode("utf-16-le", "replace")
