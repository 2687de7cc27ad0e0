import json
from contextlib import closing, suppress

import pytest
from shell import shell

import sketchsql
from sketchsql.cli import main

DAMAGE = [
    "UPDATE sketch_embeddings SET embedding = (SELECT embedding FROM sketch_embeddings WHERE sketch_id = 9)",
    "UPDATE sketch_embeddings SET embedding = x'00' WHERE sketch_id = 1",
    "UPDATE sketch_embeddings SET embedding = 'text' WHERE sketch_id = 1",
    f"UPDATE sketch_embeddings SET embedding = x'{'ff' * 384}' WHERE sketch_id = 1",
    "UPDATE sketch_topology_ids SET topology = 999",
    "UPDATE sketch_topologies SET features = id",
    "UPDATE sketch_topologies SET cut = 50",
    "UPDATE sketch_primitives SET kind = 'blot' WHERE sketch_id = 3",
    "UPDATE sketch_traces SET trace = x'00' WHERE sketch_id = 1",
    "UPDATE sketch_traces SET trace = zeroblob(131)",
    f"UPDATE sketch_traces SET trace = x'{'80' * 131}'",
    "INSERT INTO sketch_pages VALUES (1, x'00', x'00')",
    "DELETE FROM sketch_checksums WHERE sketch_id = 2",
    "DELETE FROM sketch_traces WHERE sketch_id = 2",
    "INSERT INTO sketch_primitives (sketch_id, seq, stroke, kind) VALUES (99, 0, 0, 'line')",
    "UPDATE sketches SET ink = '[[[1],[2]]]' WHERE id = 5; DELETE FROM sketch_pending",
    "DROP TABLE sketch_primitives",
    "DROP TABLE sketch_log",
    "DROP INDEX sketch_by_topology",
    "DROP VIEW sketch_vectors",
    "DROP VIEW sketch_vectors; CREATE VIEW sketch_vectors AS SELECT 1 AS sketch_id, load_extension('x') AS embedding",
    "DROP TRIGGER sketch_deleted; DELETE FROM sketches WHERE id = 4",
]


@pytest.mark.parametrize("damage", DAMAGE, ids=range(len(DAMAGE)))
def test_check_finds_it_and_rebuild_mends_it(path, samples, capsys, damage):
    assert main(["check", str(path)]) == 0
    shell(path, damage)
    rows = shell(path, "SELECT id, hex(ink), label FROM sketches")
    assert main(["check", str(path), "--json"]) == 1
    assert json.loads(capsys.readouterr().out)
    with closing(sketchsql.connect(path, readonly=True)) as db:
        for ask in (db.search, lambda ink: db.search(ink, method="topology"), db.recognize, db.complete, db.spot):
            with suppress(sketchsql.SketchError):  # and nothing else
                ask(samples[0].ink)
    assert main(["rebuild", str(path)]) == main(["check", str(path)]) == 0
    assert shell(path, "SELECT id, hex(ink), label FROM sketches") == rows
    with closing(sketchsql.connect(path)) as db:
        assert len(db.search(samples[0].ink, 99)) == len(rows)
        assert db.search(samples[0].ink, 1)[0][:3] == (1, 1, 0)


def test_damage_to_sqlites_own_pages_is_reported(path, capsys):
    data = bytearray(path.read_bytes())
    data[-4096:-4000] = b"\xff" * 96
    path.write_bytes(data)
    assert main(["check", str(path)]) == 1
    assert "No problems" not in capsys.readouterr().err
