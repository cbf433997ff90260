import numpy as np
import pytest

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.evaluation.comparison import _sign_test
from udict.evaluation.scores import bootstrap, score
from udict.retrieval.space import Normaliser


def circle(words, degrees):
    angles = np.radians(degrees)
    return udict.Vectors(words, np.stack([np.cos(angles), np.sin(angles)], axis=1).astype("f"))


def unmapped(**vectors):
    plain = Normaliser("none", np.zeros(2, "f"))
    return udict.Model(dict.fromkeys(vectors, np.eye(2, dtype="f")), dict.fromkeys(vectors, plain), vectors)


def test_scores_follow_the_stated_rules():
    model = unmapped(
        eng=circle(["a", "b", "c", "d"], [0, 40, 90, 180]), ita=circle(["w", "x", "y", "z"], [1, 41, 91, 170])
    )
    pairs = [("a", "z"), ("a", "w"), ("b", "w"), ("c", "absent"), ("absent", "w"), ("d", "w"), ("A", "x")]
    result = score(model, pairs, "eng", "ita", retrieval="nn", ks=[1, 2, 3])
    assert (result.queries, result.coverage) == (3, 3 / 6)
    assert result.precision == {1: 1 / 3, 2: 2 / 3, 3: 2 / 3}
    assert result.mrr == pytest.approx((1 + 1 / 2 + 0) / 3)


@pytest.mark.parametrize("retrieval", ["nn", "csls"])
@pytest.mark.parametrize("rank", [0, 1])
def test_a_collapsed_model_scores_at_chance(backend, retrieval, rank):
    vectors = made_up.languages(["eng", "ita"])
    model = made_up.fit("spectral", vectors, backend=backend)
    for matrix in model.maps.values():
        matrix[:, rank:] = 0
    pairs = made_up.word_pairs(vectors, "eng", "ita", range(200, 400))
    assert score(model, pairs, "eng", "ita", retrieval=retrieval).precision[10] == 0


def test_a_diverged_model_is_never_the_result(stocked):
    with pytest.raises(UdictError, match="diverged"):
        udict.train(stocked, "eng,ita", method="thesis", settings={"optimiser": "sgd", "rate": 1e38, "epochs": 3})
    with pytest.raises(UdictError, match="no run yet"):
        udict.evaluate(stocked)


def test_test_words_stay_out_of_other_dictionaries_pairs(stocked, world):
    udict.ingest_pairs(stocked, world.pair_file("ita", "eng", range(250, 350)), langs="ita,eng", name="leaky")
    run = udict.train(stocked, "ita,eng", method="spectral")
    assert (run.provenance["pairs"], run.provenance["withheld"]) == ({"ita,eng": 250}, {"ita,eng": 50})
    assert udict.evaluate(stocked)[0].trained_queries == 0
    udict.train(stocked, "eng,ita", dicts="leaky", method="spectral")
    assert udict.evaluate(stocked, dicts="words")[0].trained_queries == 50


def test_a_dictionarys_own_training_split_is_never_filtered(stocked, world):
    udict.ingest_pairs(stocked, world.pair_file("eng", "ita", range(200, 210)), langs="eng,ita", name="words")
    assert udict.train(stocked, "eng,ita", method="spectral").provenance["pairs"] == {"eng,ita": 210}
    assert udict.evaluate(stocked)[0].trained_queries == 10


def test_evaluation_never_looks_answers_up(stocked, world):
    shifted = "".join(f"{world.word('eng', row)}\t{world.word('ita', row + 1)}\n" for row in range(300, 390))
    udict.train(stocked, "eng,ita", settings={"steps": 3})
    udict.ingest_pairs(stocked, world.write("shifted.tsv", shifted), langs="eng,ita", name="shifted")
    assert udict.evaluate(stocked, test=world.folder / "shifted.tsv")[0].precision[1] < 0.05


def test_identical_pairs_are_scored_apart(world):
    world.vectors["ita"].words[200:250] = world.vectors["eng"].words[200:250]
    pairs = made_up.word_pairs(world.vectors, "eng", "ita", range(200, 280))
    assert score(made_up.fit("xing", world.vectors), pairs, "eng", "ita").without_identical()["queries"] == 30


def test_the_statistics_match_their_textbook_values():
    assert bootstrap(np.arange(1000) < 400) == pytest.approx((0.4 - 0.0304, 0.4 + 0.0304), abs=0.002)
    assert (_sign_test(9, 1), _sign_test(0, 0), _sign_test(5, 5)) == (pytest.approx(22 / 1024), 1, 1)
