import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import udict
from tests import made_up
from udict.api.selection.datasets import read_dataset
from udict.base.errors import UdictError
from udict.data.splitting import ScoredPair, SplitRules, split


def rows_of(home, world, name, part):
    rows = {word: row for row, word in enumerate(world.vectors["eng"].words)}
    return [rows[pair.first] for pair in read_dataset(home, name)["eng", "ita"][part]]


def test_a_split_is_seeded_and_keeps_the_dictionarys_own_test(any_database, stocked, world):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert udict.create_dataset(stocked, name, "eng,ita", seed=seed)
    assert read_dataset(stocked, "a") == read_dataset(stocked, "b") != read_dataset(stocked, "c")
    train, validation, test = (rows_of(stocked, world, "a", part) for part in ("train", "validation", "test"))
    assert (sorted(train + validation), len(validation), test) == (list(range(200)), 20, list(range(200, 300)))
    assert not udict.create_dataset(stocked, "a", "eng,ita", seed=1)
    with pytest.raises(UdictError, match="another data set"):
        udict.create_dataset(stocked, "a", "eng,ita", seed=2)


def test_bins_size_and_exclusions(stocked, world, cli):
    excluded = world.write("no.txt", f"{world.word('eng', 0).upper()}\n{world.word('ita', 1)}\n")
    cli(
        "dataset",
        "create",
        "d",
        "--langs",
        "eng,ita",
        "--bins",
        "100,110,200",
        "--test-size",
        12,
        "--size",
        5,
        "--validation-size",
        0,
        "--exclude",
        excluded,
    )
    test = rows_of(stocked, world, "d", "test")
    assert len([row for row in test if 100 <= row < 110]) == len([row for row in test if 110 <= row < 200]) == 6
    assert rows_of(stocked, world, "d", "train") == [2, 3, 4, 5, 6]
    udict.create_dataset(stocked, "rest", "eng,ita", exclude_trained="d", size=3, validation_size=0)
    assert rows_of(stocked, world, "rest", "train") == [0, 1, 7]


@pytest.mark.parametrize(
    ("way", "expected"),
    [("all", [(0, 3), (0, 5), (1, 1)]), ("commonest", [(0, 3), (1, 1), (2, 0)]), ("single", [(1, 1), (4, 1)])],
)
def test_the_thesiss_three_ways_with_several_translations(way, expected):
    vectors = made_up.languages(["eng", "ita"], words=6)

    def pairs(rows):
        return [ScoredPair(vectors["eng"].words[a], vectors["ita"].words[b], 1) for a, b in rows]

    given = {("eng", "ita"): {"train": pairs([(4, 1), (2, 2), (0, 5), (0, 3), (1, 1), (2, 0)])}}
    assert split(given, vectors, SplitRules(3, 0, 0, translations=way), {})["eng", "ita"]["train"] == pairs(expected)


def test_the_threshold_follows_the_score_rule(home, tmp_path):
    dog, cat = ([("eng-000", a), ("ita-000", b)] for a, b in (("dog", "cane"), ("cat", "gatto")))
    udict.ingest_panlex(
        home, made_up.zipped(tmp_path / "p.zip", made_up.csv_snapshot([(4, 1, [dog]), (4, 2, [dog]), (7, 3, [cat])]))
    )
    for rule, expected in (("sum", ["cat", "dog"]), ("max", ["cat"])):
        udict.create_dataset(home, rule, "eng,ita", score=rule, min_score=7)
        assert [pair.first for pair in read_dataset(home, rule)["eng", "ita"]["train"]] == expected


@given(st.data(), st.integers(0, 9))
def test_no_chain_of_training_pairs_leads_from_a_held_out_word(data, seed):
    links = [("eng", "ita"), ("eng", "spa"), ("ita", "spa"), ("spa", "fra"), ("eng", "fra")]
    numbers = st.sets(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=25, max_size=50)
    given = {link: {"train": [ScoredPair(str(a), str(b), 1) for a, b in data.draw(numbers)]} for link in links}
    result = split(given, {}, SplitRules(seed=seed), {})
    trained = {
        word for link, parts in result.items() for pair in parts["train"] for word in zip(link, pair[:2], strict=True)
    }
    held = {(link[0], pair.first) for link, parts in result.items() for pair in parts["test"] + parts["validation"]}
    assert not held & trained


def test_stats_explain_misses(home, world, cli):
    words = ["big", "Paris", "dog", "rare"]
    udict.ingest_vectors(
        home, world.write("e.vec", made_up.vector_text(words, world.vectors["eng"].matrix[:4])), lang="eng", limit=3
    )
    udict.ingest_vectors(
        home,
        world.write("s.vec", made_up.vector_text(["kubwa", "paris", "mbwa"], world.vectors["ita"].matrix[:3])),
        lang="swh",
    )
    lines = "big\t-kubwa\nparis\tparis\nrare\tmbwa\nhot dog\tmbwa\ndog\tmbwa\nDog\tmbwa\ncat\tpaka,\n"
    udict.ingest_pairs(home, world.write("p.tsv", lines), langs="en,sw", name="d")
    udict.ingest_pairs(home, world.write("t.tsv", "hound\tmbwa\n"), langs="en,sw", name="d", split="test")
    (found,) = json.loads(cli("dataset", "stats", "d", "--json").stdout)
    train = found["splits"]["train"]
    assert train["misses"]["eng"] == {"case": 2, "cut-off": 1, "phrase": 1, "bound stem": 0, "absent": 1}
    assert train["misses"]["swh"] == {"case": 0, "cut-off": 0, "phrase": 0, "bound stem": 1, "absent": 1}
    assert [train[key] for key in ("pairs", "usable", "identical", "duplicates", "punctuated")] == [7, 3, 1, 1, 1]
    assert found["overlap"] == {"train-test": {"eng": 0, "swh": 1}} and found["scores"] == {"1": 8}
    assert "Bound stem" in cli("dataset", "stats", "--dict", "d").stdout
