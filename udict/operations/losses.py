"""Losses and their gradients with respect to the maps. Rows are words; a loss is a 0-d array on the device."""

from typing import Any

from udict.operations import Array, lengths, unit


def cosine(xp: Any, x: Array, y: Array, x_map: Array, y_map: Array) -> tuple[Array, Array, Array]:
    """Minus the mean of cos(x_i X, y_i Y). x: (n, d1), y: (n, d2)."""
    (u, u_lengths), (v, v_lengths), count = _mapped(xp, x, x_map), _mapped(xp, y, y_map), x.shape[0]
    cosines = xp.vecdot(u, v)[:, None]
    x_gradient = x.T @ ((cosines * u - v) / (count * u_lengths))
    y_gradient = y.T @ ((cosines * v - u) / (count * v_lengths))
    return -xp.mean(cosines), x_gradient, y_gradient


def margin(xp: Any, x: Array, y: Array, negatives: Array, x_map: Array, size: float) -> tuple[Array, Array]:
    """The mean over i of the sum over j of max(0, size - cos(x_i X, y_i) + cos(x_i X, negatives_ij)).

    x: (n, d1). y: (n, d2). negatives: (n, m, d2).
    """
    u, u_lengths = _mapped(xp, x, x_map)
    gaps = unit(xp, negatives) - unit(xp, y)[:, None, :]
    violations = size + xp.vecdot(gaps, u[:, None, :])
    active = xp.astype(violations > 0, x.dtype) / x.shape[0]
    pull = (active[:, None, :] @ gaps)[:, 0, :]
    return xp.sum(active * violations), x.T @ _through_length(xp, pull, u, u_lengths)


def _mapped(xp: Any, rows: Array, matrix: Array) -> tuple[Array, Array]:
    """The mapped rows at length 1, and the lengths that they had."""
    mapped = rows @ matrix
    sizes = lengths(xp, mapped)
    return mapped / sizes, sizes


def _through_length(xp: Any, gradient: Array, units: Array, sizes: Array) -> Array:
    """Carry a gradient at p / |p| back to p: only its part across p counts."""
    return (gradient - xp.vecdot(gradient, units)[:, None] * units) / sizes
