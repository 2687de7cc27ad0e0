"""Each derivation has a version of its own."""

from contextlib import closing

import pytest
from shell import shell

from sketchsql.store.check import check
from sketchsql.store.derived import DERIVATIONS


@pytest.fixture
def computed(monkeypatch):
    """For each derivation's name, the sketches that it has been computed for."""
    seen = {}
    for one in DERIVATIONS:

        def compute(inks, name=one.name, real=one.compute):
            seen.setdefault(name, []).extend(inks.ids)
            return real(inks)

        monkeypatch.setattr(one, "compute", compute)
    return seen


@pytest.mark.parametrize("name", [one.name for one in DERIVATIONS])
def test_a_new_version_derives_that_alone_and_never_inside_a_commit(connect, path, samples, computed, name):
    with closing(connect(path)) as db:
        shell(path, f"UPDATE sketch_settings SET value = 'other' WHERE name = 'version of {name}'")
        db.add(samples[30].ink, "new")
        assert computed == {one.name: [25] for one in DERIVATIONS if one.name != name}
        assert (db.search(samples[30].ink, 1)[0].id, db.recognize(samples[30].ink)) == (25, "new")
    computed.clear()
    with closing(connect(path)) as db:
        assert computed == {name: list(range(1, 26))}
        assert check(db.store) == []


def test_an_interrupted_upgrade_answers_rightly_and_goes_on(connect, path, samples, computed, monkeypatch):
    from sketchsql.store.derived.embedding import EMBEDDING

    def finish(sql, ids):
        if 11 in ids:
            raise KeyboardInterrupt

    shell(path, "UPDATE sketch_settings SET value = 'other' WHERE name = 'version of embedding'")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("sketchsql.store.sync.ROUND", 10)
        patch.setattr(EMBEDDING, "finish", finish)
        connect(path)
    with closing(connect(path, readonly=True)) as db:
        assert [db.search(samples[n].ink, 1)[0].id for n in (3, 20)] == [4, 21]
    computed.clear()
    connect(path).close()
    assert computed == {"embedding": list(range(11, 25))}
