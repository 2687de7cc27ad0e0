"""Deriving what is pending. All of it runs in a write transaction, and changes no schema."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from sketchsql.arrays import Ints
from sketchsql.errors import SketchError
from sketchsql.store import inks
from sketchsql.store.classifiers import Classifiers
from sketchsql.store.derived import DERIVATIONS, ROUND, Derivation, computed
from sketchsql.store.derived.embedding import EMBEDDING
from sketchsql.store.derived.topology import FEATURES, ID_OF_FEATURES
from sketchsql.store.state import HAPPENED, State
from sketchsql.store.store import Store
from sketchsql.store.threads import one_blas_thread


@contextmanager
def writing(store: Store, checked: bool = True) -> Iterator[None]:
    """A transaction, or a savepoint in the caller's, whose rows are derived together. `checked` rows are known good."""
    before = set(store.paused)
    with store.transaction():
        try:
            store.paused.update(("deriving", "checks") if checked else ("deriving",))
            yield
        finally:
            store.paused.intersection_update(before)
        if "deriving" not in before and not store.driver.syncs_at_commit:
            commit(store)


def commit(store: Store) -> None:
    """Everything that is due when a transaction that wrote to our tables ends."""
    while step(store):
        pass


def step(store: Store) -> bool:
    """Do some of it. Returns whether more may be left."""
    state = store.state()
    if not state.tracked:  # that takes a change of schema, which waits for the next connect
        return False
    with one_blas_thread:
        notice_unlogged(store, state)
        if _derive_pending(store, state) == ROUND:
            return True
        _derive_queries(store, state)
        _save_classifiers(store, state)
    store.parsed.clear()
    return False


def upgrade(store: Store) -> bool:
    """Derive a round of the sketches that one derivation's new version lacks. Returns whether there were any."""
    waiting = "SELECT sketch_id FROM sketch_outdated WHERE derivation = ? ORDER BY sketch_id LIMIT ?"
    rounds = {one: store.ids(waiting, one.name, ROUND) for one in DERIVATIONS if store.state().stores(one)}
    ids = next((ids for ids in rounds.values() if len(ids)), None)
    if ids is None:
        return False
    together = [one for one in rounds if np.array_equal(rounds[one], ids)]  # they read the ink once
    with one_blas_thread:
        for _ in _derive(store, together, ids):
            pass
    for one in together:
        store.run("DELETE FROM sketch_outdated WHERE derivation = ? AND sketch_id <= ?", one.name, int(ids[-1]))
    return True


def restart_log(store: Store) -> None:
    """Make every connection drop its caches, and every query wait to be derived."""
    store.run("DELETE FROM sketch_log")
    store.run("INSERT INTO sketch_log (sketch_id) VALUES (NULL)")
    store.run("REPLACE INTO main.sketch_settings (name, value) VALUES ('stroke_labels', random())")
    store.run("DELETE FROM sketch_query_vectors")
    store.run("INSERT INTO sketch_query_vectors (query_id) SELECT id FROM main.sketch_queries")


def notice_unlogged(store: Store, state: State) -> None:
    """Do what the triggers would have done, had they seen every write to its end."""
    if len(unlogged := state.unlogged(store)):
        announce = "INSERT INTO sketch_writes (subject, id, was) SELECT 'sketch', value, 'gone' FROM carray(?) WHERE 1"
        store.run(f"{announce} ON CONFLICT DO NOTHING", state.replaced(store))
        store.run("INSERT INTO sketch_log (sketch_id, redrawn) SELECT value, 1 FROM carray(?)", unlogged)
    if store.value("SELECT 1 FROM sketch_writes LIMIT 1"):
        store.run(f"UPDATE sketch_writes SET confirmed = 1 WHERE (subject, id) IN ({HAPPENED})")
        store.run("DELETE FROM sketch_writes")
    if not state.logged:
        store.run("""
            DELETE FROM main.sketch_ratings
            WHERE sketch_id NOT IN (SELECT id FROM main.sketches)
                OR query_id NOT IN (SELECT id FROM main.sketch_queries)""")
        store.run("DELETE FROM sketch_origins WHERE sketch_id NOT IN (SELECT id FROM main.sketches)")
        restart_log(store)


def _derive_pending(store: Store, state: State) -> int:
    """One round. Returns how many sketches it took."""
    ids = store.ids(f"SELECT sketch_id FROM sketch_pending ORDER BY sketch_id LIMIT {ROUND}")
    if not len(ids):
        return 0
    for rows in _derive(store, [one for one in DERIVATIONS if state.stores(one)], ids):
        store.run_many("REPLACE INTO sketch_checksums VALUES (?, ?)", zip(rows.ids, rows.checksums, strict=True))
        store.run_many("REPLACE INTO sketch_errors VALUES (?, ?)", rows.errors)
    for one in DERIVATIONS:
        if not state.stores(one):  # a commit never waits for a whole file to be derived again
            store.run("REPLACE INTO sketch_outdated SELECT ?, value FROM carray(?)", one.name, ids)
    store.run("DELETE FROM sketch_pending WHERE sketch_id <= ?", int(ids[-1]))
    return len(ids)


def _derive(store: Store, derivations: Sequence[Derivation], ids: Ints) -> Iterator[inks.Inks]:
    """Compute and write. Each batch is yielded before its rows are written."""
    for batch, rows in computed(derivations, inks.read(store, ids, store.parsed, groups=True)):
        yield batch
        for one in derivations:
            if rows[one]:
                one.write(store, rows[one])
    for one in derivations:
        one.finish(store, ids)
    store.run("INSERT INTO sketch_log (sketch_id) VALUES (NULL)")


def _derive_queries(store: Store, state: State) -> None:
    """So that the stored views can answer them in any tool."""
    if not (state.stores(EMBEDDING) and state.stores(FEATURES)):
        return
    pending = store.rows("""
        SELECT query_id FROM sketch_query_vectors WHERE embedding IS NULL UNION ALL
        SELECT id FROM main.sketch_queries WHERE id > (SELECT coalesce(max(query_id), -2) FROM sketch_query_vectors)""")
    for (query,) in pending:
        store.run("DELETE FROM sketch_query_vectors WHERE query_id = ?", query)
        for (raw,) in store.rows(f"SELECT {inks.RAW_INK} FROM main.sketch_queries WHERE id = ?", query):
            blobs = None, b""
            with suppress(SketchError):
                one = inks.Inks([query], [inks.parse(raw)])
                features, embeddings = FEATURES.compute(one), EMBEDDING.compute(one)
                FEATURES.add_distinct(store, features)
                blobs = features[0][1], embeddings[0][1]
            store.run(f"INSERT INTO sketch_query_vectors VALUES (?, {ID_OF_FEATURES}, ?)", query, *blobs)


def _save_classifiers(store: Store, state: State) -> None:
    with store.snapshot() as snapshot:
        classifiers = snapshot.cache(Classifiers)
    if state.logged and state.has("sketch_models") and classifiers.due(store):
        classifiers.save(store)
