"""An export that is ingested again means what it meant."""

import csv

import pytest

import udict
from udict.base.errors import UdictError

HEADER = "word\ttranslation\tkind\tconfidence\tscore\n"


def scores(home, name):
    return {(row["first"], row["second"]): row["score"] for row in udict.pairs(home, "eng,ita", dicts=name).to_pylist()}


@pytest.mark.parametrize(("suffix", "method"), [("tsv", "joint"), ("csv", "joint"), ("tsv", "xing")])
def test_only_the_attested_rows_of_an_export_come_back(stocked, world, tmp_path, cli, suffix, method):
    for link in (("eng", "spa"), ("ita", "spa")):
        udict.ingest_pairs(stocked, world.pair_file(*link, range(300, 320)), langs=link, name="more")
    udict.train(stocked, "eng,ita", method=method, dicts="words")
    file = tmp_path / f"export.{suffix}"
    udict.export_dictionary(stocked, output=file, via="spa")
    rows = csv.DictReader(file.read_text().splitlines(), delimiter="\t" if suffix == "tsv" else ",")
    kinds = [row["kind"] for row in rows]
    result = cli("ingest", "pairs", file, "--langs", "eng,ita", "--name", "again")
    assert scores(stocked, "again") == scores(stocked, "words")
    assert f"{kinds.count('predicted')} predicted and 20 two-hop rows were passed over" in result.stderr


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (HEADER + "dog\tcane\tattested\t0.9\t7\ncat\tcane\tPredicted\t0.8\t\n", 7),
        (HEADER + "dog\tcane\tattested\t0.3\t\n", 1),
        ("word;translation;kind;confidence\ndog;cane;attested;0,9\ncat;cane;predicted;0,8\n", 1),
        ("word\ttranslation\tconfidence\tscore\ndog\tcane\t0.9\t7\ncat\tcane\t0.8\t\n", 7),
        ("word\ttranslation\tkind\tconfidence\ndog\tcane\tnoun\t0.5\n", 0.5),
    ],
    ids=["whole", "accepted prediction", "without scores", "without kinds", "no export"],
)
def test_an_edited_export_keeps_its_meaning(home, world, content, expected):
    udict.ingest_pairs(home, world.write("edited.txt", content), langs="eng,ita", name="d")
    assert scores(home, "d") == {("dog", "cane"): expected}


def test_an_export_of_predictions_alone_is_refused(home, world):
    file = world.write("guesses.tsv", HEADER + "dog\tcane\tpredicted\t0.9\t\n")
    with pytest.raises(UdictError, match="only 1 predicted rows"):
        udict.ingest_pairs(home, file, langs="eng,ita", name="d")


def test_a_pair_that_scores_nothing_is_not_attested(stocked, world, tmp_path):
    word = world.word("eng", 350)
    file = world.write("rated.tsv", f"{word}\tzero\t0\n{word}\tnegative\t-2\n{word}\tgood\t0.5\n")
    udict.ingest_pairs(stocked, file, langs="eng,ita", name="rated")
    udict.train(stocked, "eng,ita", method="xing")
    assert [entry.word for entry in udict.translate(stocked, word, "eng")[0].attested] == ["good"]
    udict.export_dictionary(stocked, output=tmp_path / "d.tsv", headwords=[word])
    attested = [line.split("\t")[1] for line in (tmp_path / "d.tsv").read_text().splitlines() if "attested" in line]
    assert attested == ["good"]
