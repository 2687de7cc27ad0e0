"""Graphs run on the caller's thread, from any thread or forked child, and leave the process as it was."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sketchsql import shape
from sketchsql.graphs import Graph
from sketchsql.ink import Batch
from sketchsql.shape.embedding import GRAPH

START = """
import os, sys
from sketchsql import Ink, shape
from sketchsql.ink import Batch
batch = Batch.of([Ink([[[0, 9, 9], [0, 0, 5]]])])
"""


def run(program, home):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", START + program]
    done = subprocess.run(command, env=environment | {"HOME": str(home)}, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")


def test_threads_share_a_graph_from_its_first_run(samples):
    batch, graph = Batch.of([sample.ink for sample in samples[:20]]), Graph(GRAPH.path)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: [one.vector.tolist() for one in shape.read(batch, graph)], range(8)))
    assert answers == [shape.embed(batch).tolist()] * 8


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_the_first_run_loads_the_runtime_and_leaves_no_thread_setting_or_telemetry(tmp_path):
    program = """
assert "onnxruntime" not in sys.modules
before = os.listdir("/proc/self/task"), dict(os.environ)
shape.embed(batch)
assert (os.listdir("/proc/self/task"), dict(os.environ)) == before
"""
    run(program, tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
def test_a_child_forked_while_another_thread_embeds_gives_the_same_vector(tmp_path):
    program = """
import threading
vector, done = shape.embed(batch), threading.Event()
def work():
    while not done.is_set():
        shape.embed(batch)
thread = threading.Thread(target=work)
thread.start()
try:
    for _ in range(5):
        if not os.fork():
            os._exit(int((shape.embed(batch) != vector).any()))
        assert os.wait()[1] == 0
finally:
    done.set()
"""
    run(program, tmp_path)
