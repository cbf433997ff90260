"""Gradients against finite differences, and the optimisers against sums by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.methods.test_methods import finite_differences
from udict.operations import losses, unit
from udict.operations.optimisers import Optimiser, Parameter


@given(st.integers(0, 999), st.integers(1, 5))
def test_the_cosine_gradient_matches_finite_differences(seed, count):
    rng = np.random.default_rng(seed)
    x, y, first, second = (rng.standard_normal(shape) for shape in ((count, 4), (count, 5), (4, 3), (5, 3)))

    def loss(first, second):
        return -np.mean(np.vecdot(unit(np, x @ first), unit(np, y @ second)))

    value, *gradients = losses.cosine(np, x, y, first, second)
    assert value == pytest.approx(loss(first, second))
    np.testing.assert_allclose(gradients[0], finite_differences(lambda m: loss(m, second), first), atol=1e-6)
    np.testing.assert_allclose(gradients[1], finite_differences(lambda m: loss(first, m), second), atol=1e-6)


def test_the_margin_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    x, y, negatives, matrix = (rng.standard_normal(shape) for shape in ((6, 4), (6, 3), (6, 5, 3), (4, 3)))

    def loss(matrix):
        guess = unit(np, x @ matrix)
        return (
            np.maximum(0, 0.4 - np.vecdot(guess, unit(np, y))[:, None] + np.vecdot(guess[:, None], unit(np, negatives)))
            .sum(1)
            .mean()
        )

    value, gradient = losses.margin(np, x, y, negatives, matrix, 0.4)
    assert value == pytest.approx(loss(matrix))
    np.testing.assert_allclose(gradient, finite_differences(loss, matrix), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sgd", 1 - 0.1 * 2 + 0.1 * 1),
        ("adagrad", 1 - 0.1 * 2 / 4.1**0.5 + 0.1 / 5.1**0.5),
        ("adam", 1 - 0.1 - 0.1 * (0.08 / 0.19) / (0.004996 / 0.001999) ** 0.5),
    ],
)
def test_two_steps_of_each_optimiser(backend, name, expected):
    optimiser = Optimiser(name, 0.1)
    parameter = Parameter.start(backend.xp, backend.to_device(np.ones((1, 1), "f")), optimiser)
    for gradient in (2, -1):
        parameter = backend.update(parameter, backend.to_device(np.full((1, 1), gradient, "f")), optimiser)
    assert backend.to_host(parameter.value)[0, 0] == pytest.approx(expected, rel=1e-5)


@given(st.integers(0, 999), st.integers(0, 4), st.sampled_from([0.01, 0.3]))
def test_the_contrastive_gradient_matches_finite_differences(seed, extra, focus):
    rng = np.random.default_rng(seed)
    x, y, first, second = (rng.standard_normal(shape) for shape in ((3 + extra, 4), (3 + extra, 5), (4, 3), (5, 3)))
    own = np.eye(3, 3 + extra, dtype=bool)
    masks = tuple(own | (rng.random(own.shape) < 0.2) for _ in range(2))

    def loss(first, second):
        cosines = unit(np, x @ first) @ unit(np, y @ second).T
        weights = [
            np.exp(table[:3] / 0.3) * (own | ~mask) for table, mask in zip((cosines, cosines.T), masks, strict=True)
        ]
        return np.mean([(1 - (table.diagonal() / table.sum(axis=1)) ** focus) / focus for table in weights])

    value, *gradients = losses.contrastive(np, x, y, masks, first, second, 0.3, focus)
    assert value == pytest.approx(loss(first, second))
    np.testing.assert_allclose(gradients[0], finite_differences(lambda m: loss(m, second), first), atol=1e-5)
    np.testing.assert_allclose(gradients[1], finite_differences(lambda m: loss(first, m), second), atol=1e-5)
