"""No way of training lets a model see the words that it is scored on."""

import json

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import udict
from tests import made_up

WORDS = 300
TRAINING = range(200)
TEST = range(200, 280)
CHANCE = 0.1  # far above 1 in 300, and far below what a leak gives


def noise(folder, seed=0):
    """Unrelated vectors, so wide that the maps can learn any pair by heart and nothing else."""
    world = made_up.World(folder / "files")
    for number, lang in enumerate(("eng", "ita", "spa", "fra")):
        matrix = np.random.default_rng([seed, number]).standard_normal((WORDS, 128)).astype("f")
        world.vectors[lang] = udict.Vectors([made_up.spelling(lang, row) for row in range(WORDS)], matrix)
    return world


def stock(home, world, lists):
    """`lists` has (dictionary, first language, second language, rows, split)."""
    for lang in {lang for _, *link, _, _ in lists for lang in link}:
        udict.ingest_vectors(home, world.vector_file(lang), lang=lang)
    for name, first, second, rows, split in lists:
        udict.ingest_pairs(home, world.pair_file(first, second, rows), langs=(first, second), name=name, split=split)


def leaky(asked="eng", answered="ita"):
    """A test, and other dictionaries that hold its answers: directly, and through one and two more languages."""
    others = [("eng", "ita"), ("eng", "spa"), ("ita", "spa"), ("spa", "fra"), ("ita", "fra")]
    return [
        ("own", "eng", "ita", TRAINING, "train"),
        ("own", asked, answered, TEST, "test"),
        *(("other", *link, range(WORDS), "train") for link in others),
    ]


def together(home, **options):
    return udict.train(home, "eng,ita,spa,fra", **options)


def by_two_hops(home, **options):
    return udict.train(home, "eng,ita", via="spa,fra", **options)


def extended(home, **options):
    base = udict.train(home, "eng,spa", method="spectral", via="none")
    return udict.train(home, "ita", extend=base.name, **options)


def extended_on_a_data_set(home, **options):
    udict.create_dataset(home, "set", "eng,ita,spa", validation_size=40)
    base = udict.train(home, "eng,spa", method="spectral", via="none")
    return udict.train(home, "ita", extend=base.name, dataset="set", **options)


def on_a_data_set(home, **options):
    udict.create_dataset(home, "set", "eng,ita,spa", validation_size=40, min_score=0.5)
    return udict.train(home, "eng,ita,spa", dataset="set", **options)


def started_from_another(home, **options):
    start = udict.train(home, "eng,ita,spa", **options)
    udict.create_dataset(home, "set", "eng,ita", validation_size=40)
    return udict.train(home, "eng,ita", dataset="set", method="thesis", settings={"epochs": 1}, init=start.name)


def with_a_fixed_space(home, **options):
    return udict.train(home, "eng,ita,spa", fix="eng", **options)


WAYS = [
    together,
    by_two_hops,
    extended,
    extended_on_a_data_set,
    on_a_data_set,
    started_from_another,
    with_a_fixed_space,
]


@pytest.mark.parametrize("method", ["spectral", "joint"])
@pytest.mark.parametrize("way", WAYS)
@settings(max_examples=2, phases=[Phase.generate])
@given(seed=st.integers(0, 999), queries=st.permutations(["eng", "ita"]))
def test_on_pure_noise_no_score_is_above_chance(tmp_path_factory, way, method, seed, queries):
    folder = tmp_path_factory.mktemp("noise")
    with udict.Home(folder / "home") as home:
        stock(home, noise(folder, seed), leaky(*queries))
        run = way(home, method=method, seed=seed, settings={"steps": 3, "words": 60} if method == "joint" else {})
        scores = udict.evaluate(home, run, dicts="own")
    for name, score in run.provenance.get("validation", {}).items():
        assert score["p1"] * score["words"] <= 2 + CHANCE * score["words"], name
    assert [score.precision[1] < CHANCE for score in scores] == [True, True]
    assert run.provenance["unaligned"]


def test_an_added_language_is_not_vouched_for_by_the_frozen_maps(home, tmp_path, cli):
    world = noise(tmp_path)
    turn = np.linalg.qr(np.random.default_rng(5).standard_normal((128, 128)))[0].astype("f")
    world.vectors["ita"].matrix[:] = world.vectors["eng"].matrix @ turn
    stock(home, world, [("d", "eng", lang, range(280), "train") for lang in ("ita", "fra")])
    udict.train(home, "eng,ita", method="spectral", name="two")
    assert "fra has not aligned" in cli("train", "--extend", "two", "--langs", "fra", "--set", "steps=3").stderr
    facts = udict.show_run(home).run.provenance
    assert facts["validation"]["eng-fra"]["p1"] < CHANCE
    assert facts["unaligned"] == ["fra"]


def test_a_chain_in_a_dictionarys_own_training_split_is_counted(home, tmp_path):
    chain = [("own", *link, range(230), "train") for link in (("eng", "spa"), ("spa", "fra"), ("fra", "ita"))]
    stock(home, noise(tmp_path), [("own", "eng", "ita", TEST, "test"), *chain])
    udict.train(home, "eng,ita,spa,fra", method="spectral")
    assert [score.trained_queries for score in udict.evaluate(home)] == [30, 30]


def test_clusters_hold_no_test_pair(home, tmp_path):
    stock(home, noise(tmp_path), leaky()[:3])
    udict.train(home, "eng,ita", method="spectral")
    for lang in ("eng", "ita"):
        udict.export_vectors(home, lang=lang, output=tmp_path / f"{lang}.npy", clusters=True)
    eng, ita = (np.load(tmp_path / f"{lang}.npy") for lang in ("eng", "ita"))
    same = np.isclose(eng, ita).all(axis=1)
    assert same[TRAINING].all()
    assert not same[TEST].any()


@pytest.mark.parametrize("options", [{"min_score": 2}, {"test_size": 10}])
def test_a_data_set_never_trains_on_its_sources_test_words(stocked, world, options):
    scored = "".join(f"{a}\t{b}\t5\n" for a, b in made_up.word_pairs(world.vectors, "eng", "ita", range(400)))
    udict.ingest_pairs(stocked, world.write("scored.tsv", scored), langs="eng,ita", name="scored")
    udict.create_dataset(stocked, "set", "eng,ita", **options)
    assert udict.dataset_stats(stocked, "set")[0]["splits"]["test"]["pairs"] == options.get("test_size", 100)
    udict.train(stocked, "eng,ita", dataset="set", method="spectral")
    assert udict.evaluate(stocked, dicts="words")[0].trained_queries == 0


def test_a_run_remembers_what_the_run_that_it_started_from_saw(stocked, world, cli, tmp_path):
    for link in (("eng", "spa"), ("spa", "ita")):
        udict.ingest_pairs(stocked, world.pair_file(*link, range(240)), langs=link, name="first")
    udict.ingest_pairs(stocked, world.pair_file("eng", "ita", range(290, 400)), langs="eng,ita", name="first")
    udict.train(stocked, "eng,ita,spa", dicts="first", method="spectral", name="start")
    udict.train(stocked, "eng,ita", dicts="words", method="thesis", settings={"epochs": 1}, init="start")
    assert json.loads(cli("eval", "--json").stdout)[0]["trained_queries"] == 50
    udict.report(stocked, output=tmp_path / "r.html")
    assert '<td class="number">50' in (tmp_path / "r.html").read_text()


def test_training_with_negatives_is_not_told_of_the_held_out_pairs(monkeypatch):
    from udict.methods.joint import contrastive

    refine = contrastive.refine
    masked = []

    def watched(job, maps, weighted, known, steps):
        masked.append(len(known["eng", "ita"]))
        return refine(job, maps, weighted, known, steps)

    monkeypatch.setattr(contrastive, "refine", watched)
    model = made_up.fit("joint", made_up.languages(["eng", "ita"]), {"steps": 1})
    assert len(masked) == 1  # the final maps inherit what it has learnt
    assert masked[0] < 180
    assert len(model.training_pairs["eng", "ita"]) == 200


def test_a_run_reads_one_state_of_the_dictionaries(any_database, server, home, world, monkeypatch):
    """While it downloads vectors, another process replaces PanLex, which gives every row a new id."""
    udict.ingest_panlex(home, world.snapshot(), langs="eng,ita")
    udict.ingest_pairs(home, world.pair_file("eng", "ita", range(300, 314)), langs="eng,ita", name="few")
    udict.ingest_vectors(home, world.vector_file("eng"), lang="eng")
    server.files["/vectors-wiki/wiki.it.vec"] = world.vector_file("ita").read_bytes()

    class Meddler(udict.Reporter):
        def say(self, message):
            if "fetching" in message:
                udict.remove_dictionary(home, "panlex")
                udict.ingest_panlex(home, world.snapshot(), langs="eng,ita,spa")

    with udict.Home(offline=False, reporter=Meddler()) as online:
        assert udict.train(online, "eng,ita", method="spectral").provenance["pairs"] == {"eng,ita": 214}
