"""Arrays that can be computed again, kept on disk so that the next process need not."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from udict.base.files import checksum, new_file

BUDGET_BYTES = 4 * 2**30


class ArrayCache:
    """The arrays of one model, in a folder that all models share. The least recently used make room."""

    def __init__(self, folder: Path, owner: str) -> None:
        self._folder = folder
        self._owner = owner

    def get(self, key: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        path = self._folder / f"{self._owner[:16]}-{checksum([key.encode()])[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            array = np.asarray(np.load(path, mmap_mode="r"))
            with suppress(OSError):
                os.utime(path)
            return array
        array = compute()
        with suppress(OSError):  # a full or read-only disk costs time, not the answer
            self._make_room(array.nbytes)
            with new_file(path, durable=False) as stream:
                np.save(stream, array)
        return array

    def _make_room(self, needed: int) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        statuses = {path: path.stat() for path in self._folder.iterdir()}
        for path, status in sorted(statuses.items(), key=lambda entry: -entry[1].st_mtime):
            needed += status.st_size
            if needed > BUDGET_BYTES:
                path.unlink(missing_ok=True)
