"""A language's vectors as methods and models use them: normalised, and on a backend."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from udict.data.vectors import Floats, Rows, Vectors
from udict.operations import TINY, Array, lengths, spans, unit
from udict.operations.contract import Backend

_CPU_BLOCK_BYTES = 2**21


@dataclass(frozen=True)
class Normaliser:
    """Steps that are applied before a map: `unit` scales rows to length 1, `centre` subtracts `mean`."""

    recipe: str
    mean: Floats

    @classmethod
    def fit(cls, recipe: str, vectors: Vectors) -> "Normaliser":
        if "centre" not in recipe:
            return cls(recipe, np.zeros(vectors.width, np.float32))
        total = np.zeros(vectors.width)
        for span in spans(len(vectors), _CPU_BLOCK_BYTES // (4 * vectors.width)):
            block = vectors.matrix[span]
            scale = np.sqrt(np.vecdot(block, block)) + TINY if recipe.startswith("unit") else np.ones(len(block), "f")
            total += (1 / scale) @ block
        vectors.release()
        return cls(recipe, (total / len(vectors)).astype(np.float32))

    def apply(self, backend: Backend, rows: Array) -> Array:
        for step in self.recipe.split(","):
            if step == "unit":
                rows = unit(backend.xp, rows)
            elif step == "centre":
                rows = rows - backend.to_device(self.mean)
        return rows


class Space:
    """Gives normalised rows on demand, so that a whole vocabulary is only held where it is searched."""

    def __init__(self, vectors: Vectors, normaliser: Normaliser, backend: Backend) -> None:
        self.vectors = vectors
        self.normaliser = normaliser
        self.backend = backend
        self.width = vectors.width
        self._head: Array | None = None

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Rows | slice) -> Array:
        """Normalised rows, on the device."""
        backend = self.backend
        head = self._head
        if head is not None and isinstance(rows, slice) and (rows.stop or len(self)) <= head.shape[0]:
            return head[rows, :]
        if head is not None and not isinstance(rows, slice) and rows.max(initial=0) < head.shape[0]:
            return backend.xp.take(head, backend.to_device(rows.astype(np.int64)), axis=0)
        return self.normaliser.apply(backend, backend.to_device(self.vectors.matrix[rows]))

    def head(self, count: int) -> Array:
        """The `count` commonest words' rows, or all there are. They stay on the device for later calls."""
        count = min(count, len(self))
        if self._head is None or self._head.shape[0] < count:
            self._head = self._in_blocks(self.take, count)
        return self._head[:count, :]

    def project_rows(self, matrix: Floats, rows: Rows | slice) -> Array:
        """Some words in the shared space that `matrix` leads to."""
        return project(self.backend, self.take(rows), matrix)

    def project(self, matrix: Floats, count: int | None = None) -> Array:
        """The same for the first `count` words, or all, without holding all their normalised rows at once."""
        matrix = np.ascontiguousarray(matrix, np.float32)  # once, not for each block
        return self._in_blocks(partial(self.project_rows, matrix), min(count or len(self), len(self)))

    def _in_blocks(self, work: Callable[[slice], Array], count: int) -> Array:
        rows = self.backend.stacked(work, count, self.width)
        self.vectors.release()
        return rows


def project(backend: Backend, normalised: Array, matrix: Floats) -> Array:
    """Rows (n, d) on the device, times a host map (d, shared width), at length 1. Every projection ends here."""
    mapped = normalised @ backend.to_device(matrix.astype(np.float32, copy=False))
    mapped /= lengths(backend.xp, mapped)
    return mapped
