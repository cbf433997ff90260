import json
from collections import Counter
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest

import udict
from tests import made_up
from tests.methods.test_methods import NUMPY
from udict.data.pairs import Pairs
from udict.evaluation.scores import score
from udict.formats.readers.vectors import read_vectors
from udict.methods import eigen, held_out, self_learning
from udict.methods.joint import contrastive

# A step of training with negatives costs the same at any size, and the default 100 would be most of each test.
FEW_STEPS = {"steps": 3}


def hard(codes=("eng", "ita"), **options):
    return made_up.languages(codes, **{"words": 1500, "width": 32, "noise": 0.65} | options)


def respelt(vectors, lang, change):
    vectors[lang] = udict.Vectors([change(word) for word in vectors["eng"].words], vectors[lang].matrix)
    return vectors


def test_self_learning_gains_on_every_backend(backend):
    vectors = hard(words=600, noise=0.4)
    closed = made_up.fit("spectral", vectors, rows=range(16), backend=backend)
    joint = made_up.fit("joint", vectors, FEW_STEPS, rows=range(16), backend=backend)
    assert made_up.p1(closed, "eng", "ita") < 0.7 and made_up.p1(joint, "eng", "ita", retrieval="ranked") > 0.95


def test_pairs_without_a_dictionary_learn_too():
    model = made_up.fit("joint", hard(made_up.LANGUAGES), FEW_STEPS, links=[("eng", "ita"), ("eng", "spa")])
    assert model.provenance["matches"]["ita,spa"] > 300
    assert made_up.p1(model, "ita", "spa") > made_up.p1(model, "eng", "spa") - 0.08


def test_wrong_pairs_are_dropped():
    plan, rows = made_up.plan("joint", hard(noise=0.4), FEW_STEPS), np.arange(200)
    plan.pairs["eng", "ita"] = Pairs.of(rows, np.where(rows % 2, rows, (rows + 50) % 200))
    model = plan.train(NUMPY)[0]
    assert 90 <= model.provenance["contradicted"]["eng,ita"] <= 105 and made_up.p1(model, "eng", "ita") > 0.95


@pytest.mark.parametrize(("words", "pairs", "width"), [(1, 1, 1), (3, 2, 8), (12, 12, 4), (70, 70, 100), (400, 400, 2)])
def test_every_size_is_clamped_to_the_data(words, pairs, width):
    vectors = made_up.languages(words=words, width=width)
    (found,) = made_up.fit("joint", vectors, FEW_STEPS, rows=range(pairs)).translate(
        vectors["eng"].words[0], "eng", "spa", k=100
    )
    assert len(found) == min(words, 100) and 0 <= sum(entry.score for entry in found) <= 1.0001


def test_many_languages_take_the_iterative_solver_and_a_choice_of_links(monkeypatch):
    monkeypatch.setattr(eigen, "DENSE_SIZE", 50)
    codes = [f"qa{letter}" for letter in "abcdefghij"]
    plan = made_up.plan("joint", made_up.languages(codes), {"steps": 1}, links=list(pairwise(codes)))
    links = self_learning.working_links(plan.job(NUMPY))
    assert len(links) == 23 and set(plan.pairs) <= set(links) and min(Counter(sum(links, ())).values()) >= 4
    assert made_up.p1(plan.train(NUMPY)[0], "qaa", "qaj", retrieval="ranked") > 0.95


def test_a_language_that_has_not_aligned_is_named(stocked, world, cli):
    noise = np.random.default_rng(9).standard_normal((400, 16))
    udict.ingest_vectors(
        stocked, world.write("n.vec", made_up.vector_text(world.vectors["spa"].words, noise)), lang="spa", default=True
    )
    result = cli("train", "--langs", "eng,ita,spa", "--set", "steps=3")
    assert "spa has not aligned" in result.stderr and "Not aligned: spa\n" in result.stdout
    assert all(f"{a}-{b} " in result.stdout for a in made_up.LANGUAGES for b in made_up.LANGUAGES if a != b)


def test_held_out_words_are_in_no_training_pair_and_never_derived():
    plan, rng = made_up.plan("joint", made_up.languages()), np.random.default_rng(0)
    plan.pairs = {
        link: Pairs.of(*rng.integers(400, size=(2, 900)), derived=np.arange(900) < 300) for link in plan.pairs
    }
    training, answers = held_out.hold_out(plan.job(NUMPY))
    trained = {
        (lang, row)
        for link, p in training.items()
        for lang, rows in zip(link, (p.first, p.second), strict=True)
        for row in rows
    }
    assert len(answers) == 6
    for (source, _), pairs in answers.items():
        assert not pairs.derived.any() and not trained & {(source, row) for row in pairs.first}


def test_other_translations_are_never_negatives():
    rng = np.random.default_rng(0)
    pairs, dropped = (Pairs.of(*rng.integers(40, size=(2, 90))) for _ in range(2))
    job = made_up.plan("joint", made_up.languages(words=40), rows=range(9)).job(NUMPY)
    left, right, masks = contrastive._Batches(job, ("eng", "ita"), pairs, pairs.weights(), dropped).draw(rng)
    listed = {pair for part in (pairs, dropped) for pair in zip(part.first, part.second, strict=True)}
    table = np.array([[(a, b) in listed for b in right] for a in left])
    np.testing.assert_array_equal(masks[0], table[: len(pairs)])
    np.testing.assert_array_equal(masks[1], table.T[: len(pairs)])


def test_training_with_negatives_learns_without_collapse(backend):
    job = made_up.plan("joint", made_up.languages(["eng", "ita"])).job(backend)
    weighted = {link: (pairs, pairs.weights()) for link, pairs in job.pairs.items()}
    maps = contrastive.refine(job, dict.fromkeys(job.spaces, np.eye(16)), weighted, job.pairs, 300)
    model = replace(made_up.fit("spectral", made_up.languages(["eng", "ita"])), maps=maps)
    assert made_up.p1(model, "eng", "ita") > 0.9
    assert np.linalg.cond(maps["eng"]) < 10


CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")


@pytest.mark.parametrize(
    "change", [lambda word: word[:-1] + "ò", lambda word: word.translate(CYRILLIC)], ids=["accents", "Cyrillic"]
)
def test_the_ranker_gains_from_spelling_in_any_script(change):
    model = made_up.fit("joint", respelt(hard(noise=0.9), "ita", change), FEW_STEPS, rows=range(0, 1500, 3))
    maps, ranked = (made_up.p1(model, "eng", "ita", range(1, 1500, 3), rule) for rule in ("csls", "ranked"))
    assert ranked > maps + 0.25


def test_the_ranker_is_calibrated_and_does_not_lose_on_unrelated_spellings():
    vectors = hard(made_up.LANGUAGES, noise=0.8, words=3000)
    model, rows = made_up.fit("joint", vectors, {"steps": 0}, rows=range(0, 3000, 2)), np.arange(1, 3000, 2)
    scores, found = model.direction("eng", "ita").search(rows, 1, "ranked")
    right, confidence = found[:, 0] == rows, scores[:, 0]
    assert right.mean() >= made_up.p1(model, "eng", "ita", rows)
    assert right[confidence >= 0.8].mean() >= 0.8
    # A real vocabulary lacks the answers to about a tenth of the queries. With such a one, confidence is accuracy.
    kept = np.setdiff1d(np.arange(3000), rows[::10])
    thinned = udict.Vectors([vectors["ita"].words[row] for row in kept], vectors["ita"].matrix[kept])
    scores, found = replace(model, vectors=vectors | {"ita": thinned}).direction("eng", "ita").search(rows, 1, "ranked")
    for part in (rows < 1000, rows >= 1000, scores[:, 0] > 0.8, scores[:, 0] < 0.4):
        two_errors = part.sum() ** -0.5
        excess = scores[part].mean() - np.mean(kept[found[part, 0]] == rows[part])
        # The ranker is fitted before the maps learn from the held-out words, so it may be a little too modest.
        assert -0.05 - two_errors < excess < 0.02 + two_errors
    # With the right words gone from the vocabulary, "none of these" takes their share.
    kept = np.setdiff1d(np.arange(3000), rows[:300])
    lacking = replace(
        model,
        vectors=vectors | {"ita": udict.Vectors([vectors["ita"].words[r] for r in kept], vectors["ita"].matrix[kept])},
    )
    assert lacking.direction("eng", "ita").search(rows[:300], 1, "ranked")[0].mean() < 0.65 * confidence[:300].mean()


def test_the_stored_ranker_answers_as_the_fitted_one(stocked, world, cli):
    udict.train(stocked, "eng,ita,spa", via="none", settings=FEW_STEPS)
    words = world.vectors["ita"].words[300:320]
    fresh = made_up.fit("joint", world.vectors, FEW_STEPS).translate(words, "ita", "eng")
    assert (
        udict.load_run(stocked).translate(words, "ita", "eng")
        == fresh
        == udict.load_run(stocked).translate(words, "ita", "eng")
    )
    assert json.loads(cli("eval", "--json").stdout)[0]["retrieval"] == "ranked"


def test_the_ranker_of_a_small_dictionary_learns_from_maps_that_lack_its_words():
    """If it is shown the crowding of the final maps, it falls behind CSLS."""
    sample = files("udict.sample")
    vectors = {lang: read_vectors(sample / f"{lang}.vec.bz2").vectors for lang in ("eng", "ita")}
    rows = [tuple(line.split("\t")[:2]) for line in (sample / "train.tsv").read_text("utf-8").splitlines()[1:]]
    asked = rows[::3]
    training = [pair for pair in rows if pair[0] not in dict(asked)]
    model = udict.fit(vectors, training, settings={"steps": 0})
    maps, ranked = (score(model, asked, "eng", "ita", retrieval=rule).precision[1] for rule in ("csls", "ranked"))
    assert ranked > maps
