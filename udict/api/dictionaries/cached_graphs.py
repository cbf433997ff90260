"""Graphs that are made from the database's rows when they are first needed, and kept in the cache."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from udict.api.home.home import Home
from udict.base.errors import UdictError
from udict.base.files import SCRATCH_PREFIX, discard, scratch_folder


def in_cache[Opened](home: Home, kind: str, work: Callable[[Path], Opened]) -> Opened:
    """`work` is given a folder. A full or read-only disk costs time, not the answer."""
    try:
        return work(home.cache / kind / home.store.identity)
    except OSError:
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            return work(Path(scratch))


def kept_or_made[Opened](path: Path, write: Callable[[Path], None], read: Callable[[Path], Opened]) -> Opened:
    with suppress(UdictError):  # a damaged one is made again
        return read(path)
    discard(path)
    with scratch_folder(path.parent) as scratch:
        write(scratch)
        opened = read(scratch)
        with suppress(OSError):  # another process was quicker
            scratch.rename(path)
    return opened


def names_in(folder: Path) -> set[str]:
    return set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208 - only the names are wanted


def discard_all(folder: Path, names: Collection[str]) -> None:
    """What is open stays readable, since it is mapped."""
    for name in names:
        if not name.startswith(SCRATCH_PREFIX):
            with suppress(OSError):
                discard(folder / name)
