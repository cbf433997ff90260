"""The NumPy backend's first pass in 8-bit integers."""

import os
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import udict
import udict_numpy
from udict.operations import generic, spans, unit
from udict.testing.conformance import check_backend
from udict_numpy import precision, search

needs_vnni = pytest.mark.skipif(not precision.has_fast_integers(), reason="needs a processor with VNNI")


@pytest.fixture
def backend(monkeypatch):
    """One that has met enough work for 8 bits."""
    monkeypatch.setattr(udict_numpy._PRECISION, "work", precision._WORTH_COMPILING)
    return udict.get_backend("numpy")


@pytest.fixture
def in_float32(monkeypatch):
    spy = mock.Mock(wraps=search.search_block)
    monkeypatch.setattr(search, "search_block", spy)
    return spy


def first_pass(queries, keys, k, bias=None, *, is_hasty=False, part_size=2**20):
    from udict_numpy.int8 import rounding
    from udict_numpy.int8.search import search_block, with_unbroken_rows

    rounded = rounding.rounded_keys(keys)
    parts = list(spans(len(keys), part_size))
    return search_block(with_unbroken_rows(keys), rounded, queries, parts, k, bias, is_hasty=is_hasty)


def full_sort(queries, keys, k, bias=None):
    return generic.top_k(udict.get_backend("numpy"), queries, keys, k, bias)


def assert_same(found, expected, tolerance=0):
    np.testing.assert_array_equal(found[1], expected[1])
    np.testing.assert_allclose(found[0], expected[0], atol=tolerance)


@needs_vnni
@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(1, 20), st.integers(1, 300), st.integers(1, 70), st.integers(1, 12), st.integers(-30, 30), st.randoms()
)
def test_it_equals_a_full_sort_with_ties_and_at_any_scale(count, key_count, width, k, exponent, random):
    """With whole numbers times a power of two, every order of summing gives the same float32."""
    rng = np.random.default_rng(random.getrandbits(32))
    largest = rng.choice([2, 400])
    queries, keys = (rng.integers(-largest, largest, (n, width)).astype("f") for n in (count, 2 * key_count))
    keys = rng.choice([lambda: keys[::2], lambda: keys[::-2], lambda: np.asfortranarray(keys[::2])])()
    keys[rng.random(key_count) < 0.1] = 0
    bias = rng.integers(-largest, largest, key_count).astype("f") * 2.0**exponent if rng.random() < 0.5 else None
    arguments = queries * 2.0**exponent, keys, min(k, key_count), bias
    assert_same(first_pass(*arguments, part_size=rng.choice([64, 128, 512])), full_sort(*arguments))


@needs_vnni
def test_the_bound_holds_where_every_rounding_errs_the_same_way():
    """The best key loses almost half a step in each column, and its rivals gain as much."""
    queries = np.ones((1, 64), "f")
    keys = np.full((200, 64), 10.51, "f")
    keys[:, 1:4] = 9.51
    keys[150] = 10.49
    keys[:, 0] = 127
    assert first_pass(queries, keys, 1)[1].tolist() == [[150]]
    assert first_pass(queries, keys, 1, is_hasty=True)[1].tolist() != [[150]]  # so the case is a hard one


@needs_vnni
def test_the_largest_codes_do_not_saturate():
    keys = np.random.default_rng(0).choice([-1, 1], (500, 300), p=[0.05, 0.95]).astype("f")
    queries = np.vstack([keys[:5], -keys[:5]])
    assert_same(first_pass(queries, keys, 3), full_sort(queries, keys, 3))


@needs_vnni
@pytest.mark.parametrize("is_hasty", [False, True])
def test_a_large_search_uses_it(backend, in_float32, is_hasty):
    rng = np.random.default_rng(0)
    queries, keys = (unit(np, rng.standard_normal((count, 50), "f")) for count in (700, 3001))
    bias = rng.random(len(keys), "f") / 10
    found = (backend.hasty() if is_hasty else backend).top_k(queries, keys, 5, bias)
    assert_same(found, full_sort(queries, keys, 5, bias), 1e-6)
    assert not in_float32.called


@needs_vnni
def test_what_the_bounds_cannot_settle_is_left_to_float32(backend, in_float32):
    keys = np.full((2000, 8), 1000, "f") + np.random.default_rng(0).integers(2, size=(2000, 8)).astype("f")
    assert_same(backend.top_k(keys[:400], keys, 2), full_sort(keys[:400], keys, 2))
    assert in_float32.called
    for bad in (np.nan, np.inf):
        spoilt = np.eye(70, dtype="f")
        spoilt[69, 0] = bad
        assert first_pass(spoilt[:1], spoilt, 1) is None
        assert first_pass(spoilt, spoilt[:5], 1) is None
        assert first_pass(spoilt[:1], np.eye(70, dtype="f"), 1, spoilt[:, 0]) is None


@needs_vnni
def test_held_keys_are_rounded_once_and_others_may_change(backend, in_float32, monkeypatch):
    from udict_numpy.int8 import rounding

    monkeypatch.setattr(rounding, "rounded_keys", mock.Mock(wraps=rounding.rounded_keys))
    held = unit(np, np.random.default_rng(0).standard_normal((9000, 20), "f"))
    backend.hold(held)
    for row in range(0, 9000, 450):
        in_float32.reset_mock()
        assert backend.top_k(held[row : row + 1], held, 1)[1] == row
    assert not in_float32.called
    assert rounding.rounded_keys.call_count == 1

    changing = held.copy()
    backend.top_k(held[:400], changing, 1)
    changing[:] = held[::-1]
    assert backend.top_k(held[:400], changing, 1)[1][0] == 8999


@needs_vnni
def test_the_conformance_suite_passes_with_it(backend, monkeypatch):
    for name in ("_QUERIES_WORTH_ROUNDING", "_FEWEST_KEYS", "_KEYS_PER_RESULT"):
        monkeypatch.setattr(precision, name, 0)
    results = list(check_backend("numpy", "top_k"))
    assert results
    assert [result.reason for result in results if not result.passed] == []


_SEARCH = """
import sys, numpy, udict, udict_numpy
udict_numpy._PRECISION.work = {work}
keys = numpy.random.default_rng(0).choice([-1, 1], (2000, 64)).astype("f")
assert (udict.get_backend("numpy").top_k(keys[:500], keys, 3)[1][:, 0] == numpy.arange(500)).all()
print("numba" in sys.modules, "udict_numpy.int8.kernels" in sys.modules)
"""


def imports_of_a_search(work, **variables):
    command = [sys.executable, "-c", _SEARCH.format(work=work)]
    return subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, check=True
    ).stdout.split()


def test_little_work_never_waits_for_the_compiler():
    assert imports_of_a_search(0) == ["False", "False"]


@needs_vnni
@pytest.mark.parametrize("features", ["+avx,+avx2,+fma", "+avx,+avx2,+fma,+avxvnni"])
def test_processors_without_avx_512(features):
    from llvmlite.binding import get_host_cpu_features

    if "avxvnni" in features and not get_host_cpu_features().get("avxvnni"):
        pytest.skip("needs a processor with AVX-VNNI")
    imported = imports_of_a_search(10**12, NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES=features)
    assert imported[1] == str("avxvnni" in features)
