from itertools import pairwise

import numpy as np
import pytest

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.data.pairs import Pairs
from udict.methods import eigen, spectral


def test_languages_without_a_dictionary_between_them_align(backend):
    vectors = made_up.languages(["eng", "ita", "spa", "fra"], width=[16, 24, 20, 16])
    model = made_up.fit("spectral", vectors, links=[("eng", "ita"), ("ita", "spa"), ("spa", "fra")], backend=backend)
    assert [matrix.shape for matrix in model.maps.values()] == [(16, 16), (24, 16), (20, 16), (16, 16)]
    assert made_up.p1(model, "eng", "fra") > 0.95


def test_two_languages_give_regularised_cca():
    plan = made_up.plan("spectral", made_up.languages(["eng", "ita"], noise=1))
    method, job = plan.method, plan.job(udict.get_backend("numpy"))
    x, y = (space.head(200).astype(float) for space in job.spaces.values())
    a, b = (np.linalg.inv(np.linalg.cholesky(z.T @ z + np.trace(z.T @ z) / 16 * np.eye(16))) for z in (x, y))
    maps = method.fit(job).maps
    np.testing.assert_allclose(2 * maps["eng"] @ maps["ita"].T, a.T @ (a @ x.T @ y @ b.T) @ b, atol=1e-6)


def test_ambiguous_words_share_their_weight():
    weights = Pairs.of(np.array([0, 0, 1, 2]), np.array([0, 1, 1, 2])).weights()
    np.testing.assert_allclose(weights, [0.5**0.5, 0.5, 0.5**0.5, 1], rtol=1e-6)


@pytest.mark.parametrize("pairs", [1, 5])
def test_fewer_pairs_than_dimensions_give_finite_maps(pairs):
    model = made_up.fit("spectral", made_up.languages(), rows=range(pairs))
    assert all(np.isfinite(matrix).all() and matrix.any() for matrix in model.maps.values())


def test_unconnected_languages_are_refused():
    with pytest.raises(UdictError, match="connects spa to eng, ita"):
        made_up.fit("spectral", made_up.languages(), links=[("eng", "ita")])


def test_the_ends_of_a_long_chain_align():
    codes = [f"qa{letter}" for letter in "abcdefghij"]
    model = made_up.fit("spectral", made_up.languages(codes, width=[20, 16] * 5), links=list(pairwise(codes)))
    assert made_up.p1(model, "qaa", "qaj") > 0.95


@pytest.mark.parametrize("links", [None, [("qaa", f"qa{letter}") for letter in "bcdefgh"]], ids=["all", "star"])
def test_the_iterative_solver_agrees_with_the_dense_one(backend, monkeypatch, links):
    vectors = made_up.languages([f"qa{letter}" for letter in "abcdefgh"], noise=0.8)
    dense = made_up.fit("spectral", vectors, links=links).maps
    monkeypatch.setattr(eigen, "DENSE_SIZE", 0)
    iterative = made_up.fit("spectral", vectors, links=links, backend=backend).maps
    expected, found = (maps["qab"] @ maps["qac"].T for maps in (dense, iterative))
    assert np.linalg.norm(found - expected) < 0.01 * np.linalg.norm(expected)


def test_a_large_dictionary_has_a_bounded_weight():
    assert spectral.capped(np.ones(500_000, "f")).sum() == pytest.approx(spectral.MOST_WEIGHT, rel=1e-3)
    assert spectral.capped(np.ones(100, "f")).sum() == 100
