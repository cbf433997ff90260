"""A matrix whose rows arrive batch by batch, in memory or on the disk."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from udict.data.vectors import Floats, Vectors


class GrowingMatrix:
    """It is written as a `.npy` file, whose header leaves room for any number of rows."""

    def __init__(self, file: IO[bytes] | None = None) -> None:
        self._file = file or io.BytesIO()  # grows in place, where a list of parts would need the memory twice
        self._shape = (0, 0)

    def add(self, rows: Floats) -> None:
        self._shape = (self._shape[0] + len(rows), rows.shape[1])
        if not self._file.tell():
            self._write_header()
        self._file.write(np.ascontiguousarray(rows, "<f4").ravel().data)

    def with_words(self, words: list[str]) -> Vectors:
        """The finished vectors. Those on the disk are left as `Vectors.save` would leave them."""
        self._file.seek(0)
        self._write_header()
        if isinstance(self._file, io.BytesIO):
            numbers = np.frombuffer(self._file.getbuffer(), np.float32, offset=self._file.tell())
            return Vectors(words, numbers.reshape(self._shape))
        self._file.flush()
        os.fsync(self._file.fileno())
        path = Path(self._file.name)
        vectors = Vectors(words, np.asarray(np.load(path, mmap_mode="r")), folder=path.parent)
        vectors.save_words(path.parent)
        return vectors

    def _write_header(self) -> None:
        npy.write_array_header_1_0(self._file, {"descr": "<f4", "fortran_order": False, "shape": self._shape})


@contextmanager
def growing_on_disk(folder: Path) -> Iterator[GrowingMatrix]:
    with (folder / "matrix.npy").open("wb") as file:
        yield GrowingMatrix(file)
