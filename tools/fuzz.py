"""Fuzz the ink blob decoder and the file readers with atheris. Only SketchError may come out, and no warning.

    python tools/fuzz.py svg -max_total_time=600 [CORPUS_FOLDER ...]

What follows the target goes to libFuzzer. It starts from a small file of each kind, written below.
"""

import base64
import gzip
import io
import json
import pkgutil
import re
import sys
import tempfile
import warnings
import zipfile
import zlib
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sketchsql", "svgelements"]):
    from sketchsql import Ink, SketchError, formats
    from sketchsql.ink import as_ink, blob

    for module in pkgutil.walk_packages(formats.__path__, "sketchsql.formats."):
        import_module(module.name)

HEADER = 15  # bytes of an ink blob before its zlib stream
POINTS = [{"x": 0.5, "y": 2, "time": 10, "pressure": 0.5}, {"x": 300, "y": -4, "time": 20, "pressure": 1}]
BLOB = Ink([POINTS, [[1, 2], [3, 4]]]).to_blob()
SHAPE = {"x": 1, "y": 2, "width": 9, "height": 4, "angle": 1, "roundness": {"type": 3}, "startArrowhead": "dot"}
SHAPE |= {"points": [[0, 0], [5, 5], [9, 0]], "pressures": [1, 1, 1], "id": "f", "frameId": "f", "groupIds": ["g"]}
ELEMENTS = [SHAPE | {"type": kind} for kind in ("arrow", "diamond", "ellipse", "freedraw", "frame")]
NOTEBOOK = b"""<xournal><page><layer><stroke tool="pen" width="2 1 1">0 0 1 1 2 0</stroke><text>a</text>
<stroke tool="eraser" width="1">1 0 1 2</stroke></layer></page></xournal>"""
INKML = b"""<ink><definitions><context id="c"><inkSource><traceFormat><channel name="X" units="cm"/>
<channel name="Y" orientation="-ve"/><channel name="F" max="9"/><channel name="T" units="s"/></traceFormat>
<channelProperty channel="X" name="resolution" value="10" units="1/in"/></inkSource></context><brush id="b">
<brushProperty name="transparency" value="0"/></brush></definitions><annotation type="meta" encoding="json">{}
</annotation><trace id="t" contextRef="#c" brushRef="#b" timeOffset="1">1 2 3 4,'1'-2 * ?,"1-1 #A!2</trace>
<traceGroup><annotation type="truth">a</annotation><traceView traceDataRef="t" from="1" to="2"/></traceGroup></ink>"""
INKML_VIEWS = b"""<ink><context><canvas><traceFormat><channel name="X" units="mm"/></traceFormat></canvas>
<canvasTransform><mapping type="unknown"/><mapping type="affine"><affine>0 1 2, 3 0 4</affine></mapping>
</canvasTransform><traceFormat><channel name="X"/><channel name="Y"/><channel name="S"/></traceFormat></context>
<traceGroup id="g"><trace id="a" continuation="begin">0 0,1 1 F,2 2 T</trace><trace priorRef="#a">3 3 T</trace>
</traceGroup><traceView traceDataRef="g" from="1:2" to="2"/></ink>"""
MEMBER = b"\n====\n"
BOX = b'<off x="1" y="2"/><ext cx="3" cy="4"/>'
PART = b'<contentPart xmlns:r="relationships" r:id="i"><xfrm rot="9" flipH="1">%b</xfrm></contentPart>' % BOX
LINKS = b'<Relationships><Relationship Id="i" Target="%b"/></Relationships>'
DECK = {
    "ppt/presentation.xml": b'<p xmlns:r="relationships"><sldIdLst><sldId id="1" r:id="i"/></sldIdLst></p>',
    "ppt/_rels/presentation.xml.rels": LINKS % b"s",
    "ppt/s": b'<s><grpSp><grpSpPr><xfrm>%b<chExt cx="1" cy="2"/></xfrm></grpSpPr>%b</grpSp></s>' % (BOX, PART),
    "ppt/_rels/s.rels": LINKS % b"ink/ink1.xml",
    "ppt/ink/ink1.xml": b"<ink><trace>0 0, 1 2</trace></ink>",
}
DOCUMENT = {
    "word/document.xml": b"<d><p><t>a</t><anchor><positionH><posOffset>1</posOffset></positionH>%b</anchor></p></d>"
    % PART,
    "word/_rels/document.xml.rels": LINKS % b"ink/ink1.xml",
    "word/ink/ink1.xml": DECK["ppt/ink/ink1.xml"],
}
PAGES = b'{"cPages": {"pages": [{"id": "a", "idx": {"value": "b"}, "deleted": {"value": 0}}]}}'
SVGS = [
    b'<svg><path d="M1 1l2 2h1V3c1 1 2 2 3 1s1 1 2 2Q1 2 3 4t1 1a5 3 20 0 1 4 4z"/></svg>',
    b"""<svg viewBox="0 0 9 9"><style>.a{stroke:#f00;fill:rgb(1,2,3)}</style><rect width="9" height="100%" rx="1mm"/>
<g class="a" transform="rotate(9,1,1) skewX(2) matrix(1 0 0 1 2 3)" style="color:hsl(1,2%,3%)"><circle r="2"/>
<line x2="1"/><ellipse rx="1" ry="2"/></g></svg>""",
    b"""<svg width="9" height="9"><symbol id="s" viewBox="0 0 1 1" preserveAspectRatio="xMinYMax slice">
<polygon points="0,0 1,1 0,1"/></symbol><switch><use href="#s" x="1" width="5" transform="scale(2)"/></switch></svg>""",
]


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def unzipped(members):
    """An archive as `fuzz_archive` takes it, in which a change to a member breaks no checksum."""
    return [MEMBER.join(part for name, data in members.items() for part in (name.encode(), data))]


def tldraw(version, segment):
    props = {"w": 50, "h": 30, "segments": [segment], "isPen": True, "bend": 9, "arrowheadEnd": "dot", "scale": 1}
    props |= {"start": POINTS[0], "end": POINTS[1], "points": POINTS * 2, "spline": "cubic", "text": "a"}
    kinds = [("frame", "p", {}), ("draw", "frame", {}), ("geo", "p", {"geo": "cloud"}), ("arrow", "p", {})]
    kinds += [("line", "geo", {}), ("note", "p", {"richText": {"content": [{"text": "b"}]}})]
    shapes = [
        {"typeName": "shape", "id": kind, "type": kind, "parentId": parent, "x": 1, "y": 2, "props": props | own}
        for kind, parent, own in kinds
    ]
    bound = {"terminal": "end", "normalizedAnchor": {"x": 0.5, "y": 0.5}}
    records = [{"typeName": "page", "id": "p"}, *shapes]
    records += [{"typeName": "binding", "type": "arrow", "fromId": "arrow", "toId": "geo", "props": bound}]
    return {
        "tldrawFileFormatVersion": 1,
        "schema": {"sequences": {"com.tldraw.shape.draw": version}},
        "records": records,
    }


def embedded():
    (scene,) = as_json({"type": "excalidraw", "elements": ELEMENTS[:1]})
    (packed,) = as_json({"compressed": True, "encoded": zlib.compress(scene).decode("latin-1")})
    kind, note = b"application/vnd.excalidraw+json", b"---\nexcalidraw-plugin: parsed\n---\n# Drawing\n```%b\n%b\n```"
    comments = b"<!-- payload-type:%b payload-version:2 --><!-- payload-start -->%b<!-- payload-end -->"
    return [
        b"\x89PNG%btEXt%b\0%b" % ((len(kind) + 1 + len(packed)).to_bytes(4), kind, packed),
        b"<svg>%b</svg>" % (comments % (kind, base64.b64encode(packed))),
        note % (b"json", scene),
        note % (b"compressed-json", b"N4KAkARALgngDgUwgLgAQQQDwMYEMA2AlgCYBOuA7hADTgQBuCpAzoQPYB2KqATLZMzYBXUtiRoI"),
        b"data:application/json;base64," + base64.b64encode(scene),
    ]


def remarkable_page():
    import rmscene
    from rmscene import scene_items as items

    line = items.Line(items.PenColor.BLACK, items.Pen.FINELINER_2, [items.Point(1, 2, 0, 0, 1, 9)] * 2, 1, 0)
    item = rmscene.CrdtSequenceItem(rmscene.CrdtId(1, 40), rmscene.CrdtId(0, 0), rmscene.CrdtId(0, 0), 0, line)
    file = io.BytesIO()
    blocks = [*rmscene.simple_text_document("a\nb"), rmscene.SceneLineItemBlock(rmscene.CrdtId(0, 11), item)]
    rmscene.write_blocks(file, blocks)
    return file.getvalue()


def as_json(*values):
    return [json.dumps(value).encode() for value in values]


SEEDS = {
    "blob": lambda: [BLOB, BLOB[:HEADER] + zlib.decompress(BLOB[HEADER:])],
    "json": lambda: [
        *as_json(
            [POINTS],
            [{"points": POINTS}, {"points": POINTS[:1], "compositeOperation": "destination-out"}],
            [[[1, 2], [3, 4], [5, 6]]],
        ),
        b"\n".join(as_json({"word": "a", "key_id": 1, "drawing": [[[1], [2]]], "pressure": [[1]]}) * 2),
    ],
    "excalidraw": lambda: as_json(
        {"type": "excalidraw", "elements": ELEMENTS}, {"type": "excalidrawlib", "library": [ELEMENTS[:1]]}
    ),
    "embedded": embedded,
    "tldraw": lambda: as_json(
        tldraw(2, {"points": POINTS}),
        tldraw(4, {"path": "AAAAAAAAAAAAAAA/KTopOgAA"}),
        tldraw(6, {"path": "oGwMkDwM/Y1E"}),
    ),
    "office": lambda: unzipped(DECK) + unzipped(DOCUMENT),
    "rmdoc": lambda: unzipped({"n.content": PAGES, "n/a.rm": remarkable_page()}),
    "inkml": lambda: [INKML, INKML_VIEWS],
    "svg": lambda: SVGS,
    "xournal": lambda: [NOTEBOOK, gzip.compress(NOTEBOOK), zipped({"content.xml": NOTEBOOK})],
    "dollar": lambda: [b'<Gesture Name="a01"><Stroke><Point X="1" Y="2" T="3"/></Stroke></Gesture>'],
    "remarkable": lambda: [remarkable_page()],
}
VALUE = re.compile(rb'-?\d+(?:\.\d+)?|"[^"]*"')
ODD_VALUES = b'0 -1 1e308 -1e308 1e-320 1e999 NaN nan null true [] {} [[]] "" "1" "inf" "0" 50% 1em'.split()
ODD_VALUES += [b"9" * 400]


def mutate(data, max_size, seed):
    """Most changes to bytes only break the syntax, so half of the time a whole value is swapped for an odd one."""
    values = list(VALUE.finditer(data))
    if seed % 2 or not values:
        return atheris.Mutate(data, max_size)
    value = values[seed // 2 % len(values)]
    return (data[: value.start()] + ODD_VALUES[seed // 4096 % len(ODD_VALUES)] + data[value.end() :])[:max_size]


def check(ink):
    """Ink that was let in can be stored and read again."""
    assert len(Ink.from_blob(ink.to_blob())) == len(ink)


def fuzz_blob(data):
    # zlib's checksum would turn nearly every change away, so the body is also tried as it would be once unpacked.
    for candidate in (data, blob.MAGIC + data[4:HEADER] + zlib.compress(data[HEADER:])):
        with suppress(SketchError):
            ink = as_ink(candidate)
            try:
                check(ink)
            except SketchError as error:
                raise AssertionError("the decoder let bad ink in") from error


def fuzz_file(data):
    for format in (None, "points") if data.startswith(b"[") else (None,):
        reading = formats.Reading(groups=len(data) % 2 == 0, on_fault=lambda message: None)
        with suppress(SketchError):
            for drawing in formats.read(io.BytesIO(data), format=format, reading=reading):
                check(Ink(drawing.strokes))


def fuzz_archive(data):
    parts = data.split(MEMBER)
    names = (re.sub(rb"[^ -~]", b"", name[:100]).decode() or "_" for name in parts[::2])
    fuzz_file(zipped(dict(zip(names, parts[1::2], strict=False))))


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in SEEDS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(SEEDS)}")
    target = sys.argv[1]
    corpus = Path(tempfile.gettempdir(), f"sketchsql-fuzz-{target}")  # kept, so that a later run goes on from it
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(SEEDS[target]()):
        (corpus / f"seed-{number}").write_bytes(seed)
    warnings.simplefilter("error")
    arguments = [
        sys.argv[0],
        "-timeout=10",
        "-len_control=0",
        f"-artifact_prefix={corpus}-",
        str(corpus),
        *sys.argv[2:],
    ]
    fuzz = {"blob": fuzz_blob, "office": fuzz_archive, "rmdoc": fuzz_archive}.get(target, fuzz_file)
    atheris.Setup(arguments, fuzz, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
