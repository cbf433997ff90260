"""The pieces that the closed-form methods are built from. Products run on the device, the rest in float64."""

from dataclasses import dataclass

import numpy as np

from udict.data.pairs import Pairs
from udict.data.vectors import Floats
from udict.operations import spans
from udict.operations.contract import Backend
from udict.retrieval.space import Space

_RANK_TOLERANCE = 1e-6  # relative to the largest eigenvalue; float32 products are noise below it


@dataclass(frozen=True)
class Moments:
    """XᵀWX, YᵀWY and XᵀWY, where X and Y stack the two sides of some pairs and W holds their weights."""

    first: Floats
    second: Floats
    cross: Floats

    @classmethod
    def of(cls, first: Space, second: Space, pairs: Pairs, weights: Floats | None = None) -> "Moments":
        backend = first.backend
        widths = (first.width, second.width)
        sums = [np.zeros(shape) for shape in ((widths[0],) * 2, (widths[1],) * 2, widths)]
        for span in spans(len(pairs), backend.block_bytes // (16 * max(widths))):
            x = first.take(pairs.first[span])
            y = second.take(pairs.second[span])
            if weights is not None:
                roots = backend.to_device(np.sqrt(weights[span], dtype=np.float32)[:, None])
                x = x * roots
                y = y * roots
            for total, product in zip(sums, (x.T @ x, y.T @ y, x.T @ y), strict=True):
                total += backend.to_host(product)
        first.vectors.release()
        second.vectors.release()
        return cls(*sums)


def matrix_power(backend: Backend, scatter: Floats, exponent: float) -> Floats:
    """A power of a positive semi-definite matrix. Directions that the data does not span are sent to zero."""
    values, vectors = backend.eigh(scatter)
    spanned = values > _RANK_TOLERANCE * max(values[-1], 0)
    return (vectors[:, spanned] * values[spanned] ** exponent) @ vectors[:, spanned].T


def with_ridge(scatter: Floats, ridge: float) -> Floats:
    """The scatter plus `ridge` times its mean eigenvalue on the diagonal."""
    return scatter + ridge * np.trace(scatter) / len(scatter) * np.eye(len(scatter))


def orthogonal(backend: Backend, matrix: Floats) -> Floats:
    """U Vᵀ, the nearest matrix with orthonormal rows or columns. Of XᵀY, it is the best rotation of X onto Y."""
    u, _, vt = backend.svd(matrix)
    return u @ vt


def rotation(first: Space, second: Space, pairs: Pairs) -> Floats:
    return orthogonal(first.backend, Moments.of(first, second, pairs).cross)


def canonical(backend: Backend, moments: Moments) -> tuple[Floats, Floats, Floats]:
    """Whiten each side, then rotate both onto their canonical directions: (first map, correlations, second map)."""
    first, second = (matrix_power(backend, scatter, -0.5) for scatter in (moments.first, moments.second))
    u, correlations, vt = backend.svd(first @ moments.cross @ second)
    return first @ u, correlations, second @ vt.T
