"""Runs the ONNX graphs that ship in the package. Nothing else in it imports onnxruntime."""

import hashlib
import importlib
import os
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"


class Graph:
    """One graph file. It is loaded at its first run, and runs on the calling thread alone; any threads may share it."""

    def __init__(self, path: Path, optimize: bool = True) -> None:
        """Without `optimize` it loads in a third of the time, and may run more slowly."""
        self.path, self._optimize = path, optimize
        self._sessions: dict[int, Any] = {}  # by process: a forked child may inherit a session that is locked

    @cached_property
    def digest(self) -> str:
        """Twelve hex digits that change with any change to the file."""
        return hashlib.sha256(self.path.read_bytes()).hexdigest()[:12]

    def run(self, outputs: list[str], **inputs: np.ndarray) -> list[np.ndarray]:
        """The named outputs, in that order. Each input must have the very type that the graph declares."""
        process = os.getpid()
        if process not in self._sessions:
            self._sessions.setdefault(process, self._load())
        results: list[np.ndarray] = self._sessions[process].run(outputs, inputs)
        return results

    def _load(self) -> Any:
        runtime = _onnxruntime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # no pool, so nothing spins
        options.enable_cpu_mem_arena = False  # an arena would keep the memory of the largest page for good
        options.enable_mem_pattern = False  # it would keep a plan for each size of input
        if not self._optimize:
            options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 3  # errors alone
        return runtime.InferenceSession(self.path, options, providers=["CPUExecutionProvider"])


@cache
def _onnxruntime() -> Any:
    """The library, told not to report to its maker, which it does by default. It reads the setting on import."""
    if _NO_TELEMETRY in os.environ:
        return importlib.import_module("onnxruntime")
    os.environ[_NO_TELEMETRY] = "1"
    try:
        return importlib.import_module("onnxruntime")
    finally:
        os.environ.pop(_NO_TELEMETRY, None)
