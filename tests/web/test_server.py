"""The pad's server, over HTTP."""

import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, closing
from functools import partial
from urllib.request import ProxyHandler, build_opener
from xml.etree import ElementTree

import apsw
import pytest
from inks import ODD

import sketchsql
from sketchsql.cli import main
from sketchsql.web.runner import Runner
from sketchsql.web.statements import STATEMENTS

pytest.importorskip("flask", reason="needs the serve extra")
from sketchsql.web.app import MAX_REQUEST_BYTES, MAX_UPLOAD_BYTES, create_app

TICK = "[[[0,40,100],[50,100,0]]]"
IDS = {"id": "1", "from_id": "24", "query_id": "1", "ratings": '{"2": 1}', "ids": "[2]"}
VALUES = {"ink": TICK, "k": 5, "label": "tick", "author": "writer-01", "class": "angle", "round": 1, **IDS}
EACH_STROKE = ["search", "spot", "results", "candidates", "complete", "symbols", "segments", "relations"]


@pytest.fixture
def serve(path):
    with ExitStack() as stack:

        def start(readonly=False):
            runner = stack.enter_context(closing(Runner(sketchsql.connect(path, readonly=readonly))))
            return create_app(runner, path.name, readonly).test_client()

        yield start


@pytest.fixture
def client(serve):
    return serve()


def rows(client, statement, **values):
    reply = client.post(f"/api/{statement}", json=VALUES | values)
    assert reply.status_code == 200, reply.json
    return reply.json["rows"]


def send(client, purpose, data, **values):
    return client.post(f"/file/{purpose}", query_string=values, data=data, content_type="application/octet-stream")


def plain(path, sql):
    """As a tool without sketchsql would."""
    with closing(apsw.Connection(str(path))) as db:
        return db.execute(sql).fetchall()


def test_the_page_loads_nothing_from_elsewhere(client):
    with client.get("/") as page:
        policy, wanted = page.headers["Content-Security-Policy"], re.findall(r'(?:src|href)="([^#].*?)"', page.text)
    assert {source for rule in policy.split("; ") for source in rule.split()[1:]} == {"'self'", "'none'"}
    assert "/static/main.js" in wanted
    for name in wanted:
        with client.get(name) as reply:
            assert (name[:8], reply.status_code) == ("/static/", 200)


def test_a_reply_has_the_librarys_rows_and_sql_that_gives_them_again(client, path, samples):
    reply = client.post("/api/search", json={"ink": samples[2].ink.to_json(), "k": 4, "method": "shape"}).json
    with closing(sketchsql.connect(path, readonly=True)) as db:
        expected = [match.id for match in db.search(samples[2].ink, 4)]
        assert [row[0] for row in db.execute(reply["expanded"])] == expected
    assert [int(row["id"]) for row in reply["rows"]] == expected
    assert all(ElementTree.fromstring(row["picture"])[0].get("d") for row in reply["rows"])


@pytest.mark.parametrize("host", ["localhost:8765", "127.0.0.1:9000", "[::1]:8765"])
def test_its_own_page_is_answered_on_any_port(client, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert client.post("/api/count", json={}, headers=headers).json["rows"] == [{"sketches": 24}]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "other.example:8765", "Origin": "http://other.example:8765"},
        {"Host": "localhost.other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(client, headers):
    replies = [client.get(name, headers=headers) for name in ("/", "/api", "/static/main.js", "/original/1")]
    replies += [client.post("/api/delete", json=VALUES, headers=headers), client.options("/api", headers=headers)]
    upload = headers | {"Content-Type": "application/octet-stream"}
    replies += [client.post(f"/file/{purpose}?name=a", data=TICK, headers=upload) for purpose in ("ink", "import")]
    assert {reply.status_code for reply in replies} == {403}
    assert not any("Access-Control-Allow-Origin" in reply.headers for reply in replies)
    assert rows(client, "count") == [{"sketches": 24}]


def test_neither_a_link_nor_a_form_runs_a_statement(client):
    assert client.get("/api/delete?id=1").status_code == 405
    assert client.post("/api/delete", data=json.dumps(VALUES), content_type="text/plain").status_code == 415
    for kind in ("text/plain", "multipart/form-data", "application/x-www-form-urlencoded", None):
        assert client.post("/file/import?name=a.json", data=TICK, content_type=kind).status_code == 415
    assert rows(client, "count") == [{"sketches": 24}]


def test_read_only_answers_every_read_and_refuses_every_write(serve, path):
    before, client = path.read_bytes(), serve(readonly=True)
    assert client.get("/api").json["readonly"]
    codes = {name: client.post(f"/api/{name}", json=VALUES).status_code for name in STATEMENTS}
    assert codes == {name: 200 if statement.sql.startswith("SELECT") else 403 for name, statement in STATEMENTS.items()}
    assert send(client, "ink", TICK).status_code == 200
    assert send(client, "import", TICK, name="a").status_code == client.post("/api/undo", json={}).status_code == 403
    assert path.read_bytes() == before


def test_drawing_writes_nothing(client, path):
    before = path.read_bytes()
    for name in EACH_STROKE:
        rows(client, name)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", EACH_STROKE)
def test_no_statement_that_follows_a_stroke_scans_a_table(db, name):
    sql = STATEMENTS[name].sql
    plan = [row[3] for row in db.execute(f"EXPLAIN QUERY PLAN {sql}", {**VALUES, "method": None})]
    assert any("VIRTUAL TABLE" in step for step in plan)
    assert [step for step in plan if step.startswith("SCAN") and not re.search("VIRTUAL|CONSTANT", step)] == []


@pytest.mark.parametrize(
    "label", ["<img src=x onerror=alert(1)>", "'; DELETE FROM sketches; --", ":ink", "007", "é 字"]
)
def test_a_label_stays_text(client, label):
    [taught] = rows(client, "teach", label=label, author=label)
    [found] = rows(client, "browse_label", label=label, from_id=taught["id"])
    assert (found["id"], found["label"], found["author"]) == ("25", label, label)
    assert label not in found["picture"]
    assert rows(client, "candidates", author=label)[0]["label"] == label


@pytest.mark.parametrize(
    ("statement", "values", "cause"),
    [
        ("search", {"ink": "[]"}, "empty"),
        ("search", {"ink": [[[0], [0]]]}, "ink must be valid text"),
        ("search", {"method": "guess"}, "guess"),
        *[("search", {"k": k}, "k must be") for k in (0, 10**9, 1.5, "3", True, None)],
        *[("delete", {"id": sketch}, "id must be") for sketch in (1, "1 OR 1", str(2**63), None)],
        ("teach", {"ink": "[[[0,1],[0]]]"}, "stroke"),
        ("teach", {"ink": None}, "ink"),
        ("teach", {"label": "\ud800"}, "label must be valid text"),
        ("rate", {"ratings": "{"}, "JSON"),
        ("rate", {"query_id": "9"}, "query"),
        ("answer", {"class": "squiggle"}, "squiggle"),
        *[(name, {"id": "99"}, "sketch 99 has been deleted") for name in ("open", "copy", "edit", "delete")],
        ("withdraw", {}, "withdrawn already"),
        *[("undo", {"token": token}, cause) for token, cause in [("0", "no longer"), ([], "must be valid text")]],
        ("open", {"strokes": "[99]"}, "no stroke 99"),
        *[("open", {"strokes": strokes}, "strokes must be") for strokes in ("[", "3", "[[0]]")],
    ],
)
def test_a_bad_value_gets_its_cause_and_changes_nothing(client, path, statement, values, cause):
    before = path.read_bytes()
    reply = client.post(f"/api/{statement}", json=VALUES | values)
    assert (reply.status_code, path.read_bytes()) == (400, before)
    assert cause in reply.json["error"]
    assert rows(client, "teach") == [{"id": "25"}]


def test_a_bad_request_gets_its_cause(client):
    for body, code in [
        (b"", 400),
        (b"[]", 400),
        (b"\xff", 400),
        (b"[" * 10**5, 400),
        (b" " * MAX_REQUEST_BYTES * 2, 413),
    ]:
        reply = client.post("/api/count", data=body, content_type="application/json")
        assert (reply.status_code, list(reply.json)) == (code, ["error"])
    assert client.post("/api/SELECT 1", json={}).status_code == 404
    assert client.get("/static/../app.py").status_code == 404


def test_odd_ink_is_answered(client):
    for ink in ODD.values():
        assert [len(rows(client, name, ink=json.dumps(ink))) for name in ("search", "candidates")] == [5, 5]


def test_what_other_tools_wrote_can_be_seen_deleted_and_brought_back(client, path):
    largest = str(2**63 - 1)
    plain(path, f"INSERT INTO sketches (id, ink, label, author) VALUES ({largest}, 'no', CAST(x'41ff' AS TEXT), x'42')")
    first, second = rows(client, "browse", from_id=largest, k=2)
    assert first == {"id": largest, "label": "A\ufffd", "author": "B", "source": None, "page": None, "picture": None}
    assert (second["id"], second["picture"][:4]) == ("24", "<svg")
    assert "A\ufffd" in [row["label"] for row in rows(client, "labels")]
    undo = edit(client, "delete", id=largest)
    assert rows(client, "count") == [{"sketches": 24}]
    assert undo().status_code == 200
    assert rows(client, "browse", from_id=largest, k=1) == [first]


def test_a_bundle_without_ink_can_be_searched(serve, path, samples):
    bundle = path.with_name("bundle.db")
    assert main(["bundle", str(path), str(bundle), "--no-ink"]) == 0
    bundle.replace(path)
    found = rows(serve(readonly=True), "search", ink=samples[2].ink.to_json(), cards=2)
    assert (len(found), found[0]["id"], found[0]["picture"]) == (2, "3", None)


def test_a_round_outlives_the_deletion_of_a_rated_sketch(client, path):
    rows(client, "ask", method="shape")
    rows(client, "delete", id="3")
    rows(client, "rate", ratings='{"2": 1, "3": 1, "4": 0}')
    assert plain(path, "SELECT sketch_id, relevant FROM sketch_ratings ORDER BY 1") == [(2, 1), (4, 0)]


def edit(client, statement, **values):
    """Returns the function that undoes it."""
    token = client.post(f"/api/{statement}", json=values).json["undo"]
    return lambda: client.post("/api/undo", json={"token": token})


def test_undo_brings_back_the_apps_own_columns_and_the_ratings(client, path):
    plain(path, "ALTER TABLE sketches ADD note; UPDATE sketches SET note = CAST(x'41ff' AS TEXT), meta = '{}'")
    rows(client, "ask", method="shape")
    rows(client, "rate")
    everything = "SELECT id, ink, label, meta, hex(note), typeof(note) FROM sketches; SELECT * FROM sketch_ratings"
    before, found = plain(path, everything), rows(client, "results", k=24)
    undo = edit(client, "delete", id="2")
    assert plain(path, "SELECT * FROM sketch_ratings") == []
    assert [undo().status_code, undo().status_code] == [200, 400]
    assert (plain(path, everything), rows(client, "results")) == (before, found)


def test_a_sketch_comes_back_though_its_query_has_gone(client, path):
    rows(client, "ask", method="shape")
    rows(client, "rate")
    undo = edit(client, "delete", id="2")
    plain(path, "DELETE FROM sketch_queries")
    assert undo().status_code == 200
    assert plain(path, "SELECT count(*) FROM sketches; SELECT * FROM sketch_ratings") == [(24,)]


def test_undo_leaves_a_later_change_alone(client, path):
    undo = edit(client, "edit", id="2", label="mine")
    plain(path, "UPDATE sketches SET label = 'theirs' WHERE id = 2")
    assert "changed since" in undo().json["error"]
    assert plain(path, "SELECT label FROM sketches WHERE id = 2") == [("theirs",)]


def test_the_version_changes_with_anyones_edit_and_with_nothing_else(client, path):
    first = client.get("/api").json["version"]
    for name in ["ask", "rate", "questions", *EACH_STROKE]:
        rows(client, name, method="shape" if name == "ask" else None)
    assert client.get("/api").json["version"] == first
    ours = client.post("/api/teach", json=VALUES).json["version"]
    assert client.get("/api").json["version"] == ours != first
    plain(path, "DELETE FROM sketches WHERE id = 1")
    assert client.get("/api").json["version"] not in (first, ours)


@pytest.mark.parametrize("name", ["../up.json", "-", "sketches.db", "a\0b", "x" * 300, "'; --", "é 字"])
def test_an_uploads_name_is_only_text(client, path, monkeypatch, name):
    monkeypatch.chdir(path.parent)
    reply = send(client, "import", TICK, name=name, label_from="file").json
    assert (reply["added"], reply["errors"]) == (1, [])
    assert plain(path, "SELECT source FROM sketches WHERE id = 25") == [(name,)]
    assert list(path.parent.iterdir()) == [path]


def test_only_a_picture_is_served_as_an_original_and_never_as_a_page(client, path):
    for sketch, start in [(1, b"<svg/>"), (2, b"<html>")]:
        plain(path, f"INSERT INTO sketch_origins (sketch_id, picture) VALUES ({sketch}, x'{start.hex()}')")
    icon, other = rows(client, "sketches", ids="[1, 2]")
    reply = client.get(icon["original"])
    assert (reply.data, reply.content_type) == (b"<svg/>", "image/svg+xml")
    assert reply.headers["Content-Security-Policy"].startswith("sandbox; default-src 'none';")
    assert "original" not in other
    assert [client.get(f"/original/{sketch}").status_code for sketch in (2, 3, "x", 2**63)] == [404, 404, 400, 400]


def test_a_bad_upload_gets_its_cause_and_changes_nothing(client, path):
    before = path.read_bytes()
    for purpose in ("ink", "import"):
        assert "32 MB" in send(client, purpose, bytes(MAX_UPLOAD_BYTES + 1), name="a.png").json["error"]
    assert "empty" in send(client, "ink", b"").json["error"]
    assert "needs a name" in send(client, "import", TICK).json["error"]
    assert "label_from" in send(client, "import", TICK, name="a", label_from="path").json["error"]
    assert len(send(client, "import", b"\x89PNG\r\n\x1a\n", name="a.png").json["errors"]) == 1
    assert path.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_the_command_makes_a_file_listens_on_loopback_and_stops_cleanly(tmp_path):
    line = [sys.executable, "-m", "sketchsql", "serve", tmp_path / "new.db", "--port", "0", "--no-browser"]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as server:
        try:
            [address] = re.findall(r"\(new\) at (http://127\.0\.0\.1:\d+/) ", server.stdout.readline())
            with build_opener(ProxyHandler({})).open(f"{address}api", timeout=30) as reply:
                assert json.load(reply)["name"] == "new.db"
            server.send_signal(signal.SIGINT)
            assert (*server.communicate(timeout=30), server.returncode) == ("", "", 0)
        finally:
            server.kill()
    assert [file.name for file in tmp_path.iterdir()] == ["new.db"]


def test_the_command_makes_no_file_when_it_cannot_serve(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", str(tmp_path / "new.db"), "--port", str(taken.getsockname()[1])]) == 1
    assert "cannot listen on port" in capsys.readouterr().err
    assert main(["serve", str(tmp_path / "new.db"), "--port", "0", "--readonly"]) == 1
    assert "no such file" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
