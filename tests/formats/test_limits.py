"""Files that are hostile, damaged or not ink are refused quickly, in little memory."""

import gzip
import io
import shlex
import subprocess
import sys
import time
import tracemalloc
import zipfile

import numpy as np
import pytest

from sketchsql import Ink, SketchError, formats, limits


def zipped(name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


def uses(levels, each):
    groups = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * each + "</g>" for n in range(levels))
    return f'<svg><defs><path id="g0" d="M0 0h1v1"/>{groups}</defs><use href="#g{levels}"/></svg>'


LAUGHS = '<!DOCTYPE ink [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><ink>&b;</ink>'
ERASED = '<stroke>0 0 9 9</stroke><stroke tool="eraser" width="1e-9">0 9 9 0</stroke>'
REFUSED = {
    "entities": (lambda: LAUGHS, "entities are refused"),
    "gzip bomb": (lambda: gzip.compress(b"[" + b" " * 2**24), "unpacks to more than"),
    "zip bomb": (lambda: zipped("content.xml", b" " * 2**24), "unpacks to more than"),
    "cut gzip": (lambda: gzip.compress(b"[[[1],[2]]]")[:-9], "gzip data is damaged"),
    "cut zip": (lambda: zipped("content.xml", b"<xournal/>")[:-9], "zip archive is damaged"),
    "deep XML": (lambda: "<svg>" + "<g>" * 100_000, "nested deeper"),
    "deep JSON": (lambda: "[" * 100_000, "nested too deeply"),
    "many tags": (lambda: "<svg>" + "<g/>" * limits.MAX_NODES, "tags"),
    "many arrays": (lambda: "[" + "[]," * limits.MAX_NODES, "arrays and objects"),
    "long namespace": (lambda: f'<svg xmlns="{"n" * 10_000}"/>', "namespace"),
    "long trace": (lambda: f"<ink><trace>{'1 1,' * (limits.MAX_POINTS + 1)}</trace></ink>", "limit"),
    "use bomb": (lambda: uses(12, 10), "draws more than"),
    "use chain": (lambda: uses(500, 1), "nest deeper"),
    "use of itself": (lambda: '<svg><g id="a"><use href="#a"/></g></svg>', "refer to themselves"),
    "copied points": (lambda: uses(4, 10).replace("h1v1", "c1 9 9 9 1 0" * 99), "passes the limit"),
    "long transform": (lambda: f'<svg transform="{"scale(" * 100_000}"/>', "longer than"),
    "wide trace": (lambda: f"<ink><trace>{'1 ' * 10_000}{',1 1' * 10_000}</trace></ink>", "commas"),
    "unknown encoding": (lambda: b'<?xml version="1.0" encoding="x"?><svg>\xff</svg>', "encoding"),
    "bitmap": (lambda: b"GIF89a", "save it as PNG"),
    "OneNote": (lambda: bytes.fromhex("e4525c7b8cd8a74daeb1"), "as InkML"),
    "other zip": (lambda: zipped("a.txt", b""), "unzip it"),
    "OpenDocument": (lambda: zipped("content.xml", b"<document-content/>"), "as SVG"),
    "many members": (lambda: b"PK\3\4" + b"PK\1\2" * (limits.MAX_MEMBERS + 1), "members"),
    "cut data URL": (lambda: "data:image/png;base64,A", "data URL is damaged"),
    "data URL in another": (lambda: "data:,data:,[[[1],[2]]]", "not a known kind"),
    "thin eraser": (lambda: f"<xournal><page><layer>{ERASED}</layer></page></xournal>", "limit"),
    "other XML": (lambda: "<html/>", "<html>"),
    "prose": (lambda: "Dear diary", "not a known kind"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_quickly(name):
    make, message = REFUSED[name]
    data = make()
    tracemalloc.start()
    start = time.process_time()
    try:
        with pytest.raises(SketchError, match=message):
            formats.read_one(data)
        assert tracemalloc.get_traced_memory()[1] < 2**26
    finally:
        tracemalloc.stop()
    assert time.process_time() - start < 3


def test_the_advice_for_numpy_arrays_works(tmp_path):
    sketches = np.empty(2, object)
    sketches[:] = [np.array([[0, 0, 0], [5, 1, 1], [2, 2, 0], [0, 3, 1]], np.int16), np.array([[1, 1, 1]], np.int16)]
    np.savez(tmp_path / "cats.npz", train=sketches)
    with pytest.raises(SketchError, match="NumPy") as refusal:
        formats.read_one((tmp_path / "cats.npz").read_bytes())
    _, *arguments, _ = shlex.split(str(refusal.value).partition("ndjson: ")[2])
    lines = subprocess.check_output([sys.executable, *arguments, tmp_path / "cats.npz"])
    assert [Ink(drawing.strokes).to_json() for drawing in formats.read(io.BytesIO(lines))] == [
        "[[[0,5],[0,1]],[[7,7],[3,6]]]",
        "[[[1],[1]]]",
    ]


def test_nothing_that_a_doctype_names_is_read(tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("1 2")
    with pytest.raises(SketchError, match="entities are refused"):
        formats.read_one(f'<!DOCTYPE ink [<!ENTITY a SYSTEM "{other.as_uri()}">]><ink><trace>&a;</trace></ink>')
    assert formats.read_one(f'<!DOCTYPE ink SYSTEM "{other.as_uri()}"><ink><trace>3 4</trace></ink>').strokes


def test_readers_load_only_when_needed():
    code = "import sys, sketchsql; print({'svgelements', 'defusedxml', 'rmscene'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
