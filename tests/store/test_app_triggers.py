"""An app's own triggers, TEMP tables, pragmas and attached files."""

import sqlite3
from contextlib import closing, suppress

import apsw
import pytest
from shell import literal, shell

import sketchsql
from sketchsql import SketchError
from sketchsql.store.check import check

RAISES = ["RAISE(IGNORE)", "RAISE(FAIL, 'stop')"]


@pytest.fixture(params=["this connection", "another tool"])
def write(request, path):
    """Runs a statement that may end in RAISE(FAIL), which keeps what it has done."""

    def run(db, sql):
        with (
            closing(sqlite3.connect(path, isolation_level=None)) as other,
            suppress(apsw.Error, sqlite3.IntegrityError),
        ):
            (db if request.param == "this connection" else other).execute(sql)

    return run


def exact(db, ink):
    return [match.id for match in db.search(ink, 99) if match.distance < 1e-4]


def ratings(db):
    return sorted(db.execute("SELECT query_id, sketch_id FROM sketch_ratings"))


@pytest.mark.parametrize("stop", RAISES)
def test_a_write_that_an_after_trigger_cuts_short_is_seen(connect, path, samples, write, stop):
    a, b, c, d = (sample.ink for sample in samples[30:34])
    with closing(connect(path)) as db:
        query = db.ask(samples[40].ink, 99)
        db.rate(query, [1, 2, 3, 4])
        for event in ("INSERT", "UPDATE", "DELETE"):
            db.execute(f"CREATE TRIGGER on_{event} AFTER {event} ON sketches BEGIN SELECT {stop}; END")
        assert db.recognize(a) != "new"
        write(db, f"INSERT INTO sketches (ink, label) VALUES ({literal(a)}, 'new')")
        assert (exact(db, a), db.recognize(a)) == ([25], "new")
        write(db, f"UPDATE sketches SET ink = {literal(b)} WHERE id = 1")
        assert (exact(db, b), exact(db, samples[0].ink)) == ([1], [])
        write(db, f"REPLACE INTO sketches (id, ink) VALUES (2, {literal(c)})")
        assert (exact(db, c), exact(db, samples[1].ink)) == ([2], [])
        write(db, "DELETE FROM sketches WHERE id = 3")
        write(db, f"INSERT INTO sketches (id, ink) VALUES (-5, {literal(d)})")
        write(db, "UPDATE sketches SET label = 'renamed' WHERE id = 25")
        assert (exact(db, samples[2].ink), exact(db, d), db.recognize(a)) == ([], [-5], "renamed")
        results = db.results(query)
    with closing(connect(path)) as db:
        assert (ratings(db), db.results(query), check(db.store)) == ([(query, 4)], results, [])
        assert db.execute("SELECT count(*) FROM sketch_vectors").get == 25


@pytest.mark.parametrize("stop", RAISES)
def test_the_same_for_queries_and_stroke_labels(connect, path, samples, write, stop):
    with closing(connect(path)) as db:
        db.rate(db.ask(samples[0].ink), [9])
        for table in ("sketch_queries", "sketch_stroke_labels"):
            for event in ("INSERT", "UPDATE"):
                db.execute(f"CREATE TRIGGER {event}_{table} AFTER {event} ON {table} BEGIN SELECT {stop}; END")
        write(db, f"UPDATE sketch_queries SET ink = {literal(samples[5].ink)}")
        write(db, f"INSERT INTO sketch_queries (ink) VALUES ({literal(samples[7].ink)})")
        write(db, "INSERT INTO sketch_stroke_labels (author, ink, class) VALUES ('ann', '[[[0,9],[0,9]]]', 'line')")
        assert [db.results(query)[0].id for query in (1, 2)] == [6, 8]
        assert db.results(1)[0].similarity == pytest.approx(1, abs=0.03)
    with closing(connect(path)) as db:
        assert ratings(db) == []
        assert db.execute(
            "SELECT count(*) FROM sketch_query_points UNION ALL SELECT count(*) FROM sketch_models"
        ).get == [2, 1]


def test_add_gives_the_id_though_a_trigger_ignores_the_rest(connect, path, samples):
    with closing(connect(path)) as db:
        db.execute("CREATE TRIGGER quiet AFTER INSERT ON sketches BEGIN SELECT RAISE(IGNORE); END")
        assert [db.add(samples[30].ink)] == exact(db, samples[30].ink) == [25]
        assert db.execute("SELECT count(*) FROM sketch_vectors").get == 25


def test_a_write_that_never_happens_costs_no_rating(connect, path, samples, write):
    with closing(connect(path)) as db:
        db.rate(db.ask(1), [2, 3, 4])
        write(db, f"INSERT OR IGNORE INTO sketches (id, ink) VALUES (2, {literal(samples[30].ink)})")
        write(db, "INSERT INTO sketches (id, ink) VALUES (3, '[[[1],[2]]]') ON CONFLICT DO UPDATE SET label = 'x'")
        write(db, "UPDATE OR IGNORE sketches SET id = 4 WHERE id = 5")
        db.add(samples[31].ink)
        assert (ratings(db), exact(db, samples[1].ink), check(db.store)) == ([(1, 2), (1, 3), (1, 4)], [2], [])


def test_a_rating_that_an_apps_trigger_inserts_is_kept(connect, path, samples, write):
    with closing(connect(path)) as db:
        first, second = db.ask(1), db.ask(2)
        db.rate(first, [5, 6])
        db.rate(second, [5, 6])
        rate = "INSERT INTO sketch_ratings (query_id, sketch_id, relevant) VALUES"
        db.execute(f"""
            CREATE TRIGGER a AFTER INSERT ON sketches BEGIN {rate} (1, NEW.id, 1); END;
            CREATE TRIGGER b AFTER UPDATE OF ink ON sketches BEGIN {rate} (1, NEW.id, 1); END;
            CREATE TRIGGER c AFTER INSERT ON sketch_queries BEGIN {rate} (NEW.id, NEW.sketch_id, 1); END""")
        write(db, f"INSERT INTO sketches (ink) VALUES ({literal(samples[30].ink)})")
        write(db, f"REPLACE INTO sketches (id, ink) VALUES (5, {literal(samples[31].ink)})")
        write(db, f"UPDATE sketches SET ink = {literal(samples[32].ink)} WHERE id = 6")
        write(db, "INSERT INTO sketch_queries (sketch_id) VALUES (9)")
    with closing(connect(path)) as db:
        assert ratings(db) == [(1, 5), (1, 6), (1, 25), (3, 9)]


def test_the_same_drawing_in_another_form_keeps_its_ratings(connect, path, samples):
    with closing(connect(path)) as db:
        db.execute("INSERT INTO sketches (id, ink) VALUES (50, '[[[0, 33.123456789, 90], [0, 70, 5]]]')")
        db.execute("INSERT INTO sketch_queries (ink) VALUES (?)", [samples[0].ink.to_json()])
        db.rate(1, [1, 2, 50])
        db.execute("UPDATE sketches SET ink = sketch_ink(ink); UPDATE sketch_queries SET ink = sketch_ink(ink)")
        db.execute("UPDATE sketches SET ink = sketch_json(ink, 'objects') WHERE id = 1")
        assert (ratings(db), check(db.store)) == ([(1, 1), (1, 2), (1, 50)], [])
        db.execute("UPDATE sketches SET ink = ? WHERE id = 2", [samples[30].ink])
        assert ratings(db) == [(1, 1), (1, 50)]


def test_what_refers_to_a_renumbered_sketch_follows_it(connect, path, write):
    with closing(connect(path)) as db:
        db.rate(db.ask(1), [1, 2])
        db.execute("INSERT INTO sketch_origins (sketch_id, elements) VALUES (1, '[]'), (2, '[]')")
        write(db, "UPDATE OR REPLACE sketches SET id = 2 WHERE id = 1")
        write(db, "UPDATE sketch_queries SET id = 7")
        assert (ratings(db), db.execute("SELECT sketch_id FROM sketch_origins").get) == ([(7, 2)], 2)
        assert db.results(7)[0].id == 2
        write(db, "UPDATE sketch_queries SET sketch_id = 3")
        assert ratings(db) == []


def test_temp_tables_with_our_names_hide_nothing(connect, path, samples, tmp_path):
    (file := tmp_path / "one.json").write_text(samples[32].ink.to_json())
    with closing(connect(path)) as db:
        for table in ("sketches", "sketch_queries", "sketch_ratings"):
            db.execute(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table} LIMIT 1")
        db.execute("INSERT INTO main.sketches (ink, label) VALUES (?, 'new')", [samples[30].ink])
        assert (db.add(samples[31].ink), db.import_files([file]).added) == (26, 1)
        assert [exact(db, samples[n].ink) for n in (30, 31, 32)] == [[25], [26], [27]]
        assert db.recognize(samples[30].ink) == "new"
        assert db.rate(db.ask(25), [25])[0].label == "new"
        db.rebuild()
        assert check(db.store) == []


def test_changing_temp_store_changes_nothing(path, samples):
    with closing(sketchsql.connect(path)) as db:
        for where in ("MEMORY", "FILE", "MEMORY"):
            shell(path, "CREATE TABLE other (x); DROP TABLE other")  # so that the schema is read again
            db.search(samples[0].ink)
            db.execute(f"pragma TEMP_STORE = {where}")
            with pytest.raises(SketchError, match="empty"):
                db.execute("INSERT INTO sketches (ink) VALUES ('[]')")
            db.execute("INSERT INTO sketches (ink) VALUES (?)", [samples[30].ink])
            assert db.execute("SELECT count(*) FROM sketch_pending").get == 0
            query = db.ask(1, 3)
            assert [match.id for match in db.rate(query, [2])] == db.execute(
                "SELECT id FROM sketch_results WHERE query_id = ?", [query]
            ).get


def test_on_sqlite3_the_next_method_undoes_a_change_of_temp_store(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        sketches = sketchsql.Sketches(connection)
        connection.execute("PRAGMA temp_store = MEMORY")
        assert len(sketches.rate(sketches.ask(1, 3), [2])) == 3
        with pytest.raises(sqlite3.Error, match="empty"):
            connection.execute("INSERT INTO sketches (ink) VALUES ('[]')")


def test_a_call_on_an_attached_file_is_refused(path, samples):
    with closing(sketchsql.connect(":memory:")) as db:
        db.add(samples[30].ink)
        assert db.execute("SELECT count(*) FROM main.sketch_search(?)", [samples[0].ink]).get == 1
        db.execute("ATTACH ? AS other", [str(path)])
        for function in ("sketch_search", "sketch_candidates", "sketch_spot"):
            with pytest.raises(SketchError, match="other is attached"):
                db.execute(f"SELECT * FROM other.{function}(?)", [samples[0].ink])
        assert db.execute("SELECT count(*) FROM sketch_search(?)", [samples[0].ink]).get == 1


def test_the_app_can_alter_its_tables(connect, path, samples):
    with closing(connect(path)) as db:
        db.execute(
            "CREATE TABLE a (x, y); ALTER TABLE a RENAME TO b; ALTER TABLE b RENAME x TO z; ALTER TABLE b DROP y"
        )
        db.execute("ALTER TABLE sketches ADD COLUMN note; VACUUM")
        assert [db.add(samples[30].ink)] == exact(db, samples[30].ink) == [25]
    assert shell(path, "SELECT count(*) FROM sketch_vectors") == [(25,)]
