"""Slim bundles, and what every bundle carries, as Python sees them."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from inks import ODD, drawings

import sketchsql
from sketchsql import Ink, SketchError, portable
from sketchsql.cli import main
from sketchsql.store.derived.embedding import EMBEDDING
from sketchsql.transfer.thinning import TOLERANCE, thinned

BOTH = pytest.mark.parametrize("option", ["--slim", "--no-ink"])
ZIGZAG = [[[0, 20, 40, 60, 80, 100, 120], [0, 90, 0, 90, 0, 90, 0]]]


def bundled(path, *options, name="out.db"):
    assert main(["bundle", str(path), str(path.with_name(name)), *options]) == 0
    return path.with_name(name)


def plain(path, sql):
    """As a tool without sketchsql would."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(sql).fetchall()


def opened(path, readonly=False):
    return closing(sketchsql.connect(path, readonly=readonly))


def descriptions(path):
    return plain(path, "SELECT * FROM sketch_descriptions")


def answers(db, samples):
    """Every search's ids and every label, and their distances and scores."""
    found = [(match.id, match.distance) for one in samples[24:36] for match in db.search(one.ink, 5)]
    found += [(named.label, named.score) for one in samples[24:36] for named in db.candidates(one.ink, one.author)]
    return zip(*found, strict=True)


@pytest.fixture
def later_model(monkeypatch):
    return lambda: monkeypatch.setattr(type(EMBEDDING), "version", lambda _: "a later one")


@BOTH
@pytest.mark.parametrize("readonly", [True, False])
def test_it_answers_as_the_original_and_opening_changes_nothing(path, samples, option, readonly, capsys):
    out = bundled(path, option)
    made = out.read_bytes()
    with opened(path) as original, opened(out, readonly) as slim:
        (names, numbers), (wanted_names, wanted) = answers(slim, samples), answers(original, samples)
        assert (names, numbers) == (wanted_names, pytest.approx(wanted, abs=1e-4))
    assert main(["check", str(out)]) == 0
    assert "slim bundle" in capsys.readouterr().err
    assert out.read_bytes() == made


def test_without_ink_a_sketch_takes_under_400_bytes(path):
    few = bundled(path, "--no-ink", name="few.db").stat().st_size
    for _ in range(3):
        plain(path, "INSERT INTO sketches (ink, label, author) SELECT ink, label, author FROM sketches")
    assert bundled(path, "--no-ink").stat().st_size - few < 400 * 7 * 24


@BOTH
def test_it_says_what_it_cannot_do(path, samples, option, capsys):
    out, ink = bundled(path, option), samples[0].ink
    with opened(out) as db:
        for ask in (lambda: db.search(ink, 3, "topology"), lambda: db.recognize(ink, None, "habit"), db.rebuild):
            with pytest.raises(SketchError, match="slim bundle"):
                ask()
        for ask in (lambda: db.spot(ink), lambda: db.execute("SELECT * FROM sketch_questions('writer-01')")):
            with pytest.raises(SketchError, match="slim bundle"):
                ask()
    for more, message in [([], "add --slim"), (["--slim", "--vec0"], "no float vectors")]:
        assert main(["bundle", str(out), str(out.with_name("again.db")), *more]) == 1
        assert message in capsys.readouterr().err


def test_thinned_ink_serves_completion_and_no_ink_says_so(path, samples, capsys):
    with opened(bundled(path, "--slim")) as db:
        assert samples[0].label in [found.label for found in db.complete(samples[0].ink, k=3)]
        assert len(db.search(samples[0].ink, 1)[0].ink) == len(samples[0].ink)
    with opened(bundled(path, "--no-ink", name="bare.db")) as db:
        matches = db.search(samples[0].ink, 1)
        for ask in (lambda: db.complete(samples[0].ink), lambda: matches[0].ink, db.suspects):
            with pytest.raises(SketchError, match="no ink"):
                ask()
        assert matches._repr_svg_() is None
    path.with_name("query.json").write_text(samples[0].ink.to_json())
    search = ["search", str(path.with_name("bare.db")), str(path.with_name("query.json"))]
    assert (main(search), main([*search, "--sheet", str(path.with_name("sheet.svg"))])) == (0, 1)
    assert "no ink" in capsys.readouterr().err
    assert main(["export", str(path.with_name("bare.db"))]) == 1
    assert "--no-ink" in capsys.readouterr().err


@BOTH
@pytest.mark.parametrize("tool", ["sketchsql", "another"])
def test_writes_count_at_once_and_take_only_their_own_descriptions(path, samples, option, tool):
    out, zigzag = bundled(path, option), Ink(ZIGZAG).to_json()
    before = {sketch: rest for sketch, *rest in descriptions(out)}
    with opened(out) as db:
        db.search(ZIGZAG)
        for sql in (
            f"INSERT INTO sketches (ink, label) VALUES ('{zigzag}', 'zigzag')",
            f"UPDATE sketches SET ink = '{zigzag}', label = 'zigzag' WHERE id = 2",
            "DELETE FROM sketches WHERE id = 3",
            "UPDATE sketches SET id = 100 WHERE id = 1",
            "UPDATE sketches SET label = 'renamed' WHERE id = 4",
        ):
            db.execute(sql) if tool == "sketchsql" else plain(out, sql)
        assert [(match.id, round(match.distance, 3)) for match in db.search(ZIGZAG, 2)] == [(2, 0), (25, 0)]
        assert db.recognize(ZIGZAG) == "zigzag"
        assert db.search(samples[0].ink, 1)[0].id == 100
        assert len(db.search(ZIGZAG, 50)) == 24
        assert len(db.rate(db.ask(100, 5), [4])) == 5
    wanted = [(sketch, *before[sketch]) for sketch in range(4, 25)] + [(100, *before[1])]
    assert descriptions(out) == wanted
    again = bundled(out, option, name="again.db")
    assert set(descriptions(again)) > set(wanted)
    assert plain(again, "SELECT count(*) FROM sketch_descriptions UNION ALL SELECT 1 FROM sketch_errors") == [(24,)]


@BOTH
def test_a_redrawing_is_noticed_without_the_triggers(path, option):
    out = bundled(path, option)
    for (name,) in plain(out, "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = 'sketches'"):
        plain(out, f"DROP TRIGGER {name}")
    plain(out, f"UPDATE sketches SET ink = '{ZIGZAG}' WHERE id = 2")
    with opened(out) as db:
        assert [(match.id, round(match.distance, 3)) for match in db.search(ZIGZAG, 1)] == [(2, 0)]
        db.add(ZIGZAG)
    assert [row[0] for row in descriptions(out)] == [1, *range(3, 25)]


def test_a_later_model_answers_from_thinned_ink(path, samples, later_model):
    out = bundled(path, "--slim")
    plain(out, "UPDATE sketch_descriptions SET code = (SELECT code FROM sketch_descriptions WHERE sketch_id = 24)")
    made = out.read_bytes()
    later_model()
    for file in (out, bundled(out, "--slim", name="again.db")):
        with opened(file) as db:
            assert [db.search(one.ink, 1)[0].label for one in samples[:24]] == [one.label for one in samples[:24]]
    assert out.read_bytes() == made


def test_a_later_model_leaves_a_bundle_without_ink_whole(path, samples, later_model, capsys):
    out = bundled(path, "--no-ink")
    before = descriptions(out)
    later_model()
    with opened(out) as db:
        db.add(ZIGZAG, "zigzag")
        for ask in (db.search, db.recognize):
            with pytest.raises(SketchError, match="another version"):
                ask(ZIGZAG)
    assert main(["bundle", str(out), str(out.with_name("again.db")), "--slim"]) == 1
    assert "another version" in capsys.readouterr().err
    assert descriptions(out) == before


def test_a_later_model_leaves_what_a_whole_bundle_carries(path, later_model):
    out = bundled(path)
    carried = "SELECT * FROM sketch_bundle UNION ALL SELECT * FROM sketch_graphs"
    before = descriptions(out), plain(out, carried)
    later_model()
    with opened(out) as db:
        db.rebuild()
    assert len(before[0]) == 24
    assert (descriptions(out), plain(out, carried)) == before


def test_python_never_runs_a_files_graphs(path, samples):
    out = bundled(path, "--slim")
    assert dict(plain(out, "SELECT * FROM sketch_graphs")) == {
        name: graph.path.read_bytes() for name, graph in portable.GRAPHS.items()
    }
    plain(out, "UPDATE sketch_graphs SET graph = 'no graph'")
    with opened(out) as db:
        assert db.recognize(samples[0].ink) == samples[0].label


def test_a_damaged_description_is_reported(path, capsys):
    out = bundled(path, "--no-ink")
    plain(out, "UPDATE sketch_descriptions SET code = substr(code, 2) WHERE sketch_id = 7")
    assert main(["check", str(out)]) == 1
    assert "wrong size" in capsys.readouterr().out
    with opened(out) as db, pytest.raises(SketchError, match="damaged"):
        db.search(ZIGZAG)


def test_pictures_stay_with_the_ink(path):
    plain(path, "INSERT INTO sketch_origins VALUES (1, '[0]', NULL, x'89504e47'), (2, '[0]', NULL, NULL)")
    assert plain(bundled(path, "--slim"), "SELECT * FROM sketch_origins") == [(1, None, None, b"\x89PNG")]
    assert plain(bundled(path, "--no-ink", name="bare.db"), "SELECT * FROM sketch_origins") == []


@pytest.mark.parametrize("options", [[], ["--slim"]])
def test_the_makers_folders_are_not_shipped(path, options):
    sources = ["/home/private/a.svg", "C:\\Users\\private\\b.svg", "notes/c", "https://example.org/d"]
    with opened(path) as db:
        db.executemany("UPDATE sketches SET source = ?2 WHERE id = ?1", enumerate(sources, 1))
    out = bundled(path, *options)
    assert [row[0] for row in plain(out, "SELECT source FROM sketches LIMIT 4")] == ["a.svg", "b.svg", *sources[2:]]
    assert b"private" not in out.read_bytes()


def test_packing_loses_nothing(db, samples):
    for sample in samples[:24]:
        vector = np.frombuffer(db.execute("SELECT sketch_embedding(?)", [sample.ink]).get, "<f4")
        np.testing.assert_allclose(portable.unpack(portable.pack(vector)[None])[0], vector, atol=1e-6)


def assert_looks_the_same(ink):
    thin = thinned(ink)
    x0, y0, x1, y1 = ink.box
    size = max(x1 - x0, y1 - y0) or 1
    for before, after in zip(ink.strokes, thin.strokes, strict=True):
        assert (after.time, after.pressure) == (None, None)
        points, corners = (((stroke.x - x0) + 1j * (stroke.y - y0)) / size for stroke in (before, after))
        line = np.interp(np.arange(1000 * len(corners)) / 1000, np.arange(len(corners)), corners)
        assert np.abs(points[:, None] - line).min(axis=1).max() < 2 * TOLERANCE
        assert np.abs(points[[0, -1]] - corners[[0, -1]]).max() < TOLERANCE
    return thin


@given(drawings)
def test_thinned_ink_looks_the_same(strokes):
    assert_looks_the_same(Ink(strokes))


def test_thinning_takes_odd_ink_and_drops_most_of_a_curve():
    for strokes in ODD.values():
        assert_looks_the_same(Ink(strokes))
    turn = np.linspace(0, 2 * np.pi, 500)
    assert assert_looks_the_same(Ink([[np.cos(turn), np.sin(turn)]])).lengths[0] < 40
