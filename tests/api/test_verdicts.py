"""Accepting and rejecting pairs, and everything that must then obey."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import udict
from tests.evidence.test_paths import add


@pytest.fixture
def lists(home, tmp_path):
    add(home, tmp_path, "wol,eng", "ndox=water", "xaj=dog", "xaj=cat", "safara=fire")
    add(home, tmp_path, "eng,fra", "water=eau", "dog=chien", "cat=chat", "fire=feu", "fire=tirer")
    return home


def answers(home, word, source="wol", target="eng"):
    (found,) = udict.translate(home, word, source, target)
    return [entry["word"] for entry in found.as_json()["translations"]]


def standing(home):
    return {(one.word, one.translation): one.verdict for one in udict.list_verdicts(home, "wol,fra")}


def exported(home, file, langs="wol,eng", **options):
    udict.export_dictionary(home, output=file, langs=langs, k=5, **options)
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_a_rejected_pair_never_returns(any_database, lists, tmp_path, cli):
    assert "chat" in answers(lists, "xaj", target="fra")
    cli("review", "reject", "Xaj", "cat", "--langs", "wol,eng")
    add(lists, tmp_path, "wol,eng", "xaj=cat", "xaj=Cat", name="another")
    assert answers(lists, "xaj") == ["dog"]
    assert answers(lists, "cat", "eng", "wol") == []
    assert answers(lists, "xaj", target="fra") == ["chien"]
    assert "cat" not in cli("pairs", "--langs", "wol,eng").stdout.lower()
    assert "cat" not in {row["translation"].lower() for row in exported(lists, tmp_path / "out.csv")}
    cli("review", "undo", "cat", "xaj", "--langs", "eng,wol")
    assert "cat" in answers(lists, "xaj")


def test_no_concept_joins_a_rejected_pair(lists, tmp_path):
    udict.reject(lists, "ndox", "eau", "wol,fra")
    rows = {(row["wol"], row["fra"]) for row in exported(lists, tmp_path / "out.csv", "wol,eng,fra")}
    assert ("ndox", "eau") not in rows and ("xaj", "chien") in rows


def test_a_rejected_prediction_makes_room(lists):
    udict.reject(lists, "safara", "tirer", "wol,fra")
    assert answers(lists, "safara", target="fra") == ["feu"]
    assert answers(lists, "tirer", "fra", "wol") == []


def test_an_accepted_pair_comes_first_exactly_as_typed(any_database, lists, tmp_path, cli):
    typed = "Hound; (big)  dog"
    cli("review", "accept", "xaj", typed, "--langs", "wol,eng")
    first = json.loads(cli("translate", "xaj", "--from", "wol", "--to", "eng", "--json").stdout)["translations"][0]
    assert (first["word"], first["kind"], first["verdict"]) == (typed, "attested", "accepted")
    assert exported(lists, tmp_path / "out.csv", headwords=["xaj"])[0]["translation"] == typed
    (listed,) = json.loads(cli("review", "list", "--json", "--langs", "wol,eng").stdout)
    assert (listed["word"], listed["translation"], listed["verdict"]) == ("xaj", typed, "accepted")


def test_an_accepted_pair_stands_above_the_senses(home, tmp_path, cli):
    (tmp_path / "senses.csv").write_text("eng,ita,gloss\nbank,banca,for money\nbank,riva,of a river\n")
    udict.ingest_pairs(home, tmp_path / "senses.csv", name="senses")
    udict.accept(home, "bank", "sponda", "eng,ita")
    assert "sponda (accepted in review)" in cli("translate", "bank", "--from", "eng").stdout.splitlines()[1]


def test_paths_go_through_an_accepted_pair(lists):
    udict.accept(lists, "muus", "cat", "wol,eng")
    assert answers(lists, "muus", target="fra")[0] == "chat"


def test_verdicts_outlive_the_dictionary(lists, tmp_path, cli):
    udict.accept(lists, "xaj", "hound", "wol,eng", instead_of="cat")
    cli("remove", "dictionary", "lists")
    assert answers(lists, "xaj") == ["hound"]
    add(lists, tmp_path, "wol,eng", "xaj=dog", "xaj=cat")
    assert answers(lists, "xaj") == ["hound", "dog"]


def test_a_rejection_cannot_change_a_score(stocked, world):
    def pair(row):
        return world.word("eng", row), world.word("ita", row)

    udict.train(stocked, "eng,ita", method="spectral")
    before = [score.precision for score in udict.evaluate(stocked, retrieval="combined")]
    udict.reject(stocked, *pair(250), "eng,ita")
    assert [score.precision for score in udict.evaluate(stocked, retrieval="combined")] == before
    assert pair(250)[1] not in answers(stocked, pair(250)[0], "eng", "ita")


def test_training_takes_accepted_pairs_and_leaves_rejected_ones(stocked, world, cli):
    for row in (0, 1, 2):
        udict.reject(stocked, world.word("eng", row), world.word("ita", row), "eng,ita")
    udict.accept(stocked, world.word("ita", 350), world.word("eng", 350), "ita,eng")
    for options in ((), ("--dict", "words")):
        assert "198 pairs" in cli("train", "--langs", "eng,ita", "--method", "spectral", *options).output


def test_reviewers_at_once_lose_nothing(any_database, lists):
    def review(reviewer):
        with udict.Home(offline=True) as own:
            for number in range(10):
                udict.accept(own, f"word {reviewer}", f"mot {number}", "wol,fra")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(review, range(4)))
    assert len(standing(lists)) == 40


@given(st.lists(st.tuples(st.sampled_from(["accepted", "rejected", "undo"]), st.sampled_from(["a", "b"])), max_size=8))
def test_undoing_goes_back_one_verdict_at_a_time(tmp_path_factory, steps):
    history = {"a": [], "b": []}
    with udict.Home(tmp_path_factory.mktemp("home"), offline=True) as home:
        for step, translation in steps:
            own = history[translation]
            if step != "undo":
                (udict.accept if step == "accepted" else udict.reject)(home, "x", translation, "wol,fra")
                own += [step] if own[-1:] != [step] else []
            elif own:
                udict.undo(home, translation, "x", "fra,wol")
                own.pop()
            else:
                with pytest.raises(udict.UdictError, match="no verdict"):
                    udict.undo(home, "x", translation, "wol,fra")
        assert standing(home) == {("x", translation): own[-1] for translation, own in history.items() if own}


@pytest.mark.parametrize("word", ["", "  ", "two\nlines", "x" * 100_000])
def test_what_cannot_be_a_word_is_refused(lists, cli, word):
    assert "cannot be a word" in cli("review", "accept", word, "dog", "--langs", "wol,eng", fails=True).output


def mark(file, marks):
    """Fills in (verdict, correction) by translation, as a reviewer would."""
    if file.suffix == ".xlsx":
        book = openpyxl.load_workbook(file)
        for row in book.worksheets[0].iter_rows(min_row=2):
            row[2].value, row[3].value = marks.get(row[1].value, (None, None))
        book.save(file)
        return
    with file.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        for row in rows:
            writer.writerow(row | dict(zip(("verdict", "correction"), marks.get(row["translation"], ()), strict=False)))


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_reviewed_sheet_is_ingested_again(lists, tmp_path, cli, name):
    sheet = tmp_path / name
    cli("export", "dictionary", "--langs", "wol,fra", "-k", 5, "--for-review", "-o", sheet)
    mark(sheet, {"eau": ("Accept", None), "tirer": ("no", None), "chat": (None, "toutou, cabot")})
    expected = {("ndox", "eau"): "accepted", ("safara", "tirer"): "rejected", ("xaj", "chat"): "rejected"}
    for _ in range(2):
        cli("ingest", "pairs", sheet, "--name", "review")
        assert standing(lists) == expected | {("xaj", "toutou, cabot"): "accepted"}
    assert udict.translate(lists, "safara", "wol", "fra")[0].attested == []  # a row without a verdict adds nothing


def test_a_correction_is_of_the_translation_wherever_it_stands(lists, tmp_path):
    (tmp_path / "sheet.csv").write_text("correction,verdict,translation,word\nchien,,chat,xaj\n")
    udict.ingest_pairs(lists, tmp_path / "sheet.csv", langs="wol,fra", name="review")
    assert standing(lists) == {("xaj", "chat"): "rejected", ("xaj", "chien"): "accepted"}


def test_an_unknown_verdict_names_its_line_and_stores_nothing(lists, tmp_path, cli):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("wol,fra,verdict\nndox,eau,accept\nxaj,chien,perhaps\n")
    assert "line 3" in " ".join(cli("ingest", "pairs", sheet, "--name", "review", fails=True).output.split())
    assert standing(lists) == {}


@pytest.mark.parametrize("name", ["verdicts.tsv", "verdicts.csv"])
def test_verdicts_move_to_another_home(lists, tmp_path, cli, name):
    udict.accept(lists, "=1+1", "deux; trois (env.)", "wol,fra", instead_of="null")
    udict.reject(lists, "xaj", "cat", "wol,eng")
    udict.reject(lists, "fire", "tirer", "eng,fra")
    cli("review", "list", "-o", tmp_path / name)
    with udict.Home(tmp_path / "other", offline=True) as other:
        udict.ingest_pairs(other, tmp_path / name, name="review")
        assert standing(other) == standing(lists)
        assert len(udict.list_verdicts(other)) == 4


def test_the_queue_begins_with_common_words_that_have_no_entry(stocked, world, cli):
    udict.train(stocked, "eng,ita", method="spectral")
    udict.accept(stocked, world.word("eng", 300), "x", "eng,ita")
    queue = json.loads(cli("review", "queue", "--langs", "eng,ita", "--limit", 2, "--json").stdout)
    assert [one["word"] for one in queue] == [world.word("eng", row) for row in (301, 302)]
    assert queue[0]["translations"][0]["word"] == world.word("ita", 301)
