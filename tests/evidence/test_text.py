"""Translating from parallel texts, as the commands show it."""

import csv
import json
import subprocess
import sys

import pytest

import udict
from tests.evidence.test_paths import add
from tests.parallel import made_up
from udict.formats.readers import fasttext
from udict.parallel import aligner

ENGLISH = made_up.words("eng")
WOLOF = made_up.words("wol")


def shelve(home, folder, *languages, name="book"):
    for lang in languages:
        udict.ingest_text(home, made_up.write(folder, lang), lang=lang, name=name)


def best(home, words, source="eng", target="wol", **options):
    return [found.predicted[0] for found in udict.translate(home, words, source, target, **options)]


def share_right(guesses, expected):
    return sum(guess.word == word for guess, word in zip(guesses, expected, strict=True)) / len(expected)


@pytest.fixture
def book(home, tmp_path):
    shelve(home, tmp_path, "eng", "wol")
    return home


def test_two_texts_are_enough_with_no_run(book, cli):
    assert share_right(best(book, ENGLISH), WOLOF) == share_right(best(book, WOLOF, "wol", "eng"), ENGLISH) == 1
    answer = json.loads(cli("translate", ENGLISH[3].title(), "--from", "eng", "--json", "--explain").stdout)
    entry = answer["translations"][0]
    assert (entry["word"], entry["kind"], list(entry["evidence"])) == (WOLOF[3], "predicted", ["text"])
    example = entry["evidence"]["text"]["examples"][0]
    for side, lang, word in ((example["source"], "eng", ENGLISH[3]), (example["target"], "wol", WOLOF[3])):
        assert side["sentence"] == made_up.sentences(lang)[int(example["id"][1:])]
        assert side["sentence"][side["start"] : side["end"]] == word
    assert f"*{WOLOF[3]}*" in cli("translate", ENGLISH[3], "--from", "eng", "--explain").stdout


def test_a_word_that_the_text_lacks(book):
    inflected, misspelt = udict.translate(
        book, [ENGLISH[0] + "s", ENGLISH[1][:3] + ENGLISH[1][4:]], "eng", explain=True
    )
    assert inflected.predicted[0].word == WOLOF[0]
    assert inflected.predicted[0].evidence["text"]["because"].startswith(f"{ENGLISH[0]} is aligned with {WOLOF[0]}")
    assert (misspelt.known, misspelt.predicted, misspelt.suggestions) == (False, [], [ENGLISH[1]])


def test_an_alignment_is_made_once_and_again_for_a_changed_text(book, tmp_path, monkeypatch):
    before = best(book, ENGLISH)
    with monkeypatch.context() as patch:
        patch.delattr(aligner, "align")
        assert best(book, ENGLISH) == before
    corrected = [line.replace(WOLOF[0], "ndox") for line in made_up.sentences("wol")]
    udict.ingest_text(book, made_up.write(tmp_path, "wol", corrected), lang="wol", name="book")
    assert best(book, ENGLISH[:1])[0].word == "ndox"


def test_a_kept_alignment_needs_no_slow_import(book):
    best(book, ENGLISH[:1])
    code = f"import sys, udict; udict.translate(udict.Home(), '{ENGLISH[0]}', 'eng'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "udict.parallel.links" in loaded
    assert not {"gensim", "regex", "scipy", "udict.parallel.aligner"} & set(loaded)


def test_a_third_language_joins_texts_that_share_no_sentence(home, tmp_path):
    shelve(home, tmp_path, "eng", "spa")
    shelve(home, tmp_path, "spa", "wol", name="other")
    guesses = best(home, ENGLISH, explain=True)
    assert share_right(guesses, WOLOF) == 1
    examples = guesses[0].evidence["text"]["examples"]
    steps = {(example["source"]["language"], example["target"]["language"]) for example in examples}
    assert steps == {("eng", "spa"), ("spa", "wol")}


def test_paths_step_through_a_text(book, tmp_path):
    add(book, tmp_path, "eng,fin", f"{ENGLISH[2]}=vesi", f"{ENGLISH[4]}=tuli")
    (guess,) = best(book, WOLOF[2], "wol", "fin", explain=True)
    assert guess.word == "vesi"
    assert f"through {ENGLISH[2]} (eng)" in guess.evidence["paths"]["because"]
    assert best(book, "tuli", "fin", "wol")[0].word == WOLOF[4]


def test_known_pairs_count_but_never_a_words_own(book, tmp_path):
    def predicted():
        return udict.translate(book, ENGLISH[5], "eng", "wol", k=20)[0].predicted

    alone = predicted()
    add(book, tmp_path, "eng,wol", f"{ENGLISH[5]}s={WOLOF[5]}", f"{ENGLISH[6]}={WOLOF[6]}")
    beside_others = predicted()
    assert beside_others[0].word == WOLOF[5]
    assert beside_others[0].score > alone[0].score
    own = [f"{ENGLISH[5]}={translation}" for translation in (WOLOF[5], WOLOF[6], WOLOF[0], "xaj")]
    add(book, tmp_path, "eng,wol", *own, name="own")
    assert predicted() == beside_others


def test_the_dictionary_of_a_text_has_examples(book, tmp_path, cli):
    add(book, tmp_path, "eng,wol", "sun=jant", f"{ENGLISH[0].title()}={WOLOF[0]}")
    cli("export", "dictionary", "--langs", "eng,wol", "--examples", "-o", tmp_path / "out.csv")
    rows = {row["word"]: row for row in csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())}
    assert (rows["sun"]["kind"], rows["sun"]["example"]) == ("attested", "")
    assert ENGLISH[0] not in rows
    for word, translation in zip([ENGLISH[0].title(), *ENGLISH[1:]], WOLOF, strict=True):
        assert rows[word]["translation"] == translation
        assert f"*{word.lower()}*" in rows[word]["example"]
        assert f"*{translation}*" in rows[word]["example_translation"]


@pytest.mark.gensim
def test_vectors_from_a_text(book, cli):
    assert "61 words" in cli("ingest", "vectors", "--lang", "wol", "--from-text", "book").stdout
    again = udict.ingest_vectors(book, lang="wol", from_text="book")
    assert not again.changed
    vectors = book.open_vectors(again.vector_set.checksum)
    assert vectors.words[0] == "wol"
    cosines = vectors.matrix @ vectors.subwords.vector(WOLOF[50]) / (vectors.matrix**2).sum(axis=1) ** 0.5
    assert vectors.words[cosines.argmax()] == WOLOF[50]
    assert "no text 'bok'" in cli("ingest", "vectors", "--lang", "wol", "--from-text", "bok", fails=True).output


@pytest.mark.gensim
def test_train_needs_only_the_texts_and_its_space_leaves_their_answers_alone(book, cli):
    before = best(book, ENGLISH)
    said = cli("train", "--langs", "eng,wol", "--method", "spectral").output
    assert "wol has no vectors; learning them from its text" in said
    record = udict.record_of(udict.list_runs(book)[0])
    assert record.origins.aligned["eng,wol"] >= made_up.CONCEPTS
    assert f"eng,wol: {record.origins.aligned['eng,wol']} pairs" in said
    assert best(book, ENGLISH) == before


def test_without_gensim_train_goes_on_and_what_needs_it_names_the_remedy(book, cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    before = best(book, ENGLISH)
    assert "Without gensim" in cli("train", "--langs", "eng,wol").output
    assert udict.record_of(udict.list_runs(book)[0]).languages == ["eng", "wol"]
    assert [guess.word for guess in best(book, ENGLISH)] == [guess.word for guess in before]

    (tmp_path / "model.bin").write_bytes(fasttext.MAGIC + bytes(100))
    for command in (
        ("ingest", "vectors", "--lang", "wol", "--from-text", "book"),
        ("ingest", "vectors", tmp_path / "model.bin", "--lang", "wol"),
        ("train", "--langs", "eng,wol", "--method", "multiskip"),
    ):
        assert "needs gensim, which is not installed; use Python 3.13" in " ".join(
            cli(*command, fails=True).output.split()
        )


@pytest.mark.gensim
def test_test_words_are_kept_out_of_the_aligned_pairs(book, tmp_path):
    add(book, tmp_path, "eng,wol", *map("{}={}".format, ENGLISH[:10], WOLOF), split="test")
    run = udict.train(book, "eng,wol", method="spectral")
    assert udict.record_of(run).origins.withheld["eng,wol"] >= 10
    assert all(score.trained_queries == 0 for score in udict.evaluate(book, run))


@pytest.mark.gensim
def test_multiskip_learns_one_space_from_the_texts(book, tmp_path):
    shelve(book, tmp_path, "spa")
    model = udict.load_run(book, udict.train(book, "eng,wol,spa", method="multiskip", settings={"width": 24}))
    assert model.maps["spa"].shape == (24, 24)
    assert share_right([found[0] for found in model.translate(made_up.words("spa"), "spa", "wol")], WOLOF) > 0.9
    guesses = best(book, ENGLISH)
    assert {kind for guess in guesses for kind in guess.evidence} == {"text"}
    assert share_right(best(book, ENGLISH, evidence="space"), WOLOF) > 0.9
    assert udict.check(book) == []
    with pytest.raises(udict.UdictError, match="no text in fin"):
        udict.train(book, "eng,fin", method="multiskip")


def test_a_run_from_the_texts_and_a_list_changes_none_of_their_answers(book, tmp_path):
    add(book, tmp_path, "eng,wol", *map("{}={}".format, ENGLISH[::2], WOLOF[::2]))
    before = best(book, ENGLISH[1::2])
    udict.train(book, "eng,wol", settings={"steps": 0})
    assert best(book, ENGLISH[1::2]) == before
