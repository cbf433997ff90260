"""Losses and their gradients with respect to the maps. Rows are words; a loss is a 0-d array on the device."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from udict.operations import Array, lengths, unit


def cosine(xp: Any, x: Array, y: Array, x_map: Array, y_map: Array) -> tuple[Array, Array, Array]:
    """Minus the mean of cos(x_i X, y_i Y). x: (n, d1), y: (n, d2)."""
    u, u_lengths = _mapped(xp, x, x_map)
    v, v_lengths = _mapped(xp, y, y_map)
    count = x.shape[0]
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


def contrastive(
    xp: Any,
    x: Array,
    y: Array,
    excluded: tuple[Array, Array],
    x_map: Array,
    y_map: Array,
    temperature: float,
    focus: float,
    each: Callable[..., Iterable[Any]] = map,
) -> tuple[Array, Array, Array]:
    """Each word must pick its translation by a softmax over cosine / temperature, in both directions.

    With p the probability of the right pick, the loss is the mean of (1 - p^focus) / focus. Near focus 0 that is
    -log p; above it, pairs that stay improbable, as wrong ones do, lose their pull.

    x: (m, d1) and y: (m, d2) hold n pairs in their first rows, then random words. excluded: for each direction,
    (n, m) of bool, marking the candidates that are no negatives: the translation itself, and any other.
    each: like `map`; it may work on the two sides at once.
    """
    (u, u_lengths), (v, v_lengths) = each(partial(_mapped, xp), (x, y), (x_map, y_map))
    count = excluded[0].shape[0]

    def one_way(queries: Array, keys: Array, mask: Array) -> tuple[Array, Array, Array]:
        weights = (queries / temperature) @ keys.T
        weights -= 1 / temperature  # a cosine is at most 1, so no exponent is positive
        weights = xp.exp(weights)
        weights = xp.where(mask, 0.0, weights)
        right = xp.exp((xp.vecdot(queries, keys[:count, :]) - 1) / temperature)
        wrong = xp.sum(weights, axis=1)
        total = right + wrong
        trust = (right / total) ** focus
        scale = (trust / total / (2 * count * temperature))[:, None]
        pull = scale * wrong[:, None]
        at_queries = scale * (weights @ keys) - pull * keys[:count, :]
        return (
            xp.mean(1 - trust) / (2 * focus),
            at_queries,
            _add_to_top(xp, weights.T @ (scale * queries), -pull * queries),
        )

    def to_map(rows: Array, at_keys: Array, at_queries: Array, units: Array, sizes: Array) -> Array:
        return rows.T @ _through_length(xp, _add_to_top(xp, at_keys, at_queries), units, sizes)

    both_ways = each(one_way, (u[:count, :], v[:count, :]), (v, u), excluded)
    (forward, at_u_queries, at_v), (backward, at_v_queries, at_u) = both_ways
    x_gradient, y_gradient = each(
        to_map, (x, y), (at_u, at_v), (at_u_queries, at_v_queries), (u, v), (u_lengths, v_lengths)
    )
    return forward + backward, x_gradient, y_gradient


def _add_to_top(xp: Any, rows: Array, top: Array) -> Array:
    count = top.shape[0]
    return rows + top if count == rows.shape[0] else xp.concat([rows[:count, :] + top, rows[count:, :]])


def _mapped(xp: Any, rows: Array, matrix: Array) -> tuple[Array, Array]:
    """The mapped rows at length 1, and the lengths that they had."""
    mapped = rows @ matrix
    sizes = lengths(xp, mapped)
    mapped /= sizes
    return mapped, sizes


def _through_length(xp: Any, gradient: Array, units: Array, sizes: Array) -> Array:
    """Carry a gradient at p / |p| back to p: only its part across p counts."""
    return (gradient - xp.vecdot(gradient, units)[:, None] * units) / sizes
