"""The ranker of all evidence."""

from dataclasses import replace

import numpy as np
import pytest

import udict
from udict.evidence.base import Candidates
from udict.ranking import fitting
from udict.ranking.combiner import Combiner, default_combiner
from udict.ranking.pool import Pool


def lesson(seed, queries=300):
    """Four candidates a word. A new kind's feature `hint` marks the right one, which a third of the words lack."""
    rng = np.random.default_rng(seed)
    owners = np.repeat(np.arange(queries), 4)
    right = (np.arange(4) == rng.integers(6, size=(queries, 1))).ravel()
    features = {
        "spelling: alike": np.zeros(len(owners), "f"),
        "new: hint": (right + 0.2 * rng.standard_normal(len(right))).astype("f"),
    }
    return fitting.Lesson(Pool(Candidates(owners, [""] * len(owners)), features), right)


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    taught = lesson(0, 5)
    combiner = Combiner(list(taught.pool.features), *(rng.standard_normal(shape) for shape in ((4, 4), 4, 3)))

    def loss(combiner):
        chances = combiner.probabilities(taught.pool).reshape(5, 4)
        right = taught.right.reshape(5, 4)
        return -np.log(np.where(right.any(axis=1), (chances * right).sum(axis=1), 1 - chances.sum(axis=1))).sum()

    gradients = fitting._gradients(combiner, fitting._batch(combiner, taught))
    for name, gradient in zip(("first", "bias", "second"), gradients, strict=True):
        nudge = 1e-5 * rng.standard_normal(gradient.shape)
        value = getattr(combiner, name)
        change = loss(replace(combiner, **{name: value + nudge})) - loss(replace(combiner, **{name: value - nudge}))
        assert change / 2 == pytest.approx(np.vdot(gradient, nudge), rel=1e-3)


def test_fitting_learns_a_feature_that_the_default_weights_lack():
    fitted = fitting.fit_combiner(default_combiner(), [lesson(n) for n in range(4)], firmness=1, passes=40, rate=0.05)
    unseen = lesson(9)
    chances = Combiner.from_json(fitted.as_json()).probabilities(unseen.pool)
    assert chances[unseen.right].mean() > 0.9 > 0.05 > chances[~unseen.right].mean()


def test_together_the_kinds_answer_what_either_can(home, world):
    """Half of the words have vectors that mislead, and the other half no path."""
    spoilt = np.arange(200, 300)
    world.vectors["ita"].matrix[spoilt] = np.random.default_rng(0).standard_normal((100, 16))
    for lang in ("eng", "ita"):
        udict.ingest_vectors(home, world.vector_file(lang), lang=lang)
        udict.ingest_pairs(home, world.pair_file(lang, "spa", range(100, 300)), langs=(lang, "spa"), name="pivot")
    udict.ingest_pairs(home, world.pair_file("eng", "ita", range(200)), langs="eng,ita", name="direct")
    udict.train(home, "eng,ita", dicts="direct", settings={"steps": 0})
    assert udict.load_run(home).combiner["first"] != default_combiner().as_json()["first"]

    def p1(evidence):
        test = world.pair_file("eng", "ita", range(200, 400))
        return udict.evaluate(home, test=test, retrieval="combined", evidence=evidence)[0].precision[1]

    assert [p1("paths"), p1("space")] == pytest.approx([0.5, 0.5], abs=0.05)
    assert p1("") > 0.7  # where the two disagree, no held-out word has shown which to believe


def test_an_unknown_kind_is_refused(stocked, cli):
    assert "choose from paths, space" in cli("translate", "x", "--from", "eng", "--evidence", "luck", fails=True).stderr


def test_the_answers_do_not_depend_on_their_batch(stocked, world):
    udict.train(stocked, "eng,ita,spa", method="spectral")
    words = [world.word("eng", row) for row in (3, 250, 390)] + ["nothing"]
    together = udict.translate(stocked, words, "eng", "ita")
    for word, found in zip(words, together, strict=True):
        (alone,) = udict.translate(stocked, word, "eng", "ita")
        assert {guess.word: guess.score for guess in alone.predicted} == pytest.approx(
            {guess.word: guess.score for guess in found.predicted}, abs=1e-4
        )
