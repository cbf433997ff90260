"""Keeping two processes from doing the same work at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from udict.reporting import Reporter


@contextmanager
def exclusive(path: Path, reporter: Reporter, activity: str) -> Iterator[None]:
    """Hold the lock file `path`, waiting with a message while another process is at the same `activity`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        reporter.say(f"Waiting for another udict, which is {activity}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
