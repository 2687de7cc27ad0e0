"""Timeouts, Ctrl-C and a lack of memory reach the caller as themselves, and no good ink is taken for bad."""

import random
import signal
import sqlite3
import threading
from contextlib import closing, suppress

import apsw
import numpy as np
import pytest
from shell import literal, shell

import sketchsql
from sketchsql import shape, topology
from sketchsql.ink import blob
from sketchsql.store.check import check
from sketchsql.store.threads import one_blas_thread


class Timeout(Exception):
    pass


def counts(db):
    return [db.execute(f"SELECT count(*) FROM sketch{name}").get for name in ("es", "_vectors", "_errors")]


def failing(kind):
    def fail(*_):
        raise kind

    return fail


@pytest.mark.parametrize("kind", [Timeout, MemoryError, KeyboardInterrupt, TimeoutError, SystemExit])
def test_an_exception_while_deriving_undoes_the_write(connect, path, samples, monkeypatch, kind):
    with closing(connect(path)) as db:
        with monkeypatch.context() as patch:
            patch.setattr(topology, "segment", failing(kind))
            with pytest.raises(kind):
                db.add(samples[30].ink)
            with pytest.raises(kind), db.batch():
                db.executemany("INSERT INTO sketches (ink) VALUES (?)", [[samples[30].ink]] * 600)
        assert (counts(db), check(db.store)) == ([24, 24, 0], [])
        assert db.add(samples[30].ink) == 25


def test_ctrl_c_at_the_end_of_a_with_block_is_itself(path, samples, monkeypatch):
    with closing(sketchsql.connect(path)) as db:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), db:
            db.execute("INSERT INTO sketches (ink) VALUES (?)", [samples[30].ink])
            patch.setattr(topology, "segment", failing(KeyboardInterrupt))
        assert (db.in_transaction, counts(db)) == (False, [24, 24, 0])


def test_an_exception_that_a_parser_would_catch_is_not_bad_ink(path, samples, monkeypatch):
    shell(path, f"INSERT INTO sketches (ink) VALUES (x'{samples[30].ink.to_blob().hex()}')")
    real = blob._decode

    def once(*_):
        monkeypatch.setattr(blob, "_decode", real)
        raise ValueError("time is up")

    monkeypatch.setattr(blob, "_decode", once)
    with pytest.raises(ValueError, match="time is up"):
        sketchsql.connect(path)
    assert shell(path, "SELECT * FROM sketch_pending") == [(25,)]
    with closing(sketchsql.connect(path)) as db:
        assert counts(db) == [25, 25, 0]


def test_ink_that_cannot_be_described_costs_no_other(path, samples, monkeypatch):
    def features(counts, real=topology.features):
        return np.where((counts == 0).all(axis=1, keepdims=True), np.nan, real(counts))

    rows = ", ".join(f"({ink})" for ink in [literal(samples[0].ink)] * 3 + ["'[[[1], [2]]]'", literal(samples[0].ink)])
    shell(path, f"INSERT INTO sketches (ink) VALUES {rows}")
    monkeypatch.setattr(topology, "features", features)
    with closing(sketchsql.connect(path)) as db:
        assert (counts(db), db.execute("SELECT sketch_id FROM sketch_errors").get) == ([29, 28, 1], 28)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs SIGALRM")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_real_alarms(connect, path, samples):
    rng, stored, interrupted = random.Random(0), [], 0
    before = signal.signal(signal.SIGALRM, failing(Timeout))
    try:
        with closing(connect(path)) as db:
            db.execute("PRAGMA synchronous = OFF")
            shape.embed(sketchsql.ink.Batch.of([samples[0].ink]))  # so that no import is interrupted
            for sample in samples[24:] * 2:
                try:
                    signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-5, 0.004))
                    stored.append(db.add(sample.ink))
                    signal.setitimer(signal.ITIMER_REAL, 0)
                except Timeout:
                    interrupted += 1
                with suppress(apsw.SQLError, sqlite3.OperationalError):
                    db.execute("ROLLBACK")
                    raise AssertionError("a transaction was left open")
            rows, vectors, errors = counts(db)
            assert (interrupted > 0, vectors, errors, check(db.store)) == (True, rows, 0, [])
            assert {match.id for match in db.search(samples[0].ink, 999)} >= set(stored)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs SIGALRM")
def test_an_alarm_never_locks_other_threads_out():
    def enter(guard):
        with guard:
            pass

    rng, guard = random.Random(0), type(one_blas_thread)()
    with one_blas_thread:  # so that the process gets its setting back
        enter(guard)
        before = signal.signal(signal.SIGALRM, failing(Timeout))
        try:
            for _ in range(300):
                guard._inside.clear()
                with suppress(Timeout):
                    signal.setitimer(signal.ITIMER_REAL, rng.uniform(1e-5, 1e-4))
                    while True:
                        enter(guard)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)
    other = threading.Thread(target=enter, args=[guard], daemon=True)
    other.start()
    other.join(10)
    assert not other.is_alive()
