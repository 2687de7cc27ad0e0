import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from shell import command, shell

from sketchsql.cli import main


@pytest.fixture
def query(tmp_path, samples):
    (file := tmp_path / "query.json").write_text(samples[2].ink.to_json())
    return str(file)


def test_search_prints_rows_and_writes_a_sheet(path, query, tmp_path, capsys, samples):
    assert main(["search", str(path), query, "-k", "3", "--json", "--sheet", str(sheet := tmp_path / "hits.svg")]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [(row["id"], row["label"]) for row in rows[:2]] == [(3, samples[2].label), (4, samples[2].label)]
    assert len(ElementTree.parse(sheet).findall(".//{*}svg")) == 4


def test_search_reads_standard_input(path, samples):
    done = command("search", path, "-", "-k", 1, stdin=samples[4].ink.to_json())
    assert done.stdout.splitlines()[1].split()[:3] == ["1", "5", "1.0"]


def test_a_label_cannot_drive_the_terminal(path, query, capsys):
    shell(path, "UPDATE sketches SET label = char(27) || '[2J' || char(10)")
    assert main(["search", str(path), query, "-k", "1"]) == 0
    assert "\\x1b[2J\\n" in capsys.readouterr().out


def test_sql_runs_each_statement(path, capsys):
    assert (
        main(["sql", str(path), "--json", "DELETE FROM sketches WHERE id > 2; SELECT id, x'ff' AS b FROM sketches;"])
        == 0
    )
    assert json.loads(capsys.readouterr().out) == [{"id": 1, "b": "ff"}, {"id": 2, "b": "ff"}]


def test_the_shell_runs_a_script_and_fails_at_its_first_error(path):
    done = command(
        "sql", path, stdin=".mode list\nSELECT sketch_stroke_count('[[[1],[2]]]');\nSELECT nonsense;\nSELECT 7;"
    )
    assert (done.returncode, done.stdout, done.stderr.count("no such column")) == (1, "1\n", 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["search", "{folder}/absent.db", "{query}"], "no such file"),
        (["search", "{db}", "{folder}/absent.json"], "absent.json"),
        (["search", "{db}", "{db}"], "sketches.db"),
        (["search", "{query}", "{query}"], "not a database"),
        (["search", "{db}", "{query}", "-k", "-1"], "k must be"),
        (["sql", "{db}", "SELEC"], "syntax error"),
        (["sql", "{db}", "BEGIN; DELETE FROM sketches"], "not committed"),
        (["sql", "{db}", "--readonly", "DELETE FROM sketches"], "readonly"),
        (["rebuild", "{folder}/absent.db"], "no such file"),
    ],
)
def test_a_failure_is_one_line_and_changes_nothing(path, query, capsys, words, cause):
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    assert main([word.format(db=path, query=query, folder=path.parent) for word in words]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


def test_a_search_does_not_import_the_slow_libraries(path, query):
    script = "import sys, sketchsql.cli as c; assert c.main() == 0 and not {'sklearn', 'scipy'} & {*sys.modules}"
    for name in ("search", "recognize"):
        subprocess.run([sys.executable, "-c", script, name, path, query], check=True, capture_output=True)


def test_a_program_may_end_with_its_connection_open():
    script = """if True:
        import apsw, sketchsql
        db = sketchsql.connect(":memory:")
        sketchsql.store.store.keeps = lambda: db  # so that the connection outlives the modules
        db.execute("BEGIN")
        db.search([[[1, 2], [3, 4]]], within=[db.add([[[1, 2], [3, 4]]])])"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_where_chooses_the_rows(path, samples, tmp_path, capsys):
    (file := tmp_path / "query.json").write_text(samples[0].ink.to_json())
    shell(path, "UPDATE sketches SET label = 'private' WHERE id < 3")
    for words in (["search"], ["recognize"], ["recognize", "--unfinished"]):
        for where, shown in (("TRUE", True), ("id > 2 -- a comment", False)):
            assert main([*words, str(path), str(file), "--where", where, "--sheet", str(tmp_path / "out.svg")]) == 0
            assert ("private" in capsys.readouterr().out) == shown


def test_any_label_can_be_printed(path, samples, tmp_path, monkeypatch):
    (file := tmp_path / "query.json").write_text(samples[0].ink.to_json())
    shell(
        path,
        "UPDATE sketches SET label = iif(id = 1, '抵抗Ω', CAST(x'e9' AS TEXT)), "
        "source = CAST(x'ff' AS TEXT) WHERE id < 4",
    )
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    for verb in ("search", "recognize"):
        assert r"\u62b5" in command(verb, path, file).stdout
    assert main(["evaluate", str(path)]) == 0
    failed = command("sql", path, "SELECT label FROM sketches")
    assert (failed.returncode, "Traceback" in failed.stderr, "not valid UTF-8" in failed.stderr) == (1, False, True)


def test_json_is_valid_for_sql_on_standard_input(path):
    script = ".timer off\nBEGIN;\nSELECT x'00ff' AS blob, 1e999 AS huge;\nCOMMIT;\n"
    assert json.loads(command("sql", path, "--json", stdin=script).stdout) == [{"blob": "00ff", "huge": "inf"}]
