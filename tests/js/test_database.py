"""The package's answers, beside Python's from the same file."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from inks import ODD

import sketchsql
from sketchsql import Ink, SketchError
from sketchsql.cli import main

OPEN = "const db = await open(file);"
ZIGZAG = Ink([[[0, 20, 40, 60, 80, 100, 120], [0, 90, 0, 90, 0, 90, 0]]])
# The two runtimes may round a byte inside the network differently, which moves a vector by up to about this.
ROUNDING = 0.03


def each(js, file, call, inks):
    code = f"{OPEN} const all = await Promise.all(inks.map((ink) => {call})); await db.close(); return all"
    return js(code, file=file, inks=inks)


def edited(file, folder, script):
    """A copy, changed by a tool without sketchsql."""
    copy = shutil.copy(file, folder / "edited.db")
    with closing(sqlite3.connect(copy)) as db:
        db.executescript(script)
    return copy


@pytest.fixture
def queries(samples):
    return [sample.ink for sample in samples[96:]]


@pytest.mark.parametrize("kind", ["slim", "bare", "vec0"])
def test_search_and_recognition_are_pythons(js, files, queries, kind):
    found, labels = zip(
        *each(js, files[kind], "Promise.all([db.search(ink), db.recognize(ink)])", queries), strict=True
    )
    with closing(sketchsql.connect(files[kind], readonly=True)) as db:
        wanted = [db.search(ink) for ink in queries]
        assert np.mean([label == db.recognize(ink) for label, ink in zip(labels, queries, strict=True)]) > 0.9
    pairs = [pair for both in zip(found, wanted, strict=True) for pair in zip(*both, strict=True)]
    same = [(ours, theirs) for ours, theirs in pairs if ours["id"] == theirs.id]
    assert len(same) > 0.9 * len(pairs)
    for ours, theirs in same:
        assert [ours[name] for name in theirs._fields[:6]] == pytest.approx(list(theirs[:6]), abs=ROUNDING)
        assert ours["ink"] is None if kind == "bare" else Ink(ours["ink"]) == theirs.ink


@pytest.mark.parametrize("options", [{}, {"k": 100}, {"k": 10, "author": "?"}, {"within": list(range(1, 96, 5))}])
def test_candidates_are_pythons(in_node, files, samples, queries, options):
    options = options | ({"author": samples[0].author} if "author" in options else {})
    found = each(in_node, files["slim"], f"db.candidates(ink, {json.dumps(options)})", queries)
    with closing(sketchsql.connect(files["slim"], readonly=True)) as db:
        wanted = [db.candidates(ink, **options) for ink in queries]
    assert list(map(len, found)) == list(map(len, wanted))
    same = [
        [tuple(row.values()) for row in ours] == [pytest.approx(tuple(row), rel=0.01, abs=1e-7) for row in theirs]
        for ours, theirs in zip(found, wanted, strict=True)
    ]
    assert np.mean(same) > 0.8


def test_odd_ink_has_pythons_vector(js, files, db):
    inks = list(ODD.values())
    wanted = [np.frombuffer(db.execute("SELECT sketch_embedding(?)", [json.dumps(ink)]).get, "<f4") for ink in inks]
    assert np.linalg.norm(np.subtract(each(js, files["bare"], "db.embed(ink)", inks), wanted), axis=1).max() < ROUNDING


def test_k_within_and_vectors(in_node, files, queries):
    code = f"""{OPEN} const ids = async (...values) => (await db.search(...values)).map((match) => match.id);
        return [await ids(ink, null), await ids(await db.embed(ink), 3), await ids(ink, 0),
            await ids(ink, {{within: []}}), await ids(ink, 2, {{within: new Set([7, 8n, 9, 1000])}}),
            await db.recognize(ink, {{within: [5, 50]}})]"""
    every, by_vector, none, nowhere, some, untaught = in_node(code, file=files["slim"], ink=queries[0])
    assert sorted(every) == list(range(1, 97))
    assert (by_vector, none, nowhere, untaught) == (every[:3], [], [], None)
    assert some == [sketch for sketch in every if sketch in (7, 8, 9)][:2]


@pytest.mark.parametrize("kind", ["whole", "slim", "bare"])
def test_python_opens_what_was_added_and_removed(js, files, samples, tmp_path, kind):
    pressed = [[{"x": 0.1, "y": 0, "t": 5, "pressure": 0.5}, {"x": 9, "y": 1 / 3, "t": 6, "pressure": 1}]]
    code = f"""{OPEN} return await Promise.all([  // nothing is awaited in between
        db.add(secret, "a secret"), db.add(ink, "zig'zag ✓", {{author: "bob", source: "pad", meta: {{n: 1}}}}),
        db.recognize(ink), db.remove(97), db.remove(1), db.remove(1), db.add(pressed), db.search(first, 96),
        db.export()])"""
    secret = [[[314159, 271828], [0, 161803]]]
    *steps, found, data = js(code, file=files[kind], ink=ZIGZAG, secret=secret, pressed=pressed, first=samples[0].ink)
    assert steps == [97, 98, "zig'zag ✓", True, True, False, 99]
    assert not {1, 97} & {match["id"] for match in found}
    assert b"a secret" not in data
    assert b"314159" not in data
    (tmp_path / "out.db").write_bytes(data)
    for readonly in (True, False):
        with closing(sketchsql.connect(tmp_path / "out.db", readonly=readonly)) as db:
            assert db.recognize(ZIGZAG) == "zig'zag ✓"
            assert sorted(match.id for match in db.search(ZIGZAG, 200)) == [*range(2, 97), 98, 99]
            assert db.search(pressed, 1)[0].ink == Ink(pressed)
            assert db.execute("SELECT author, source, meta ->> 'n' FROM sketches WHERE id = 98").get == (
                "bob",
                "pad",
                1,
            )
    assert main(["check", str(tmp_path / "out.db")]) == 0
    code = f"{OPEN} return [await db.recognize(ink), await db.remove(98), await db.recognize(ink)]"
    before, _, after = js(code, file=tmp_path / "out.db", ink=ZIGZAG)
    assert before == "zig'zag ✓" != after


def test_an_empty_bundle_can_be_taught(in_node, samples, tmp_path):
    sketchsql.connect(tmp_path / "empty.db").close()
    assert main(["bundle", str(tmp_path / "empty.db"), str(tmp_path / "out.db"), "--slim"]) == 0
    code = f"""{OPEN} const before = [await db.search(taught[0][0]), await db.recognize(taught[0][0])];
        for (const [ink, label] of taught) await db.add(ink, {{label}});
        return [before, await Promise.all(taught.map(([ink]) => db.recognize(ink)))]"""
    before, after = in_node(code, file=tmp_path / "out.db", taught=samples[:12])
    assert (before, after) == ([[], None], [sample.label for sample in samples[:12]])


@pytest.mark.parametrize("kind", ["whole", "bare"])
def test_other_programs_writes_count(in_node, files, tmp_path, kind):
    large = 2**63 - 1
    script = f"""PRAGMA journal_mode = wal;
        INSERT INTO sketches (ink, label) VALUES ('junk', 'junk'), (NULL, 'nothing'), (7, 'number');
        INSERT INTO sketches (id, ink, label) VALUES ({large}, x'{ZIGZAG.to_blob().hex()}', 'new');
        UPDATE sketches SET ink = '{ZIGZAG.to_json()}' WHERE id = 2;
        DELETE FROM sketches WHERE id = 3"""
    code = f"{OPEN} const found = await db.search(ink, null); return [found, await db.remove(found[1].id)]"
    found, removed = in_node(code, file=edited(files[kind], tmp_path, script), ink=ZIGZAG)
    assert [(match["id"], round(match["similarity"], 3)) for match in found[:2]] == [(2, 1), (large, 1)]
    assert (len(found), removed) == (96, True)


def test_ink_may_be_drawn_on_while_a_call_waits(in_node, files):
    code = f"{OPEN} const id = db.add(ink); ink[0][0].fill(NaN); ink.pop(); return (await db.get(await id)).ink"
    assert Ink(in_node(code, file=files["bare"], ink=ZIGZAG)) == ZIGZAG


def test_rows_pictures_and_sql(in_node, files, tmp_path):
    script = "INSERT INTO sketch_origins (sketch_id, picture) VALUES (1, CAST('<svg/>' AS BLOB)), (2, x'89504e47')"
    code = f"""{OPEN} const [one, two, three] = await Promise.all([1, 2, 3].map((id) => db.get(id)));
        return [one.picture.type, await one.picture.text(), two.picture.type, three.picture, await db.get(1000),
            await db.query("SELECT id FROM sketches WHERE label IS ? OR id = ?", [null, 9])]"""
    wanted = ["image/svg+xml", "<svg/>", "image/png", None, None, [{"id": 5}, {"id": 9}]]
    assert in_node(code, file=edited(files["slim"], tmp_path, script)) == wanted


def test_a_frozen_bundle_refuses_writes_and_goes_on_answering(in_node, files):
    code = f"""{OPEN} const why = (error) => error instanceof SketchError && error.message;
        return [await db.add(ink).catch(why), await db.remove(1).catch(why), (await db.search(ink, null)).length]"""
    added, removed, count = in_node(code, file=files["vec0"], ink=ZIGZAG)
    assert (added.startswith("sketches is frozen"), removed, count) == (True, added, 96)


def test_bad_arguments_are_named(in_node, files):
    calls = {
        "db.search(ink, -1)": "k must be a whole number",
        "db.search(ink, '5')": "k must be a whole number",
        "db.search(ink, {method: 'topology'})": 'no option "method"',
        "db.search(ink, {within: 3})": "within must be a list",
        "db.search(new Float32Array(3))": "a vector must be",
        "db.recognize(ink, 'ann')": "options must be an object",
        "db.add(ink, 'a', 'ann')": "options must be an object",
        "db.add(ink, ['a'])": "label must be text",
        "db.add(ink, '\\ud800')": "not valid Unicode",
        "db.add(ink, {meta: {n: 1n}})": "cannot be written as JSON",
        "db.remove('1')": "an id must be a whole number",
        "db.query('DELETE FROM sketches RETURNING id')": "only reads",
        "db.query('BEGIN')": "only reads",
        "db.query('SELECT nothing_here')": "no such column",
        "db.close().then(() => db.close()).then(() => db.search(ink))": "closed",
    }
    code = f"""{OPEN} const messages = [];
        for (const call of [{", ".join(f"() => {call}" for call in calls)}])
            messages.push(await call().catch((error) => error instanceof SketchError && error.message));
        return messages"""
    messages = in_node(code, file=files["bare"], ink=ZIGZAG)
    assert [pair for pair in zip(calls.values(), messages, strict=True) if pair[0] not in str(pair[1])] == []


def test_a_file_that_cannot_be_used_is_refused_with_the_cause(js, files, tmp_path):
    def refused(file, cause):
        with pytest.raises(SketchError, match=cause):
            js(f"{OPEN} await db.recognize(ink)", file=file, ink=ZIGZAG)

    refused(b"", "is empty")
    refused(b"<!doctype html><title>Not found</title>", "starts with .<!doctype")
    refused("symbols.db", r"fetch\(url\)")
    refused(files["source"], "sketchsql bundle")
    refused(files["slim"].read_bytes()[:50_000], "cut short")
    with closing(sqlite3.connect(tmp_path / "wide.db")) as app:
        app.executescript("PRAGMA encoding = 'UTF-16le'; CREATE TABLE notes (text)")
    refused(tmp_path / "wide.db", "UTF-16")
    for script, cause in {
        "DROP TABLE sketch_settings": "not a sketchsql database",
        "UPDATE sketch_bundle SET value = 99 WHERE name = 'interface'": "interface 99",
        "DROP TRIGGER sketch_redrawn": "lost its triggers",
        "DELETE FROM sketch_graphs WHERE name = 'trace'": "lost its graph",
        "UPDATE sketch_graphs SET graph = substr(graph, 1, 999) WHERE name = 'recognize'": "is damaged",
        "UPDATE sketch_descriptions SET trace = x'00' WHERE sketch_id = 4": "wrong size",
    }.items():
        refused(edited(files["slim"], tmp_path, script), cause)
    with pytest.raises(SketchError, match="status 404"):
        js("await open(new Response('', {status: 404}))")
    sources = "[file.buffer, new Blob([file]), Promise.resolve(new Response(file))]"
    assert js(f"return Promise.all({sources}.map((it) => open(it).then(() => 1)))", file=files["bare"]) == [1, 1, 1]
