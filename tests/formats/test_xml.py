"""InkML, Xournal++ and $1 logs."""

import gzip
import io
import zipfile

import numpy as np
import pytest

from sketchsql import Ink, SketchError, formats


def read(data, **options):
    reading = formats.Reading(**options)
    data = data.encode() if isinstance(data, str) else data
    return list(formats.read(io.BytesIO(data), reading=reading)), reading.skipped


def inkml(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'


def channels(*specs):
    return "<traceFormat>" + "".join(f"<channel name={spec}/>" for spec in specs) + "</traceFormat>"


def ink(data):
    return Ink(formats.read_one(data).strokes)


@pytest.mark.parametrize(
    ("trace", "xs", "ys"),
    [
        ("1 2, 3.5 -4,\n 5e1\n6,", [1, 3.5, 50], [2, -4, 6]),
        ("10 20,'3'-5,3-5", [10, 13, 16], [20, 15, 10]),
        ("""0 0,'2'1,"1"0,1 0,-4-1""", [0, 2, 5, 9, 9], [0, 1, 2, 3, 3]),
        ("0 0,'2 5,2 7,!1 8", [0, 2, 4, 1], [0, 5, 7, 8]),
        ("0 0,'2 5,* *", [0, 2, 4], [0, 5, 5]),
        ("#10 #FF,1 2", [16, 1], [255, 2]),
        ("1 2 T,3 4,5 6 F ?", [1, 3, 5], [2, 4, 6]),
        ("1 2 99,3 4 98", [1, 3], [2, 4]),
    ],
)
def test_inkml_trace_values(trace, xs, ys):
    assert ink(inkml(f"<trace>{trace}</trace>")) == Ink([[xs, ys]])


def test_inkml_channels_are_found_by_name():
    layout = channels('"T" units="s"', '"F" max="200"', '"Y" orientation="-ve"', '"X"')
    (stroke,) = ink(inkml(layout + '<trace timeOffset="5">1 100 3 4, 2 50 5 6</trace>')).strokes
    assert [row.tolist() for row in stroke] == [[4, 6], [-3, -5], [1005, 2005], [0.5, 0.25]]


def test_office_contexts_have_their_own_layouts_and_resolutions():
    def context(name, layout, x, y, units):
        resolutions = "".join(
            f'<channelProperty channel="{axis}" name="resolution" value="{value}" units="1/{units}"/>'
            for axis, value in (("X", x), ("Y", y), ("F", 0))
        )
        properties = f"<channelProperties>{resolutions}</channelProperties>"
        return f'<context xml:id="{name}"><inkSource>{layout}{properties}</inkSource></context>'

    definitions = context("a", channels('"X"', '"Y"', '"F"'), 100, 200, "cm")
    definitions += context("b", channels('"Y"', '"X"'), 254, 254, "in")
    text = inkml(
        f'<definitions>{definitions}</definitions><trace contextRef="#a">0 0 1,100 200 1</trace>'
        '<traceGroup contextRef="#b"><trace>100 0</trace></traceGroup>'
    )
    prefixed = text.replace("</", "</i:").replace("<", "<i:").replace("<i:/", "</").replace("xmlns", "xmlns:i")
    np.testing.assert_allclose(ink(prefixed).channels[:2], [[0, 10, 0], [0, 10, 10]])


def test_inkml_format_holds_for_the_traces_after_it():
    swap = f"""<context>{channels('"Y"', '"X"')}</context>"""
    assert ink(inkml(f"<trace>1 2</trace>{swap}<trace>1 2</trace>")) == Ink([[[1], [2]], [[2], [1]]])


def test_inkml_leaves_out_what_no_pen_drew():
    (drawing,), skipped = read(
        inkml(
            '<definitions><brush xml:id="h"><brushProperty name="transparency" value="128"/></brush>'
            '<brush xml:id="k" brushRef="#h"/><trace>7 7</trace></definitions>'
            '<trace brushRef="#h">0 0</trace><trace brushRef="#k">0 0</trace>'
            '<trace type="penUp">0 0</trace><trace/><trace>1 2</trace>'
        )
    )
    assert Ink(drawing.strokes) == Ink([[[1], [2]]])
    assert skipped == {"highlighter strokes": 2, "pen-up traces": 1}


def test_inkml_splits_into_its_innermost_labelled_groups():
    emma = '<annotationXML><e:emma xmlns:e="http://www.w3.org/2003/04/emma"><e:literal>c</e:literal></e:emma>'
    text = inkml(
        '<annotation type="truth">abc</annotation><annotation type="writer">w1</annotation>'
        '<trace id="0">0 0, 1 1</trace><trace id="1">2 2, 3 3, 4 4</trace>'
        '<traceGroup><annotation type="truth">Segmentation</annotation>'
        '<traceGroup><annotation type="truth">a</annotation><traceView traceDataRef="0"/></traceGroup>'
        '<traceGroup><annotation type="truth">b</annotation><traceView traceDataRef="#1" from="2" to="3"/></traceGroup>'
        f"<traceGroup>{emma}</annotationXML><trace>9 9</trace></traceGroup></traceGroup>"
    )
    (whole,), _ = read(text)
    assert (whole.label, whole.author, len(whole.strokes)) == ("abc", "w1", 3)
    groups, _ = read(text, groups=True)
    assert [(group.label, group.author, Ink(group.strokes).to_json()) for group in groups] == [
        ("a", "w1", "[[[0,1],[0,1]]]"),
        ("b", "w1", "[[[3,4],[3,4]]]"),
        ("c", "w1", "[[[9],[9]]]"),
    ]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("\n\n<trace>1 2, 3 x</trace>", "line 3: bad <trace>: 'x' is not a number"),
        ("<trace>1 2 3 4 5 6</trace>", "need commas"),
        ("<trace>1 2, 3</trace>", "needs both x and y"),
        ('<trace contextRef="other.inkml#c">1 2</trace>', "is not in this file"),
        ('<context id="c" contextRef="#c"/>', "circle"),
        ('<traceView id="v" traceDataRef="#v"/>', "circle"),
        ('<context><canvasTransform><mapping type="mathml"/></canvasTransform></context>', "only an affine"),
        ("\n<trace>", "line 2: not valid XML"),
    ],
)
def test_bad_inkml_is_named(body, message):
    with pytest.raises(SketchError, match=message):
        read(inkml(body))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            '<trace id="a" continuation="begin">0 0,1 0</trace><trace id="x" continuation="begin">7 7</trace>'
            '<trace id="b" continuation="middle" priorRef="#a">2 0</trace>'
            '<trace continuation="end" priorRef="#x">8 8</trace><trace continuation="end" priorRef="#b">3 0</trace>',
            [[0, 1, 2, 3], [7, 8]],
        ),
        (
            '<trace continuation="begin">0 0</trace><trace continuation="end">1 0</trace><trace>2 0</trace>',
            [[0, 1], [2]],
        ),
        (channels('"X"', '"Y"', '"S"') + "<trace>0 0 F,1 0 T,2 0 *,3 0 F,4 0 T</trace>", [[1, 2], [4]]),
        (channels('"X"', '"Y"', '"S"') + "<trace>0 0,1 0,2 0 F,3 0,4 0 T,5 0 ?</trace>", [[0, 1], [4, 5]]),
        (channels('"X"', '"Y"', '"S"') + "<trace>0 0 0,1 0 0</trace>", [[0, 1]]),
        (channels('"X"', '"Y"', '"F"') + '<trace type="indeterminate">0 0 1,1 0 0,2 0 1</trace>', [[0], [2]]),
    ],
)
def test_inkml_strokes_are_from_pen_down_to_pen_up(body, expected):
    assert [stroke.x.tolist() for stroke in ink(inkml(body)).strokes] == expected


@pytest.mark.parametrize(
    "mappings",
    [
        '<mapping type="affine"><affine>0 -1 10, 2 0 0,</affine></mapping>',
        '<mapping type="affine"><matrix>0 0 1 0, 0 0 -1 10, 0 2 0 0</matrix></mapping>',
        '<mapping type="unknown"/><mapping type="affine"><affine>0 0.5 0, -1 0 10</affine></mapping>',
        '<mapping type="product"><mapping><bind source="Y"/><bind target="X"/><affine>-1 10</affine></mapping>'
        '<mapping><bind source="X"/><bind target="Y"/><affine>2 0</affine></mapping></mapping>',
    ],
)
def test_inkml_canvas_transform(mappings):
    text = inkml(
        f'<definitions><canvasTransform xml:id="t">{mappings}</canvasTransform>'
        '<context xml:id="c" canvasTransformRef="#t"/></definitions>'
        + channels('"T"', '"X"', '"Y"')
        + '<trace contextRef="#c">9 1 3</trace><trace>9 1 3</trace>'
    )
    assert ink(text) == Ink([[[7], [2], [9]], [[1], [3], [9]]])


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ('traceDataRef="#g" from="2"', [[3, 4], [5, 6], [7]]),
        ('traceDataRef="#g" to="1"', [[0, 1, 2]]),
        ('traceDataRef="#g" from="1:3" to="2:2:1"', [[2], [3, 4], [5]]),
        ('traceDataRef="#v" from="1:2" to="2"', [[2], [3, 4], [5, 6]]),
    ],
)
def test_inkml_views_count_through_groups(view, expected):
    text = inkml(
        '<definitions><traceGroup xml:id="g"><trace>0 0,1 0,2 0</trace><annotation>not counted</annotation><traceGroup>'
        "<trace>3 0,4 0</trace><trace>5 0,6 0</trace></traceGroup><trace>7 0</trace></traceGroup>"
        f'<traceView xml:id="v" traceDataRef="#g" from="1:2"/></definitions><traceView {view}/>'
    )
    assert [stroke.x.tolist() for stroke in ink(text).strokes] == expected


@pytest.mark.parametrize(
    ("width", "transparency", "strokes"), [(0.05, 160, 2), (0.5, 30, 2), (0.5, 128, 1), (0.05, 255, 1)]
)
def test_a_translucent_pen_is_ink_and_a_highlighter_is_not(width, transparency, strokes):
    text = inkml(
        f'<trace>0 0</trace><brush><brushProperty name="width" value="{width}" units="cm"/>'
        f'<brushProperty name="transparency" value="{transparency}"/></brush><trace>1 1</trace>'
    )
    assert len(ink(text)) == strokes


def test_inkml_strokes_know_their_traces_and_groups():
    drawing = formats.read_one(
        inkml(
            '<trace type="penUp">0 0</trace><trace xml:id="a">1 1</trace><trace>2 2</trace>'
            '<traceGroup><trace>3 3</trace><traceView traceDataRef="#a"/></traceGroup>'
        )
    )
    assert (drawing.elements, drawing.groups) == (["a", 3, 4], [[0, 2]])


NOTEBOOK = b"""<?xml version="1.0"?><xournal>
<page><layer><text>typed</text></layer></page>
<page><layer><stroke tool="pen" width="2 1 0.5">0 0 1 1 2 0</stroke>
<stroke tool="highlighter">0 0 9 9</stroke><stroke tool="eraser" width="1">7 0 9 0</stroke></layer>
<layer><stroke width="2">5 5 6 6</stroke></layer></page>
<page><layer><stroke tool="pen" width="2 nan">1 2 3 4</stroke></layer></page></xournal>"""


def zipped(data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", data)
    return file.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped])
def test_xournal_gives_each_page_that_has_pen_strokes(pack):
    pages, skipped = read(pack(NOTEBOOK))
    assert [(page.meta, Ink(page.strokes).to_json()) for page in pages] == [
        ({"page": 2}, "[[[0,1,2],[0,1,0]],[[5,6],[5,6]]]"),
        ({"page": 3}, "[[[1,3],[2,4]]]"),
    ]
    assert pages[0].strokes[0].pressure.tolist() == [0.5, 0.25, 0.25]
    assert skipped == {"typed text": 1, "highlighter strokes": 1, "eraser strokes": 1, "drawings without ink": 1}


def test_xournal_keeps_typed_text_and_numbers_its_elements():
    layer = '<layer><text>one\n</text><stroke>0 0 1 1</stroke></layer><layer><teximage text="x^2"/></layer>'
    drawing = formats.read_one(f"<xournal><page>{layer * 2}</page></xournal>")
    assert (drawing.meta, drawing.elements) == ({"page": 1, "text": "one\nx^2\none\nx^2"}, [2, 5])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_dollar_log_names_its_gesture_and_subject(encoding):
    text = '\n<?xml version="1.0" encoding="utf-8"?><Gesture Name="flèche07" Subject="2"><Point X="1" Y="2" T="3"/>'
    drawing = formats.read_one(f"{text}</Gesture>".encode(encoding))
    assert (drawing.label, drawing.author, Ink(drawing.strokes)) == ("flèche", "2", Ink([[[1], [2], [3]]]))


def test_multistroke_log():
    stroke = '<Stroke><Point X="1" Y="2"/></Stroke>'
    drawing = formats.read_one(f'<Gesture Name="X~10">{stroke * 2}</Gesture>')
    assert (drawing.label, len(drawing.strokes)) == ("X", 2)
    with pytest.raises(SketchError, match="line 2: bad <Point>"):
        formats.read_one('<Gesture>\n<Point X="1"/></Gesture>')
