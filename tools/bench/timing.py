"""Clocks and meters."""

import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Timing(NamedTuple):
    """Milliseconds, and what each call returned."""

    median: float
    slowest: float  # the 99th percentile
    answers: list[Any]

    @classmethod
    def of(cls, seconds: list[float], answers: list[Any]) -> Timing:
        return cls(*np.percentile(np.array(seconds) * 1000, [50, 99]).tolist(), answers)

    def __str__(self) -> str:
        return f"{self.median:.3g} / {self.slowest:.3g}"


def timed(call: Callable[[Any], Any], inputs: Iterable[Any]) -> Timing:
    """Each input is used once, so nothing is answered from a cache of results."""
    seconds, answers = [], []
    for value in inputs:
        started = time.perf_counter()
        answers.append(call(value))
        seconds.append(time.perf_counter() - started)
    return Timing.of(seconds, answers)


def peak_megabytes() -> float:
    """Of this process alone, on Linux. `getrusage` would count the parent that it was forked from."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
