"""The top eigenpairs of a symmetric matrix that has no eigenvalue below -1."""

import numpy as np

from udict.data.vectors import Floats
from udict.operations import Array
from udict.operations.contract import Backend

DENSE_SIZE = 2000  # up to here a full decomposition is faster
_DEGREE = 6  # of the filter; much more, and its range would exceed float32's digits
_TOLERANCE = 2e-3
_MOST_ROUNDS = 12


def top_eigenpairs(backend: Backend, matrix: Floats, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The `count` highest eigenvalues, falling, and their eigenvectors as columns."""
    if len(matrix) <= max(DENSE_SIZE, 3 * count):
        values, vectors = backend.eigh(matrix.astype(float))
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    # Subspace iteration. Each round damps the spectrum below the block's own by a Chebyshev polynomial.
    operator = backend.to_device(matrix)
    block = rng.standard_normal((len(matrix), count + count // 5 + 2))
    cut = 0.0
    for _ in range(_MOST_ROUNDS):
        basis = _orthonormal(backend, backend.to_host(_filtered(operator, backend.to_device(block.astype("f")), cut)))
        image = backend.to_host(operator @ backend.to_device(basis.astype("f"))).astype(float)
        values, turn = (found[..., ::-1] for found in backend.eigh(basis.T @ image))
        block = basis @ turn
        cut = max(float(values[-1]), 0)
        residuals = np.linalg.norm(image @ turn[:, :count] - block[:, :count] * values[:count], axis=0)
        # Directions are scaled by their eigenvalues later, so the weak ones need less care.
        if (residuals * np.maximum(values[:count], 0)).max() <= _TOLERANCE * values[0] ** 2:
            break
    return values[:count], block[:, :count]


def _filtered(operator: Array, block: Array, cut: float) -> Array:
    """T(A) times the block, for the Chebyshev polynomial T that stays within ±1 from -1 to `cut`."""
    middle = (cut - 1) / 2
    radius = (cut + 1) / 2
    before = block
    current = (operator @ block - middle * block) / radius
    for _ in range(_DEGREE - 1):
        before, current = current, 2 / radius * (operator @ current - middle * current) - before
    return current


def _orthonormal(backend: Backend, block: Floats) -> Floats:
    """A basis of the columns, from their small Gram matrix, which is far quicker than a QR decomposition."""
    block = block / np.linalg.norm(block.astype(float), axis=0)
    values, vectors = backend.eigh(block.T @ block)
    return block @ (vectors / np.sqrt(np.maximum(values, 1e-14)))
