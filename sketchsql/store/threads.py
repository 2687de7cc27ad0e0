"""Threads: keeping BLAS from starting its own, and using more cores for a large batch."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from threadpoolctl import ThreadpoolController

# These refuse a first import once the main thread has ended, and scikit-learn imports them: a late commit may need it.
with suppress(RuntimeError):
    import concurrent.futures.process
    import concurrent.futures.thread  # noqa: F401

# A third of the work holds the interpreter's lock, so more would only queue for it.
_WORKERS = min(os.process_cpu_count() or 1, 3)


def in_turn[R](lock: threading.RLock, work: Callable[[], R]) -> R:
    """`work()`, holding the lock. A signal's exception can come as `with lock` takes it, and leave it held for good."""
    try:
        lock.acquire()
        return work()
    finally:
        try:
            lock.release()
        except RuntimeError as error:
            if "un-acquired" not in str(error):  # the app's own, raised by its signal handler
                raise


class _OneBlasThread:
    """Our products are small, and a pool that wakes for one then spins, taking the cores from the app's other workers.

    The setting belongs to the process, so the first thread to enter lowers it and the last to leave puts it back.
    """

    def __init__(self) -> None:
        self._libraries: list[Any] | None = None
        self._lowered: list[tuple[Any, int]] = []
        self._start()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._start)

    def _start(self) -> None:
        self._lock = threading.RLock()
        self._inside: list[int] = []  # a thread's id for each block that it is in
        self._restore()

    def __enter__(self) -> None:
        nested = (thread := threading.get_ident()) in self._inside
        try:
            self._inside.append(thread)
            if not nested:
                in_turn(self._lock, self._lower)
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        if (thread := threading.get_ident()) in self._inside:  # unless the process has forked since
            self._inside.remove(thread)
        if not self._inside:
            in_turn(self._lock, self._restore)

    def _lower(self) -> None:
        if self._libraries is None:
            self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        for library in self._libraries:
            if (count := library.get_num_threads() or 1) > 1:
                self._lowered.append((library, count))
                library.set_num_threads(1)

    def _restore(self) -> None:
        while self._lowered and not self._inside:
            library, count = self._lowered[-1]
            if library.get_num_threads() == 1:  # or the app has set another meanwhile
                library.set_num_threads(count)
            self._lowered.pop()


one_blas_thread = _OneBlasThread()


def mapped[T, R](work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map`, with a few items under way at once. `items` is read by the calling thread alone, so it may use SQLite."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    started = deque[_Job[T, R]]()
    for item in chain(first, items):
        done = [started.popleft().result()] if len(started) == _WORKERS else []
        started.append(_Job(work, item))
        yield from done
    while started:
        yield started.popleft().result()


class _Job[T, R]:
    """One call in a thread of its own. Unlike an executor, it still works once the main thread has ended."""

    def __init__(self, work: Callable[[T], R], item: T) -> None:
        self._error: BaseException | None = None
        self._running = threading.Lock()
        self._running.acquire()
        try:
            threading.Thread(target=self._run, args=(work, item)).start()
        except RuntimeError as error:
            if "thread" not in str(error):  # the app's own, raised by its signal handler
                raise
            self._run(work, item)

    def _run(self, work: Callable[[T], R], item: T) -> None:
        try:
            self._result = work(item)
        except BaseException as error:
            self._error = error
        finally:
            self._running.release()

    def result(self) -> R:
        with self._running:
            if self._error:
                raise self._error
            return self._result
