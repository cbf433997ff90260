"""The conformance suite passes the shipped backends, and catches planted faults."""

from functools import partial
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import udict
from tests.conftest import StrictBackend
from udict.base import plugins
from udict.methods.published import unsupervised
from udict.operations import generic
from udict.operations.contract import NAMESPACE
from udict.testing import algorithm_checks
from udict.testing.conformance import check_backend
from udict_numpy import NumpyBackend


def failures(backend, only=""):
    return {result.name: result.reason for result in check_backend(backend, only) if not result.passed}


@pytest.fixture
def few_rounds(monkeypatch):
    """The 125 rounds of the method `unsupervised` all make the same calls."""
    monkeypatch.setattr(unsupervised, "_SCHEDULE", ((0.5, 1, 5), (1, 1, 5)))


def test_the_cupy_backend_conforms():
    cupy = pytest.importorskip("cupy", reason="needs the `cuda12` or `cuda13` extra")
    if not cupy.cuda.is_available():
        pytest.skip("needs a GPU")
    assert failures(udict.get_backend("cupy")) == {}


def test_the_torch_backend_conforms(few_rounds):
    if not (find_spec("torch") and "torch" in plugins.names("backend")):
        pytest.skip("needs PyTorch and plugins/udict-torch")
    backend = udict.get_backend("torch")
    assert udict.get_backend(backend.spec).device == backend.device
    with threadpool_limits(1):  # on a busy machine, PyTorch's threads mostly wait for each other
        assert failures(backend) == {}


def test_the_stated_namespace_is_all_that_is_needed(monkeypatch, few_rounds):
    monkeypatch.setattr(algorithm_checks, "_LARGE", (50, 2000))  # the default `top_k` would sort 40 million scores

    class Minimal(StrictBackend):
        xp = type("Namespace", (), {name: staticmethod(getattr(StrictBackend.xp, name)) for name in NAMESPACE})

        def to_device(self, array):
            assert array.dtype in (np.float32, np.int64, bool)
            return super().to_device(array)

    assert failures(Minimal()) == {}


class WrongTies(NumpyBackend):
    def top_k(self, queries, keys, k, bias=None):
        scores, rows = super().top_k(queries, keys[::-1].copy(), k, None if bias is None else bias[::-1])
        return scores, len(keys) - 1 - rows


class NoBias(NumpyBackend):
    def top_k(self, queries, keys, k, bias=None):
        return super().top_k(queries, keys, k)


class HalfPrecision(NumpyBackend):
    def top_k(self, queries, keys, k, bias=None):
        return generic.top_k(self, queries.astype("f2").astype("f"), keys.astype("f2").astype("f"), k, bias)


class Untransposed(NumpyBackend):
    def svd(self, matrix):
        u, singular, vt = super().svd(matrix)
        return u, singular, vt.T if len(vt) == len(vt.T) else vt


class Forgetful(NumpyBackend):
    def update(self, parameter, gradient, optimiser):
        return super().update(type(parameter).start(np, parameter.value, optimiser), gradient, optimiser)


class Overwriting(NumpyBackend):
    def cosine_step(self, x, y, first, second, optimiser):
        result = super().cosine_step(x, y, first, second, optimiser)
        x *= 2
        return result


class Narrow(NumpyBackend):
    def to_device(self, array):
        return array.astype(np.int32) if array.dtype == np.int64 else array


class Unstrided(NumpyBackend):
    """Takes a view of every second or fourth key for the same number of adjacent ones."""

    def top_k(self, queries, keys, k, bias=None):
        adjacent = np.lib.stride_tricks.as_strided(keys, strides=(keys.itemsize * keys.shape[1], keys.itemsize))
        return super().top_k(queries, adjacent, k, bias)


class Misshapen(NumpyBackend):
    """Reshapes by columns."""

    xp = SimpleNamespace(**vars(np) | {"reshape": partial(np.reshape, order="F")})

    def row_products(self, queries, keys, rows):
        return NumpyBackend().row_products(queries, keys, rows)


class Truncating(NumpyBackend):
    """Loses the end of a large square matrix."""

    def to_device(self, array):
        if array.ndim == 2 and min(array.shape) > 1024:
            array = array.copy()
            array[1024:] = 0
        return array


@pytest.mark.parametrize(
    ("faulty", "check"),
    [
        (WrongTies, "ties"),
        (NoBias, "ties"),
        (NoBias, "retrieval csls"),
        (HalfPrecision, "precision"),
        (Untransposed, "svd"),
        (Untransposed, "method xing"),
        (Forgetful, "update: adam"),
        (Overwriting, "cosine_step"),
        (Narrow, "transfer"),
        (Unstrided, "bounded CSLS"),
        (Misshapen, "third language"),
        (Truncating, "iterative eigensolver"),
    ],
)
def test_a_planted_fault_fails_its_check(faulty, check):
    assert failures(faulty(), check)


def test_a_failed_check_says_what_was_wrong():
    assert "order of ties" in failures(WrongTies(), "ties")["top_k: shapes, ties, zeros"]
    assert "with a bias" in failures(NoBias(), "ties")["top_k: shapes, ties, zeros"]
    assert "float32 precision" in failures(HalfPrecision(), "precision")["top_k: precision"]
