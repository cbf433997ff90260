"""Joulin et al. (2018): CSLS itself as the loss, with inner products in place of cosines.

L(W) = mean over pairs (x, y) of -2 xW·y + mean of xW·y' over its 10 best y' + mean of x'W·y over its 10 best x'.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from udict.base.settings import setting
from udict.data.pairs import Pairs
from udict.data.vectors import Floats
from udict.methods.base import Job, Recipe, normalisation
from udict.methods.linear import rotation
from udict.methods.pivot import Bilingual
from udict.operations import Array, spans
from udict.operations.contract import Backend

_SMALLEST_RATE = 1e-4


@dataclass(frozen=True)
class Rcsls(Bilingual):
    """Joulin et al. 2018: a relaxed CSLS loss, by full-batch descent from Procrustes."""

    is_slow: ClassVar[bool] = True

    normalise: Recipe = normalisation("unit")
    rate: float = setting(25.0, "the first learning rate; it halves whenever the loss rises")
    steps: int = setting(10, "after the first")
    neighbours: int = setting(10, "in each mean", least=1)
    words: int = setting(200_000, "neighbours are sought among this many commonest words", least=1)

    def align(self, job: Job, source: str, target: str, pairs: Pairs) -> Floats:
        first = job.spaces[source]
        second = job.spaces[target]
        data = (first.take(pairs.first), second.take(pairs.second), first.head(self.words), second.head(self.words))
        matrix = rotation(first, second, pairs)
        rate = self.rate
        last_loss = np.inf
        with job.reporter.task(f"Training {source}", self.steps + 1) as advance:
            for _ in range(self.steps + 1):
                loss, gradient = loss_and_gradient(job.backend, matrix, data, self.neighbours)
                matrix = matrix - rate * gradient
                if loss > last_loss:
                    rate /= 2
                else:
                    last_loss = loss
                advance(1)
                if rate < _SMALLEST_RATE:
                    break
        return matrix


def loss_and_gradient(
    backend: Backend, matrix: Floats, data: tuple[Array, ...], neighbours: int
) -> tuple[float, Floats]:
    """data: the pairs' two sides, then the two vocabularies. With the neighbours fixed, the loss is linear in W."""
    xp = backend.xp
    x, y, sources, targets = data
    on_device = backend.to_device(matrix.astype(np.float32))

    def neighbour_means(queries: Array, words: Array) -> Array:
        rows = backend.top_k(queries, words, min(neighbours, words.shape[0]))[1]
        return sum(xp.take(words, backend.to_device(column.copy()), axis=0) for column in rows.T) / rows.shape[1]

    gradient = np.zeros(matrix.shape)
    for span in spans(x.shape[0], backend.block_bytes // (4 * max(matrix.shape))):
        left = x[span, :]
        right = y[span, :]
        pull = neighbour_means(left @ on_device, targets) - 2 * right
        gradient += (
            backend.to_host(left.T @ pull + neighbour_means(right @ on_device.T, sources).T @ right) / x.shape[0]
        )
    return float(np.vdot(matrix, gradient)), gradient
