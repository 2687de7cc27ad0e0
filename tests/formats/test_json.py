"""Quick, Draw!, plain JSON and data URLs."""

import base64
import gzip
import io
import json
from urllib.parse import quote

import pytest

from sketchsql import Ink, SketchError, formats

STROKES = [[[0, 10], [5, 6]]]


def read(text, name="", **options):
    return list(formats.read(io.BytesIO(text.encode()), name, reading=formats.Reading(**options)))


def ink(value, format=None):
    return Ink(formats.read_one(json.dumps(value), format).strokes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_ndjson(pack, encoding):
    record = {"word": "façade", "writer": 7, "key_id": "007", "drawing": STROKES}
    text = f"\r\n{json.dumps(record, ensure_ascii=False)}\r\n\r\n{STROKES}"
    first, second = formats.read(io.BytesIO(pack(text.encode(encoding))))
    assert (first.label, first.author, first.meta, first.place) == ("façade", "7", {"key_id": "007"}, "line 2")
    assert Ink(first.strokes) == Ink(second.strokes) == Ink(STROKES)


def test_ndjson_is_streamed():
    stream = io.BytesIO(f"{STROKES}\n".encode() * 100_000)
    next(formats.read(stream))
    assert stream.tell() < 200_000


def test_bad_lines_cost_no_others():
    faults = []
    drawings = read(f'{{"drawing": [\n{STROKES}\n{{"word": "a"}}\n{STROKES}', "a.ndjson", on_fault=faults.append)
    assert [drawing.place for drawing in drawings] == ["line 2", "line 4"]
    assert [fault[:7] for fault in faults] == ["line 1:", "line 3:"]


def test_one_value_may_take_many_lines():
    records = [{"label": name, "drawing": STROKES} for name in "ab"]
    for name in ("a.json", "a.ndjson"):
        assert [drawing.label for drawing in read(json.dumps(records, indent=1), name)] == ["a", "b"]


def test_pairs_need_their_format_named():
    pairs = [[[0, 5], [10, 6], [1, 1], [2, 2]]]
    with pytest.raises(SketchError, match="points"):
        ink(pairs)
    assert ink(pairs, "points") == Ink([[[0, 10, 1, 2], [5, 6, 1, 2]]])


@pytest.mark.parametrize(
    ("data", "format", "message"),
    [
        ("", None, "empty"),
        ("[]", None, "empty"),
        (f"{STROKES}\n{STROKES}", None, "several"),
        ("[]", "dxf", "unknown format"),
    ],
)
def test_read_one_needs_exactly_one(data, format, message):
    with pytest.raises(SketchError, match=message):
        formats.read_one(data, format)


@pytest.mark.parametrize(
    "url",
    [
        f"data:application/json,{quote(str(STROKES))}",
        f"\ufeffDATA:;charset=utf-8;BASE64,{base64.encodebytes(gzip.compress(str(STROKES).encode())).decode()}",
        f"data:;base64,{base64.urlsafe_b64encode(b'<ink><trace>0 5,10 6</trace></ink>').decode().rstrip('=')}",
    ],
)
def test_data_urls(url):
    assert Ink(formats.read_one(url).strokes) == Ink(STROKES)
