"""Keeping two processes from doing the same work at once."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from udict.base.errors import UdictError
from udict.base.progress import Reporter


@contextmanager
def exclusive(path: Path, reporter: Reporter, activity: str) -> Iterator[None]:
    """Hold the lock file `path`, waiting with a message while another process is at the same `activity`."""
    lock = FileLock(path)
    try:
        with explaining_read_only(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
    except Timeout:
        reporter.say(f"Waiting for another udict, which is {activity}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def explaining_read_only(path: Path) -> Iterator[None]:
    """For a command's first write to a home's files."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise UdictError(
            f"Cannot write {path}, as the home is read-only; copy it to a folder that you can write to, and give "
            "that with --home."
        ) from None
