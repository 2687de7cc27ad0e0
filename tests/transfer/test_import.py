import gzip
import io
import os
import sqlite3
import sys
from contextlib import closing

import pytest
from desk import SVG, line, notebook, strokes
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given
from hypothesis import strategies as st

import sketchsql
from sketchsql import Ink, SketchError
from sketchsql.cli import main
from sketchsql.transfer import importing
from sketchsql.transfer.importing import ImportOptions, import_files, import_upload


def test_imported_sketches_are_stored_and_found(desk):
    desk.write("a.ndjson.gz", gzip.compress((line(1, writer="w", key_id="01") + line(40)).encode()))
    assert (desk.run("a.ndjson.gz"), desk.status) == ({"added": 2}, 0)
    assert desk.sql("SELECT label, author, source, meta, sketch_json(ink) FROM sketches WHERE id = 1") == [
        ("w1", "w", str(desk.folder / "a.ndjson.gz"), '{"key_id":"01"}', "[[[0,1,50],[0,30,1]]]")
    ]
    assert desk.sql("SELECT id FROM sketch_search(?, 1)", Ink(strokes(40))) == [(2,)]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ([], [None, "w1"]),
        (["--label", "x"], ["x", "x"]),
        (["--label-from", "file"], ["p2", "p10"]),
        (["--label-from", "folder"], ["fuse", "fuse"]),
    ],
)
def test_labels(desk, options, labels):
    desk.write("notes/fuse/p2.SVG", SVG.format(1))
    desk.write("notes/fuse/p10.ndjson.gz", gzip.compress((line(1) + line(2)).encode()))
    desk.run("notes", "--author", "me", "--limit", "1", *options)
    assert (desk.column("label"), desk.column("author")) == (labels, ["me", "me"])


def test_a_folder_may_hold_other_things(desk, capsys):
    for name, content in {
        "a.svg": SVG.format(1),
        "paper.pdf": b"%PDF",
        "package.json": '{"name": "x"}',
        "readme.md": "[not](ink)",
        ".autosave.xopp": notebook([1]),
    }.items():
        desk.write(name, content)
    os.mkfifo("pipe.svg")
    os.symlink(".", "loop")
    assert main(["import", "a.db", "."]) == 0
    out = capsys.readouterr().out
    assert out.startswith("Added 1 sketch from 1 file.\n")
    assert "Skipped files of other kinds: 1" in out
    assert "a PDF cannot be read" in out


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({".hidden.svg": SVG.format(1)}, "only hidden ones"),
        ({"a.dxf": "0", "b.DXF": "0"}, "(.dxf), which are read only if named: 2"),
        ({"a.pdf": "%PDF"}, "a PDF cannot be read"),
        ({"a.svg": "<svg><text>words</text></svg>"}, "typed text: 1"),
    ],
)
def test_a_folder_with_nothing_to_import_says_why_and_fails(desk, files, why):
    desk.write("good/a.svg", SVG.format(1))
    for name, content in files.items():
        desk.write(f"bad/{name}", content)
    assert (desk.run("good", "bad"), desk.status) == ({"added": 1}, 1)
    assert "bad: nothing to import in this folder" in desk.err
    assert why in desk.err
    assert (desk.run("good"), desk.status) == ({"unchanged": 1}, 0)


def test_an_upload_is_known_by_its_name_and_bytes(db):
    def upload(size):
        options = ImportOptions(label_from="file", prune=True)
        summary = import_upload(db.store, "icons/home.svg", SVG.format(size).encode(), options)
        return summary.added, summary.unchanged, summary.removed

    assert [upload(1), upload(1), upload(2), upload(1)] == [(1, 0, 0), (0, 1, 0), (1, 0, 0), (0, 1, 0)]
    assert db.execute("SELECT label, source FROM sketches").fetchall() == [("home", "icons/home.svg")] * 2


def test_bad_files_and_lines_cost_nothing_else(desk):
    desk.write("a.ndjson", line(1) + "{oops\n" + line(2, drawing=[[[1, 2], [1]]]) + line(3, word="\ud800") + line(4))
    desk.write("b.svg", "<svg>\n<path")
    desk.write("c.ndjson.gz", gzip.compress("".join(map(line, range(900))).encode())[:-4])
    desk.write("d.png", b"\x89PNG")
    desk.write("e.svg", SVG.format(1))
    desk.run("a.ndjson", "b.svg", "missing", "c.ndjson.gz", "d.png", "a.db", "e.svg")
    assert desk.status == 1
    assert desk.column("label")[:3] == ["w1", "w4", "w0"]
    assert desk.column("source")[-1].endswith("e.svg")
    for cause in (
        "a.ndjson: line 2: not valid JSON",
        "a.ndjson: line 3: stroke 0 is ragged",
        "a.ndjson: line 4: its text is not valid Unicode",
        "b.svg: line 2: not valid XML",
        "missing: No such file",
        "c.ndjson.gz: the gzip data is damaged",
        "d.png: the picture is damaged",
        "a.db: this is the database",
    ):
        assert cause in desk.err


def test_nan_beside_the_ink_is_a_missing_value(desk):
    desk.write("a.ndjson", line(1, word=float("nan"), age=float("nan")))
    desk.run("a.ndjson")
    assert desk.sql("SELECT label, meta FROM sketches") == [(None, '{"age":null}')]


def test_a_file_that_a_failed_save_left_empty_is_an_error_and_prunes_nothing(desk):
    desk.write("a.ndjson", line(1))
    desk.run("a.ndjson")
    desk.write("a.ndjson", "")
    assert (desk.run(".", "--prune"), desk.status) == ({}, 1)
    assert "a.ndjson: the file is empty" in desk.err


def test_a_file_of_junk_is_given_up(desk):
    desk.write("a.ndjson", "junk\n" * 100_000)
    desk.run("a.ndjson")
    assert desk.status == 1
    assert len(desk.summary["errors"]) < 15
    assert "the rest was not read" in desk.err


def test_a_mistyped_path_makes_no_database(desk):
    assert main(["import", "a.db", "missing.svg"]) == 1
    assert os.listdir() == []


def test_importing_again_writes_nothing_however_the_path_is_spelled(desk):
    desk.write("notes/a.ndjson", line(1) + line(1) + line(2))
    desk.run("notes", "--author", "me")
    os.symlink("notes", "link")
    before = (desk.folder / "a.db").read_bytes()
    for path in ("./notes/../notes/a.ndjson", str(desk.folder / "notes"), "link"):
        assert desk.run(path) == {"unchanged": 3}
    assert (desk.folder / "a.db").read_bytes() == before


def test_a_moved_file_keeps_its_rows_and_a_copy_gets_its_own(desk):
    desk.write("a/x.svg", SVG.format(1))
    desk.run("a")
    os.rename("a", "b")
    assert desk.run("b") == {"unchanged": 1}
    desk.write("c/x.svg", SVG.format(1))
    assert desk.run("c") == {"added": 1}
    assert desk.column("source") == [str(desk.folder / name / "x.svg") for name in "bc"]


def test_pages_keep_their_ids_when_others_are_inserted_or_edited(desk):
    desk.write("n.xopp", notebook([1], [2], [3], [4]))
    desk.run("n.xopp")
    desk.rate(3)
    desk.write("n.xopp", notebook([1], [9], [2, 7], [3], [8, 4]))
    assert desk.run("n.xopp") == {"unchanged": 1, "added": 1, "updated": 3}
    assert desk.column("meta ->> 'page'") == [1, 3, 4, 5, 2]
    assert desk.column("sketch_stroke_count(ink)") == [1, 2, 1, 2, 1]
    assert desk.sql("SELECT sketch_id FROM sketch_ratings") == [(3,)]


def test_a_line_is_known_by_its_key(desk):
    desk.write("a.ndjson", line(1, key_id="a") + line(1, key_id="b"))
    desk.run("a.ndjson")
    edited = line(1, key_id="b", drawing=strokes(1, 8)) + line(1, key_id="a", drawing=strokes(1, 8, 9))
    desk.write("a.ndjson", line(7, key_id="c") + edited)
    assert desk.run("a.ndjson") == {"added": 1, "updated": 2}
    assert desk.column("sketch_stroke_count(ink)") == [3, 2, 1]


def test_a_new_list_under_an_old_name_replaces_nothing(desk):
    desk.write("today.ndjson", line(1) + line(2))
    desk.run("today.ndjson")
    desk.write("today.ndjson", line(3) + line(4))
    assert desk.run("today.ndjson") == {"added": 2, "gone": 2}


def test_the_users_edits_are_never_overwritten(desk):
    desk.write("a.ndjson", "".join(line(n, key_id=n) for n in (1, 2, 3)))
    desk.run("a.ndjson")
    desk.sql("UPDATE sketches SET label = 'mine' WHERE id IN (1, 3)")
    desk.sql("UPDATE sketches SET ink = '[[[7],[7]]]' WHERE id = 2")
    desk.sql("INSERT INTO sketches (ink, label, source) SELECT ink, 'by hand', source FROM sketches WHERE id = 1")
    assert desk.run("a.ndjson", "--prune") == {"unchanged": 3}
    edited = "".join(line(n, key_id=n, drawing=strokes(n, 10 + n)) for n in (1, 2))
    desk.write("a.ndjson", edited + line(3, key_id=3, word="theirs"))
    assert desk.run("a.ndjson", "--prune") == {"updated": 1, "kept": 2}
    assert desk.column("label") == ["mine", "w2", "mine", "by hand"]
    assert desk.column("sketch_json(ink) ->> '$[#-1][0][#-2]'") == [11, None, 3, 1]


def test_only_prune_deletes_and_only_untouched_rows(desk):
    desk.write("a.ndjson", "".join(map(line, range(1, 5))))
    desk.run("a.ndjson")
    desk.rate(2)
    desk.sql("UPDATE sketches SET meta = '{}' WHERE id = 3")
    assert desk.run("a.ndjson", "--prune", "--limit", "1") == {"unchanged": 1}
    desk.write("a.ndjson", line(1) + "{cut")
    assert desk.run("a.ndjson", "--prune") == {"unchanged": 1}
    desk.write("a.ndjson", line(1))
    assert desk.run("a.ndjson") == {"unchanged": 1, "gone": 3}
    assert desk.run("a.ndjson", "--prune") == {"unchanged": 1, "kept": 2, "removed": 1}
    assert desk.column("id") == [1, 2, 3]


def test_a_deleted_row_comes_back(desk):
    desk.write("a.svg", SVG.format(1))
    desk.run("a.svg")
    desk.sql("DELETE FROM sketches")
    assert desk.run("a.svg") == {"added": 1}


def test_digits_that_are_not_stored_are_no_change(desk):
    desk.write("a.svg", SVG.format(5))
    desk.run("a.svg")
    desk.rate(1)
    desk.write("a.svg", SVG.format("5.000000000001"))
    assert desk.run("a.svg") == {"unchanged": 1}
    assert desk.sql("SELECT sketch_id FROM sketch_ratings") == [(1,)]


def test_streams_never_replace_each_other(desk, monkeypatch):
    def pipe(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(text.encode()))))
        return desk.run("-", "--prune")

    assert pipe(line(1, key_id="a") * 2) == {"added": 2}
    assert pipe(line(2, key_id="a")) == {"added": 1}
    assert pipe(line(1, key_id="a") * 2) == {"unchanged": 2}


def test_split_groups_stand_beside_the_whole_page(desk):
    group = '<traceGroup><annotation type="truth">{}</annotation><trace>0 0, 1 1</trace></traceGroup>'
    desk.write("a.inkml", f"<ink>{group.format('a')}{group.format('b')}</ink>")
    desk.run("a.inkml")
    assert desk.run("a.inkml", "--split") == {"added": 2}
    assert desk.column("label") == [None, "a", "b"]


def test_a_file_name_need_not_be_unicode(desk):
    try:
        desk.write(os.fsdecode(b"caf\xe9.svg"), SVG.format(1))
    except OSError:
        pytest.skip("this file system takes only Unicode names")
    assert desk.run(".", "--label-from", "file") == {"added": 1}
    assert desk.run(".", "--label-from", "file") == {"unchanged": 1}


def test_an_interrupted_import_resumes(desk, monkeypatch):
    monkeypatch.setattr(importing, "_COMMIT_POINTS", 300)
    desk.write("a.ndjson", "".join(map(line, range(9))))

    def interrupt(drawings, fraction):
        if drawings == 6:
            raise KeyboardInterrupt

    db = sketchsql.connect("a.db")
    with pytest.raises(KeyboardInterrupt):
        import_files(db.store, ["a.ndjson"], progress=interrupt)
    assert not db.in_transaction
    db.close()
    assert desk.run("a.ndjson") == {"unchanged": 4, "added": 5}


@pytest.mark.parametrize("after", [1, 2])
def test_the_callers_timeout_is_no_fault_of_the_file(desk, db, after):
    def time_out(drawings, fraction):
        if drawings == after:
            raise TimeoutError

    desk.write("a.ndjson", line(1) + line(2))
    with pytest.raises(TimeoutError):
        import_files(db.store, ["a.ndjson"], progress=time_out)


@pytest.fixture
def font(desk):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for point in ((0, 700), (80, 700), (80, 0)):
        pen.lineTo(point)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "bar"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, "abc→"), "bar"))
    builder.setupGlyf(dict.fromkeys([".notdef", "bar"], pen.glyph()))
    builder.setupHorizontalMetrics({".notdef": (99, 0), "bar": (99, 0)})
    builder.setupHorizontalHeader()
    builder.setupPost()
    builder.save("f.ttf")


def test_some_characters_of_a_font_leave_the_others_alone(desk, font):
    assert desk.run(".", "--chars", "a-b") == {"added": 2}
    assert desk.run(".", "--chars", "U+2190-21FF,b", "--prune") == {"added": 1, "unchanged": 1}
    assert desk.column("label") == ["a", "b", "→"]
    assert (desk.run("f.ttf", "--chars", "z"), desk.status) == ({}, 1)
    assert "none of the characters" in desk.err


def test_a_slow_import_lets_other_writers_in(desk, monkeypatch):
    monkeypatch.setattr(importing, "_LOCK_SECONDS", 0)
    for n in (1, 2):
        desk.write(f"{n}.ndjson", line(n))

    def write(drawings, fraction):
        with closing(sqlite3.connect("a.db", timeout=0)) as other, other:
            other.execute(f"CREATE TABLE mine{drawings} (a)")

    with closing(sketchsql.connect("a.db")) as db:
        assert importing.import_files(db.store, ["."], progress=write).added == 2


def test_an_apps_trigger_does_not_make_rows_come_twice(desk):
    desk.sql("CREATE TRIGGER mine AFTER INSERT ON sketches BEGIN SELECT RAISE(IGNORE); END")
    desk.write("a.ndjson", line(1))
    assert [desk.run("a.ndjson"), desk.run("a.ndjson")] == [{"added": 1}, {"unchanged": 1}]


def test_import_joins_the_callers_transaction(desk):
    desk.write("a.svg", SVG.format(1))
    db = sketchsql.connect(":memory:")
    db.execute("BEGIN")
    assert import_files(db.store, desk.folder / "a.svg").added == 1
    db.execute("ROLLBACK")
    assert db.execute("SELECT count(*) FROM sketches").get == 0


@given(st.lists(st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=2), max_size=5), min_size=2, max_size=3))
def test_after_any_edits_the_rows_are_the_pages(tmp_path_factory, versions):
    path, db, before = tmp_path_factory.getbasetemp() / "edited.xopp", sketchsql.connect(":memory:"), {}
    for pages in versions:
        path.write_text(notebook(*pages))
        import_files(db.store, [path], ImportOptions(prune=True))
        rows = db.execute("SELECT id, ink FROM sketches ORDER BY meta ->> 'page'").fetchall()
        assert [Ink.from_blob(ink) for _, ink in rows] == [Ink(strokes(*page)) for page in pages]
        for ink in {ink for _, ink in rows}:
            was, now = ({sketch for sketch, other in table if other == ink} for table in (before, rows))
            assert was <= now or now <= was
        before = rows
    db.close()


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ('sketch_json(sketch_ink(\'<svg><path stroke="red" d="M1 2 3 4"/></svg>\'))', "[[[1,3],[2,4]]]"),
        ("sketch_json(sketch_ink(CAST('<ink><trace>1 2</trace></ink>' AS BLOB), 'InkML'))", "[[[1],[2]]]"),
        ("sketch_json(sketch_ink('[[[1,2],[3,4]]]', 'points'))", "[[[1,3],[2,4]]]"),
        ("sketch_json(sketch_ink(sketch_ink('{\"drawing\": [[[1],[2]]]}'), 'svg'))", "[[[1],[2]]]"),
        ("sketch_json('[[[1],[2]]]', 'objects')", '[[{"x":1,"y":2}]]'),
        ("sketch_stroke_count('[[[1],[2]],[[3],[4]]]')", 2),
        ("sketch_duration('[[[1,2,3],[1,2,3],[20,10,50]],[[3],[4]]]')", 40),
        ("sketch_duration('[[[1],[2]]]')", None),
        ("sketch_box('[[[1,5.5],[9,-2]]]')", "[1.0,-2.0,5.5,9.0]"),
        ("sketch_ink(NULL, 'svg')", None),
    ],
)
def test_ink_functions(call, result):
    assert sketchsql.connect(":memory:").execute(f"SELECT {call}").get == result


@pytest.mark.parametrize("arguments", ["'<ink/>', 'svg'", "'[[[1],[2]]]', 'dxf'", "7", "'[[[1],[2]]]\n[[[1],[2]]]'"])
def test_sketch_ink_refuses(arguments):
    with pytest.raises(SketchError):
        sketchsql.connect(":memory:").execute(f"SELECT sketch_ink({arguments})")
