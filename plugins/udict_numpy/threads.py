"""Choosing between BLAS's threads and our own."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from udict.base.threads import cores


def on_all_cores[Task, Result](work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """Run tasks side by side with one BLAS thread each, which also spreads the work between the products.

    The caller works too, so a task may itself call this.
    """
    waiting = deque(enumerate(tasks))
    results: list[Any] = [None] * len(waiting)

    def work_on() -> None:
        try:
            while task := _next(waiting):
                results[task[0]] = work(task[1])
        finally:
            waiting.clear()  # after an error or Ctrl-C, the others stop too

    with one_blas_thread():
        helpers = [_pool(os.getpid()).submit(work_on) for _ in range(min(cores(), len(waiting)) - 1)]
        try:
            work_on()
        finally:
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
    for helper in started:
        helper.result()
    return results


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """It is kept, since a new thread costs more than a small task. A forked process has none of its parent's."""
    return ThreadPoolExecutor(1024)  # it starts a thread only when none is idle


def _next[Task](waiting: deque[Task]) -> Task | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


@contextmanager
def one_blas_thread() -> Iterator[None]:
    counts = [library.get_num_threads() for library in _blas()]
    try:
        for library in _blas():
            library.set_num_threads(1)
        yield
    finally:
        for library, count in zip(_blas(), counts, strict=True):
            library.set_num_threads(count)


@cache
def _blas() -> list[Any]:
    """The libraries themselves: the controller's own `limit` takes longer than a small product."""
    return ThreadpoolController().select(user_api="blas").lib_controllers
