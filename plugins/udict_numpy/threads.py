"""Choosing between BLAS's threads and our own."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from udict.base.threads import cores, in_threads

Task = TypeVar("Task")
Result = TypeVar("Result")


def on_all_cores(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Generator[Result, None, None]:
    """Run tasks side by side with one BLAS thread each, which also spreads the work between the products."""
    with one_blas_thread():
        yield from in_threads(work, tasks, cores())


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
