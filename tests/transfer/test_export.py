import json
import os
from contextlib import closing
from pathlib import Path

import apsw
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inks import ODD, drawings

import sketchsql
from sketchsql import Ink, formats
from sketchsql.cli import main
from sketchsql.transfer.exporting import export
from sketchsql.transfer.importing import import_files

PRESSED = [[{"x": 0.1, "y": 2, "t": 5, "pressure": 0.25}], [{"x": 3, "y": 4, "pressure": 1}], [[1], [2]]]
TEXTS = [None, "", " a\r\n", "../../x", "<&>\x01\u2028", "CON", "ü" * 300]
METAS = [None, {}, {"page": 2}, {"word": "w", "drawing": [1]}, {"meta": 1}, {"pressure": [0]}, {"key_id": "\ufffe"}]


def contents(db):
    rows = db.execute("SELECT ink, label, author, meta FROM sketches ORDER BY id")
    return [(Ink.from_blob(ink), label, author, meta and json.loads(meta)) for ink, label, author, meta in rows]


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sketchsql.connect("a.db")) as db:
        with db:
            for n, strokes in enumerate([PRESSED, *ODD.values()]):
                db.add(Ink(strokes), TEXTS[n % 7], TEXTS[(n + 2) % 7], meta=METAS[n % 7])
        yield db


@pytest.mark.parametrize(
    "words", [["o.ndjson"], ["o.ndjson.gz", "--vectors"], ["o.inkml"], ["folder", "--format", "inkml"]], ids=str
)
def test_reads_back_unchanged(db, words):
    assert main(["export", "a.db", *words]) == main(["import", "b.db", words[0]]) == 0
    with closing(sketchsql.connect("b.db")) as copy:
        assert contents(copy) == contents(db)


JSON = st.recursive(
    st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=3
)


@given(drawings, st.none() | st.text(), JSON, st.sampled_from(["ndjson", "inkml"]))
def test_any_row_reads_back_unchanged(tmp_path_factory, strokes, label, meta, format):
    path = str(tmp_path_factory.getbasetemp() / f"row.{format}")
    with closing(sketchsql.connect(":memory:")) as db:
        db.execute("INSERT INTO sketches (ink, label, meta) VALUES (?, ?, ?)", (Ink(strokes), label, json.dumps(meta)))
        export(db.store, path, overwrite=True)
        import_files(db.store, path)
        original, copy = contents(db)
    assert copy == original


@pytest.mark.parametrize("strokes", [PRESSED, *ODD.values()])
def test_sketch_inkml_is_exact(strokes):
    text = sketchsql.connect(":memory:").execute("SELECT sketch_inkml(?)", [Ink(strokes)]).get
    assert Ink(formats.read_one(text).strokes) == Ink.from_blob(Ink(strokes).to_blob())


def test_ndjson_goes_to_standard_output_with_the_stored_vectors(db, capsys):
    assert main(["export", "a.db", "--vectors", "--where", "id = 1"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record["drawing"] == [[[0.1], [2], [5]], [[3], [4]], [[1], [2]]]
    assert record["pressure"] == [[0.25], [1], None]
    stored = db.execute("SELECT features, embedding FROM sketch_vectors WHERE sketch_id = 1").get
    assert tuple(np.array(record[name], "<f4").tobytes() for name in ("features", "embedding")) == stored


def test_labels_make_safe_file_names(db):
    assert main(["export", "a.db", "out", "--format", "svg", "--where", "id <= 7"]) == 0
    assert sorted(os.listdir("out")) == [
        "1.svg",
        "2.svg",
        "3-a.svg",
        "4-x.svg",
        "5.svg",
        "6-CON.svg",
        f"7-{'ü' * 40}.svg",
    ]
    assert len(formats.read_one(Path("out/1.svg").read_bytes()).strokes) == 3


@pytest.mark.parametrize("out", ["a.db", "./a.db-journal", "link.ndjson", "hard.ndjson"])
def test_the_database_is_never_overwritten(db, out, capsys):
    os.symlink("a.db", "link.ndjson")
    os.link("a.db", "hard.ndjson")
    assert main(["export", "a.db", out, "--force"]) == 1
    assert "is the database" in capsys.readouterr().err


def test_another_file_is_overwritten_only_by_force_and_only_whole(db):
    Path("o.svg").write_text("mine")
    assert main(["export", "a.db", "o.svg", "--where", "id = 1"]) == 1
    assert main(["export", "a.db", "o.svg", "--force"]) == 1  # several sketches
    assert (sorted(os.listdir()), Path("o.svg").read_text()) == (["a.db", "o.svg"], "mine")
    assert main(["export", "a.db", "o.svg", "--where", "id = 1", "--force"]) == 0
    assert Path("o.svg").read_text().startswith("<svg")


@pytest.mark.parametrize("words", [["o.csv"], ["o.inkml", "--vectors"], ["folder/"], ["missing/o.ndjson"]], ids=str)
def test_an_output_that_cannot_be_made_leaves_nothing(db, words):
    assert main(["export", "a.db", *words]) == 1
    assert os.listdir() == ["a.db"]


def test_junk_from_another_tool_costs_no_other_row(db, capsys):
    with closing(apsw.Connection("a.db")) as plain:
        plain.execute("UPDATE sketches SET ink = 'junk' WHERE id = 1; UPDATE sketches SET label = x'ff', meta = '{'")
    assert main(["export", "a.db", "--vectors"]) == 1
    out, err = capsys.readouterr()
    assert [json.loads(line)["meta"] for line in out.split("\n")[:-1]] == ["{"] * len(ODD)
    assert "sketch 1 was left out" in err
