"""Threads for work that releases the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor


def cores() -> int:
    """The threads to use: OMP_NUM_THREADS, which BLAS obeys too and Dask sets for its workers, or else all cores."""
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(limit):
        return int(limit)
    return os.process_cpu_count() or 1


def use_cores(count: int) -> None:
    """Hold this process, and its BLAS whether loaded yet or not, to `count` threads."""
    from threadpoolctl import threadpool_limits

    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):  # a library's own comes first
        os.environ[variable] = str(count)
    threadpool_limits(count)


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """`map` on several threads. It keeps the order, and takes only a few items ahead of its reader."""
    threads = threads or min(cores(), 8)
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
