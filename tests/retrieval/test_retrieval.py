import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from udict.operations import unit
from udict.retrieval import csls
from udict_numpy import search, table

seeds = st.integers(0, 2**32 - 1)


def full_sort(scores, k):
    return np.argsort(-scores, axis=1, kind="stable")[:, :k]


def brute_csls(queries, source, target):
    hubness = np.sort(target.astype(float) @ source.T, axis=1)[:, -10:].mean(axis=1)
    return 2 * queries.astype(float) @ target.T - hubness


def fast_csls(backend, queries, source, target, k):
    queries, source, target = map(backend.to_device, (queries, source, target))
    hubness = csls.Hubness(backend, source, target)
    return (*csls.csls_top_k(backend, queries, target, hubness, k), hubness)


@given(seeds, st.integers(0, 700), st.integers(1, 900), st.integers(1, 9), st.integers(1, 40), st.booleans())
def test_top_k_equals_a_full_sort_with_many_ties(backend, monkeypatch, seed, count, keys, width, k, biased):
    monkeypatch.setattr(search, "_TILE", 2**11)
    rng, k = np.random.default_rng(seed), min(k, keys)
    queries, targets, bias = (rng.integers(-2, 3, size).astype("f") for size in ((count, width), (keys, width), keys))
    expected = queries @ targets.T + bias * biased
    scores, rows = backend.top_k(
        *map(backend.to_device, (queries, targets)), k, backend.to_device(bias) if biased else None
    )
    np.testing.assert_array_equal(rows, full_sort(expected, k))
    np.testing.assert_array_equal(scores, np.take_along_axis(expected, rows, 1))


@pytest.mark.parametrize(("count", "k"), [(1, 1), (3, 10), (40, 100), (2, 700)])
def test_top_k_of_few_queries_among_many_keys(backend, count, k):
    rng = np.random.default_rng(0)
    queries, keys = (rng.integers(-3, 4, (size, 12)).astype("f") for size in (count, 60_000))
    _, rows = backend.top_k(backend.to_device(queries), backend.to_device(keys), k)
    np.testing.assert_array_equal(rows, full_sort(queries @ keys.T, k))


@given(seeds, st.integers(1, 700), st.integers(1, 900), st.integers(2, 12), st.integers(1, 12), st.floats(0, 3))
def test_csls_equals_brute_force(backend, monkeypatch, seed, sources, targets, width, k, offset):
    monkeypatch.setattr(csls, "_FIRST_LEVEL_WORDS", 10)
    rng, k = np.random.default_rng(seed), min(k, targets)
    source, target = (unit(np, rng.standard_normal((size, width), "f") + offset) for size in (sources, targets))
    expected = brute_csls(source[:20], source, target)
    scores, rows, _ = fast_csls(backend, source[:20], source, target, k)
    np.testing.assert_allclose(scores, -np.sort(-expected)[:, :k], atol=2e-6)
    np.testing.assert_allclose(scores, np.take_along_axis(expected, rows, 1), atol=2e-6)


@pytest.mark.parametrize("distinct", [1, 3, 60])
def test_csls_gives_ties_to_the_commoner_word(backend, monkeypatch, distinct):
    monkeypatch.setattr(csls, "_FIRST_LEVEL_WORDS", 10)
    rng = np.random.default_rng(1)
    directions = rng.choice([-0.125, 0.125], (distinct, 64)).astype("f")  # of length 1, and exact in any sum
    source, target = (directions[rng.integers(distinct, size=size)] for size in (900, 1200))
    _, rows, _ = fast_csls(backend, source[:15], source, target, 5)
    np.testing.assert_array_equal(rows, full_sort(brute_csls(source[:15], source, target), 5))


def test_csls_needs_few_exact_terms(backend, monkeypatch):
    monkeypatch.setattr(csls, "_FIRST_LEVEL_WORDS", 100)
    source, target = unit(np, np.random.default_rng(2).standard_normal((2, 3000, 20), "f"))
    _, rows, hubness = fast_csls(backend, source[:30], source, target, 1)
    np.testing.assert_array_equal(rows, full_sort(brute_csls(source[:30], source, target), 1))
    assert hubness.is_exact().sum() < 100


@given(seeds, st.integers(1, 1300), st.integers(80, 1500), st.integers(1, 12), st.booleans())
def test_the_single_pass_table_equals_brute_force(monkeypatch, seed, sources, targets, k, tied):
    monkeypatch.setattr(table, "_FIRST_TARGETS", 16)
    rng, neighbours = np.random.default_rng(seed), 8 if sources >= 8 else 1
    source, target = (
        np.round(rng.standard_normal((size, 6), "f") * (1 if tied else 30)) for size in (sources, targets)
    )
    expected = source @ target.T - np.sort(target @ source.T, axis=1)[:, -neighbours:].mean(axis=1) / 2
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    scores, rows = table.csls_table(source, target, k, neighbours)
    np.testing.assert_array_equal(rows, full_sort(expected, k))
    np.testing.assert_array_equal(scores, np.take_along_axis(expected, rows, 1))
