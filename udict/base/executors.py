"""Running independent tasks here, in local processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice
from typing import Any

from udict.base.errors import UdictError
from udict.base.threads import cores, use_cores
from udict.base.urls import without_secrets

_IN_FLIGHT = 256  # tasks submitted and not yet done
_MOST_ON_WINDOWS = 61  # processes of one pool, which can wait for only 63 handles there
_DASK_LOSSES = ("KilledWorker", "CancelledError", "FutureCancelledError")  # by name, as Dask may not be installed


@contextmanager
def open_executor(workers: int | None = 1, scheduler: str | None = None, tasks: int = 1) -> Iterator[Executor | None]:
    """A Dask cluster's executor, or `workers` local processes (by default one a core). None means this process."""
    workers = min(workers or cores(), tasks)
    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    if scheduler:
        with _dask(scheduler) as executor:
            yield executor
    elif workers <= 1:
        yield None
    else:
        # Spawned, since a forked child would inherit locked BLAS threads and an unusable CUDA context.
        context = multiprocessing.get_context("spawn")
        cores_each = max(cores() // workers, 1)
        pool = ProcessPoolExecutor(workers, context, initializer=_start_worker, initargs=(cores_each,))
        try:
            yield pool
        except BaseException:
            for child in list(pool._processes.values()):  # else leaving would wait for the runs under way
                child.terminate()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def as_finished[Task, Result](
    executor: Executor | None, work: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[tuple[Task, Result]]:
    """Each task with its result, as they come in. Tasks are taken only as they are needed."""
    if executor is None:
        yield from ((task, work(task)) for task in tasks)
        return
    waiting = iter(tasks)
    running: dict[Future[Result], Task] = {}
    room = 2 * getattr(executor, "_max_workers", _IN_FLIGHT // 2)
    try:
        while True:
            for task in islice(waiting, room - len(running)):
                running[executor.submit(_on_own_cores, work, task)] = task
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    except Exception as error:
        if isinstance(error, BrokenProcessPool) or type(error).__name__ in _DASK_LOSSES:
            raise UdictError(
                "A worker was lost, perhaps for lack of memory; what finished is kept, so run the command again."
            ) from None
        raise


def _on_own_cores[Task, Result](work: Callable[[Task], Result], task: Task) -> Result:
    use_cores(cores())  # Dask holds a worker's BLAS to one thread, whatever OMP_NUM_THREADS says
    return work(task)


def _start_worker(share: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the coordinator answers Ctrl-C
    use_cores(share)

    def end_with_coordinator(parent: Any) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_coordinator, args=[multiprocessing.parent_process()], daemon=True).start()


@contextmanager
def _dask(scheduler: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise UdictError("--scheduler needs Dask; install udict with its `dask` extra.") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        shown = without_secrets(scheduler if "://" in scheduler else f"tcp://{scheduler}")
        raise UdictError(f"No Dask scheduler answers at {shown}; start one with `dask scheduler`.") from None
    with client:
        yield client.get_executor(pure=False)
