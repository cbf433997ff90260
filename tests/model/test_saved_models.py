"""Models with no home: saved, loaded with other vectors, and extended."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.retrieval import crowding


def pairs_of(vectors, *links, rows=range(200)):
    return {link: made_up.word_pairs(vectors, *link, rows) for link in links}


def backwards(vectors):
    """Another vocabulary of the same space."""
    return udict.Vectors(vectors.words[:350][::-1], vectors.matrix[:350][::-1].copy())


@pytest.fixture
def vectors():
    return made_up.languages()


@pytest.fixture
def two(vectors):
    return udict.fit(
        {lang: vectors[lang] for lang in ("eng", "ita")}, pairs_of(vectors, ("eng", "ita")), method="spectral"
    )


@pytest.mark.parametrize("maps_only", [False, True])
@pytest.mark.parametrize("destination", ["first", "second"])
def test_a_model_with_another_vocabulary_can_be_saved_and_loaded(two, vectors, tmp_path, maps_only, destination):
    two.save(tmp_path / "first", maps_only=maps_only)
    other = backwards(vectors["eng"])
    loaded = udict.load(tmp_path / "first", {"eng": other, "ita": vectors["ita"]})
    expected = loaded.translate(other.words, "eng", "ita")
    loaded.save(tmp_path / destination)
    assert udict.load(tmp_path / destination).translate(other.words, "eng", "ita") == expected
    with pytest.raises(UdictError, match="differ from those"):
        udict.load(tmp_path / destination, {"eng": (vectors["eng"].words, vectors["spa"].matrix)})


def test_extending_refuses_vectors_of_another_space_for_a_frozen_language(two, vectors):
    given = {"eng": (vectors["eng"].words, vectors["ita"].matrix), "spa": vectors["spa"]}
    with pytest.raises(UdictError, match="vectors of eng differ from those"):
        udict.fit(given, pairs_of(vectors, ("eng", "spa")), method="spectral", extend=two)


def test_extending_with_another_vocabulary_keeps_the_trained_pairs_true(two, vectors):
    other = backwards(vectors["eng"])
    given = {"eng": other, "spa": vectors["spa"]}
    three = udict.fit(given, pairs_of(vectors, ("eng", "spa")), method="spectral", extend=two)
    trained = [(other.words[a], vectors["ita"].words[b]) for a, b in three.seen.between("eng", "ita")]
    assert sorted(trained) == sorted(made_up.word_pairs(vectors, "eng", "ita", range(200)))
    assert three.translate(vectors["spa"].words[300], "spa", "eng")[0][0].word == vectors["eng"].words[300]


def test_maps_alone_can_be_extended_with_their_vectors(two, vectors, tmp_path):
    two.save(tmp_path / "maps", maps_only=True)
    maps = udict.load(tmp_path / "maps")
    three = udict.fit(vectors, pairs_of(vectors, ("eng", "spa")), method="spectral", extend=maps)
    assert made_up.p1(three, "spa", "ita") > 0.95


def test_transform_takes_words_with_their_matrix_and_keeps_every_row(two, vectors):
    words = vectors["eng"].words
    matrix = vectors["eng"].matrix.copy()
    matrix[10] = 0
    np.testing.assert_array_equal(two.transform((words, matrix), "eng"), two.transform(matrix, "eng"))
    assert two.transform((matrix[0], matrix[1]), "eng").shape == (2, 16)
    with pytest.raises(UdictError, match="differ from those"):
        two.transform((words, vectors["spa"].matrix), "eng")
    with pytest.raises(UdictError, match="matrix of numbers"):
        two.transform(words, "eng")


def test_two_languages_of_three_translate_with_true_confidences(tmp_path):
    vectors = made_up.languages(words=1600, width=24, noise=0.8)
    pairs = pairs_of(vectors, ("eng", "ita"), ("eng", "spa"), ("ita", "spa"), rows=range(0, 1600, 2))
    whole = udict.fit(vectors, pairs, settings={"steps": 0})
    whole.save(tmp_path / "maps", maps_only=True)
    model = udict.load(tmp_path / "maps", {lang: vectors[lang] for lang in ("eng", "ita")})
    words = vectors["eng"].words[1::2]

    best = [found[0] for found in model.translate(words, "eng", "ita", k=1)]
    right = np.array([found.word for found in best]) == vectors["ita"].words[1::2]
    confidences = np.array([found.score for found in best])
    assert 0.3 < right.mean() < 0.9
    assert confidences.mean() <= right.mean()
    assert right[confidences >= 0.8].mean() >= 0.8
    with_all = np.mean([found[0].score for found in whole.translate(words, "eng", "ita", k=1)])
    assert confidences.mean() == pytest.approx(with_all, abs=0.02)

    assert list(model.neighbours(words[0])) == ["eng", "ita"]
    model.save(tmp_path / "partly")
    expected = model.translate(words[:5], "eng", "ita")
    for same in (udict.load(tmp_path / "partly"), pickle.loads(pickle.dumps(model.portable()))):
        assert same.translate(words[:5], "eng", "ita") == expected
    with pytest.raises(UdictError, match="no vectors of spa"):
        model.translate(words[0], "eng", "spa")


def test_an_export_holds_its_hubness_and_other_vectors_do_not_use_it(tmp_path, monkeypatch):
    world = made_up.languages(["eng", "ita"])
    model = made_up.fit("joint", world, {"steps": 0})
    words = world["eng"].words[:30]
    model.save(tmp_path)
    fewer = {"eng": udict.Vectors(world["eng"].words[:100], world["eng"].matrix[:100])}
    afresh = udict.Model.of(replace(udict.load(tmp_path, fewer), tables={}))
    assert udict.load(tmp_path, fewer).translate(words, "eng", "ita") == afresh.translate(words, "eng", "ita")

    expected = udict.Model.of(replace(model, tables={})).translate(words, "eng", "ita")
    monkeypatch.setattr(crowding, "nearest_cosines", None)
    assert udict.load(tmp_path).translate(words, "eng", "ita") == expected
