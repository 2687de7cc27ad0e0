from contextlib import closing

import pytest
from connections import CONNECT
from hypothesis import settings

import sketchsql
from sketchsql.cli import main
from sketchsql.synthetic import SYMBOLS, collection

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """A file's bytes make a poor name, and a compressed one holds the time, on which parallel workers would differ."""
    return argname if isinstance(val, bytes) or (isinstance(val, str) and len(val) > 60) else None


@pytest.fixture(scope="session")
def samples():
    """Twelve symbols, twice by each of five writers."""
    return list(collection(dict(list(SYMBOLS.items())[::5][:11] + list(SYMBOLS.items())[-1:]), writers=5))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder in which the demo has been run. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", str(folder)]) == 0
    return folder


@pytest.fixture
def db():
    with closing(sketchsql.connect(":memory:")) as connection:
        yield connection


@pytest.fixture(params=CONNECT)
def connect(request):
    """`sketchsql.connect`, and then its like for the standard library's sqlite3."""
    return CONNECT[request.param]


@pytest.fixture
def path(tmp_path, samples):
    """A closed file of 24 sketches, with ids 1 to 24."""
    path = tmp_path / "sketches.db"
    with closing(sketchsql.connect(path)) as connection, connection:
        connection.executemany("INSERT INTO sketches (ink, label, author) VALUES (?, ?, ?)", samples[:24])
    return path


@pytest.fixture
def small_cells(monkeypatch):
    """Lower the index's thresholds, so that a few hundred sketches pass them all."""
    for name, value in {"USUAL_SIZE": 20, "LARGEST_SIZE": 40, "SMALLEST_SIZE": 4, "INDEXED_FROM": 80}.items():
        monkeypatch.setattr(f"sketchsql.index.cells.{name}", value)
    monkeypatch.setattr("sketchsql.store.query.shape._FEW", 30)
