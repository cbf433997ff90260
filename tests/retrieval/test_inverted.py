"""The inverted rules against their formulas."""

import numpy as np

from tests import made_up
from tests.methods.test_methods import two
from udict.retrieval import inverted


def cosines_of(model):
    return np.matmul(
        *(
            model.transform(model.vectors[lang].matrix, lang).astype(float).transpose(axes)
            for lang, axes in (("eng", (0, 1)), ("ita", (1, 0)))
        )
    )


def test_invrank_prefers_targets_that_rank_the_query_high(backend, monkeypatch):
    monkeypatch.setattr(inverted, "RIVALS", 300)
    monkeypatch.setattr(inverted, "_TARGETS_AT_ONCE", 150)
    model = made_up.fit("xing", two(), backend=backend)
    cosines, rows = cosines_of(model), np.arange(290, 310)
    scores = cosines[rows] / 2 - (cosines[None, :300] > cosines[rows][:, None]).sum(axis=1)
    np.testing.assert_array_equal(
        model.direction("eng", "ita").search(rows, 5, "invrank")[1], np.argsort(-scores)[:, :5]
    )


def test_invsoftmax_uses_the_likeliest_temperature(backend):
    model = made_up.fit("xing", two(), backend=backend)
    cosines, direction = cosines_of(model), model.direction("eng", "ita")
    beta = inverted.fit_beta(direction)

    def probabilities(beta, cosines):
        weights = np.exp(beta * cosines) / np.exp(beta * cosines).sum(axis=0)
        return weights / weights.sum(axis=1, keepdims=True)

    likelihoods = [np.log(probabilities(beta * f, cosines[:200, :200]).diagonal()).mean() for f in (0.8, 1, 1.25)]
    assert np.argmax(likelihoods) == 1
    expected = np.argsort(-probabilities(beta, cosines)[300:330])[:, :5]
    np.testing.assert_array_equal(direction.search(np.arange(300, 330), 5, "invsoftmax")[1], expected)
