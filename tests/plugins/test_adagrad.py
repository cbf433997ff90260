"""The NumPy backend's compiled Adagrad."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

from udict.operations.optimisers import Optimiser, Parameter
from udict_numpy import precision, steps

pytestmark = pytest.mark.skipif(not precision.has_numba(), reason="needs Numba")


@pytest.mark.parametrize(("order", "compiled_steps"), [("C", 3), ("F", 0)])
def test_a_long_run_steps_exactly_as_a_short_one(monkeypatch, order, compiled_steps):
    from udict_numpy import adagrad

    spy = mock.Mock(wraps=adagrad.update)
    monkeypatch.setattr(adagrad, "update", spy)
    rng = np.random.default_rng(0)
    optimiser = Optimiser("adagrad", 0.1)
    start = np.asarray(rng.standard_normal((37, 23), "f"), order=order)
    short = Parameter.start(np, start, optimiser)
    long = replace(Parameter.start(np, start, optimiser), steps=10**6)
    for gradient in rng.standard_normal((3, 37, 23), "f"):
        short, long = (steps.update(parameter, gradient.copy(), optimiser) for parameter in (short, long))
    assert spy.call_count == compiled_steps
    assert not np.array_equal(long.value, start)
    np.testing.assert_array_equal(long.value, short.value)
    np.testing.assert_array_equal(long.squares, short.squares)
