"""The CuPy backend's searches and steps, with their real kernels run on the CPU."""

import shutil
import sys
from importlib import import_module
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

import udict
from tests.plugins import emulator
from udict.operations import generic, losses, optimisers
from udict.operations.optimisers import Optimiser, Parameter

pytestmark = pytest.mark.skipif(not shutil.which("c++"), reason="needs a C++ compiler")


@pytest.fixture(scope="module")
def gpu():
    """The plugin's modules, imported anew on the stand-in and forgotten afterwards."""
    package = import_module("udict_cupy")
    with mock.patch.dict(sys.modules, cupy=emulator.cupy()), mock.patch.dict(vars(package)):
        for name in ("kernels", "search", "steps"):
            sys.modules.pop(f"udict_cupy.{name}", None)
        return SimpleNamespace(search=import_module("udict_cupy.search"), steps=import_module("udict_cupy.steps"))


@pytest.fixture
def backend():
    backend = udict.get_backend("numpy").hasty()  # a copy
    backend.block_bytes = 2**16  # so that the queries come in several blocks
    return backend


@pytest.fixture
def sorted_anyway(gpu, monkeypatch):
    """The numbers of queries that the kernel has left to a full sort."""
    counts = []

    def top_k(backend, queries, *rest):
        counts.append(len(queries))
        return generic.top_k(backend, queries, *rest)

    monkeypatch.setattr(gpu.search, "generic", SimpleNamespace(top_k=top_k))
    return counts


def full_sort(queries, keys, k, bias):
    scores = queries.astype(float) @ keys.T + (0 if bias is None else bias)
    rows = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(scores, rows, 1), rows


@pytest.mark.parametrize(
    ("queries", "keys", "width", "k", "has_bias"),
    [(11, 5003, 37, 10, True), (3, 2500, 300, 1, False), (2, 9001, 20, 70, True), (2, 5, 3, 5, False)],
)
def test_top_k_equals_a_full_sort(gpu, backend, sorted_anyway, queries, keys, width, k, has_bias):
    rng = np.random.default_rng(keys)
    queries, keys = (rng.standard_normal((count, width), "f") for count in (queries, keys))
    bias = rng.standard_normal(len(keys), "f") if has_bias else None
    scores, rows = gpu.search.top_k(backend, queries, keys, k, bias)
    expected_scores, expected_rows = full_sort(queries, keys, k, bias)
    np.testing.assert_array_equal(rows, expected_rows)
    np.testing.assert_allclose(scores, expected_scores, atol=1e-4)
    assert not sorted_anyway


def test_keys_that_half_precision_cannot_tell_apart_are_ranked_in_float32(gpu, backend, sorted_anyway):
    rng = np.random.default_rng(0)
    queries = rng.standard_normal((12, 16), "f")
    keys = rng.standard_normal(16, "f") + np.float32(4e-4) * rng.standard_normal((120, 16), "f")
    keys[60:] = keys[:60]  # and a true tie goes to the lower row
    rows = gpu.search.top_k(backend, queries, keys, 1, None)[1]
    np.testing.assert_array_equal(rows, full_sort(queries, keys[:60], 1, None)[1])
    assert not sorted_anyway


def test_a_query_with_thousands_of_ties_is_left_to_a_full_sort(gpu, backend, sorted_anyway):
    keys = np.random.default_rng(0).integers(-50, 50, (5000, 4)).astype("f")
    keys[:, 0] = 1
    queries = np.array([[1, 0, 0, 0], [0, 1, 3, 9]], "f")
    np.testing.assert_array_equal(
        gpu.search.top_k(backend, queries, keys, 3, None)[1], full_sort(queries, keys, 3, None)[1]
    )
    assert sorted_anyway == [1]


def test_held_keys_are_prepared_once(gpu, backend, monkeypatch):
    prepare = mock.Mock(wraps=gpu.search._prepared_keys)
    monkeypatch.setattr(gpu.search, "_prepared_keys", prepare)
    held, other = np.random.default_rng(0).standard_normal((2, 40, 8), "f")
    gpu.search.HELD.add(held)
    for keys in (held, other, held, other):
        assert (
            gpu.search.top_k(backend, keys[:1], keys, 2, None)[1].tolist()
            == full_sort(keys[:1], keys, 2, None)[1].tolist()
        )
    assert prepare.call_count == 3


@pytest.mark.parametrize("name", ["sgd", "adagrad", "adam"])
def test_a_cosine_step_equals_the_reference(gpu, name):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((2, 5, 20), "f")
    optimiser = Optimiser(name, 0.1)
    starts = [Parameter.start(np, value, optimiser) for value in rng.standard_normal((2, 20, 45), "f")]
    expected_loss, *gradients = losses.cosine(np, x, y, starts[0].value, starts[1].value)
    expected = [optimisers.update(np, *own, optimiser).value for own in zip(starts, gradients, strict=True)]
    loss, *found = gpu.steps.cosine_step(x, y, *starts, optimiser)
    assert float(loss) == pytest.approx(expected_loss, abs=1e-6)
    np.testing.assert_allclose([parameter.value for parameter in found], expected, atol=1e-4)
