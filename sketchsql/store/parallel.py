"""Numeric work on a second core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_WORKERS = 2  # more would only queue for the interpreter's lock, which numpy lets go of for about half of the time


def mapped(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, with a few items under way at once. `items` is read by the calling thread alone, so it may use SQLite."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    from threadpoolctl import threadpool_limits

    started = deque[Future[R]]()
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(_WORKERS) as pool:  # its own threads would fight with these
        for item in chain(first, items):
            started.append(pool.submit(work, item))
            if len(started) > _WORKERS:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
