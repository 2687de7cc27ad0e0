"""Any sequence of writes, by us and by others, beside a dictionary that does the same."""

import shutil
import tempfile
from contextlib import closing
from copy import deepcopy
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from shell import shell

import sketchsql
from sketchsql.store.check import check

ids = st.integers(1, 12)
inks = st.integers(0, 119)


def test_answers_follow_the_rows(connect, samples, small_cells):
    texts = [sample.ink.to_json() for sample in samples]
    with closing(sketchsql.connect(":memory:")) as db:
        blobs = [db.execute("SELECT sketch_embedding(?1), sketch_features(?1)", (text,)).get for text in texts]
    vectors = {m: [np.frombuffer(pair[n], "<f4") for pair in blobs] for n, m in enumerate(("shape-exact", "topology"))}

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.path = Path(tempfile.mkdtemp()) / "state.db"
            self.db = self.connect()
            self.db.ask(texts[0])
            self.second, self.reader = self.connect(), connect(self.path, readonly=True)
            self.rows, self.rated = {}, set()  # id: which ink
            self.saved = []
            self.probe = 0

        def connect(self):
            db = connect(self.path)
            db.execute("PRAGMA synchronous = OFF")
            return db

        def teardown(self):
            problems = [] if self.saved else check(self.db.store)
            for db in (self.db, self.second, self.reader):
                db.close()
            shutil.rmtree(self.path.parent)
            assert problems == []

        def write(self, who, sql):
            if who == "shell" and not self.saved:
                shell(self.path, f"PRAGMA synchronous = OFF; {sql}")
            else:
                (self.second if who == "second" and not self.saved else self.db).execute(sql)

        writers = st.sampled_from(["first", "second", "shell"])

        @rule(who=writers, sketch=ids, ink=inks, verb=st.sampled_from(["REPLACE", "INSERT OR IGNORE"]))
        def put(self, who, sketch, ink, verb):
            self.write(who, f"{verb} INTO sketches (id, ink, label) VALUES ({sketch}, '{texts[ink]}', '{ink}')")
            if verb == "REPLACE" or sketch not in self.rows:
                self.rows[sketch], self.probe = ink, ink
                self.rated.discard(sketch)

        @rule(who=writers, sketch=ids, ink=inks)
        def redraw(self, who, sketch, ink):
            self.write(who, f"UPDATE sketches SET ink = '{texts[ink]}', label = '{ink}' WHERE id = {sketch}")
            if self.rows.get(sketch, ink) != ink:
                self.rows[sketch], self.probe = ink, ink
                self.rated.discard(sketch)

        @precondition(lambda self: len(self.rows) < 150)
        @rule(who=writers, first=inks)
        def grow(self, who, first):
            new = {max(self.rows, default=0) + 1 + n: (first + n) % 120 for n in range(50)}
            values = ", ".join(f"({sketch}, '{texts[ink]}', '{ink}')" for sketch, ink in new.items())
            self.write(who, f"INSERT INTO sketches (id, ink, label) VALUES {values}")
            self.rows |= new

        @rule(who=writers, first=ids, count=st.sampled_from([1, 1, 30, 100]))
        def delete(self, who, first, count):
            self.write(who, f"DELETE FROM sketches WHERE id BETWEEN {first} AND {first + count - 1}")
            self.rows = {sketch: ink for sketch, ink in self.rows.items() if not first <= sketch < first + count}
            self.rated &= set(self.rows)

        @rule(who=writers, sketch=ids)
        def rate(self, who, sketch):
            self.write(who, f"INSERT INTO sketch_ratings SELECT 1, id, 1, 1 FROM sketches WHERE id = {sketch}")
            self.rated |= {sketch} & set(self.rows)

        @rule()
        def savepoint(self):
            self.db.execute("SAVEPOINT s")
            self.saved.append(deepcopy((self.rows, self.rated)))

        @precondition(lambda self: self.saved)
        @rule(undo=st.booleans())
        def release(self, undo):
            self.db.execute("ROLLBACK TO s; RELEASE s" if undo else "RELEASE s")
            saved = self.saved.pop()
            if undo:
                self.rows, self.rated = saved

        @rule()
        def reopen(self):
            self.db.close()
            self.db = self.connect()
            if self.saved:
                (self.rows, self.rated), self.saved = self.saved[0], []

        @invariant()
        def agrees(self):
            self.compare(self.db, self.rows, self.rated)
            self.compare(self.reader, *(self.saved[0] if self.saved else (self.rows, self.rated)))

        def compare(self, db, rows, rated):
            for method, known in vectors.items():
                query = known[self.probe]
                wanted = sorted((round(float(np.linalg.norm(known[ink] - query)), 3), i) for i, ink in rows.items())
                found = db.search(query.tobytes(), 5, method)
                assert np.allclose([match.distance for match in found], [d for d, _ in wanted[:5]], atol=2e-3)
                true = [np.linalg.norm(known[rows[match.id]] - query) for match in found]
                assert np.allclose([match.distance for match in found], true, atol=1e-4)
            streamed = db.execute("SELECT value ->> 'id' FROM json_each(sketch_search(?))", (blobs[self.probe][0],))
            assert sorted(sketch for (sketch,) in streamed) == sorted(rows)
            assert {sketch for (sketch,) in db.execute("SELECT sketch_id FROM sketch_ratings")} == rated
            assert len(db.results(1)) == min(20, len(rows))
            labels = {candidate.label for candidate in db.candidates(texts[self.probe], k=500)}
            assert labels == set(map(str, rows.values()))

    run_state_machine_as_test(Machine, settings=settings(max_examples=8, stateful_step_count=25))
