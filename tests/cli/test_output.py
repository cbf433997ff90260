"""What a person reads."""

import numpy as np
import pytest

import udict
from tests import made_up
from udict.api.answers.translate import Attested, Translation
from udict.cli.dictionary_entry import show_translations
from udict.model.model import Candidate


@pytest.fixture
def shown(capsys):
    def show(*translations):
        show_translations(translations)
        return capsys.readouterr().out.splitlines()

    return show


def found(word="dog", target="ita", attested=(), predicted=(), **changes):
    usual = {"k": 5, "retrieval": "ranked", "known": True, "suggestions": []}
    guesses = [Candidate(*guess) for guess in predicted]
    return Translation(word, "eng", target, [Attested(*entry) for entry in attested], guesses, **usual | changes)


def test_an_entry_keeps_attested_and_predicted_words_apart(shown):
    attested = [("cane", 9, ["a", "b", "c"]), ("cagna", 7, ["a"])]
    lines = shown(
        found(attested=attested, predicted=[("cane", 0.996), ("gatto", 0.003)]),
        found(target="spa", predicted=[("perro", 0.82)]),
    )
    assert lines[:6] == [
        "dog (eng)",
        "  ita  attested   cane (sources: a; b; 1 more)",
        "                  cagna (source: a)",
        "       predicted  cane >99%, gatto <1%",
        "  spa  predicted  perro 82%",
        "",
    ]


@pytest.mark.parametrize(
    ("translation", "line"),
    [
        (found(known=False), "  unknown word"),
        (found(known=False, suggestions=["dig", "dug"]), "  unknown word; did you mean dig, dug?"),
        (found(unaligned="ita has not aligned"), "  ita  predicted  nothing: eng and ita have not aligned"),
        (found(), "  ita  predicted  nothing: no evidence has a translation"),
        (found(known=False, predicted=[("x", 0.5)]), "  ita  predicted  x 50% (guessed from parts of the word)"),
        (found(retrieval="csls", predicted=[("x", 0.5), ("y", -0.1)]), "  ita  predicted  x, y"),
    ],
)
def test_an_entry_says_what_it_lacks(shown, translation, line):
    assert line in shown(translation)


def test_a_word_that_is_asked_twice_has_two_entries(shown):
    assert shown(found(predicted=[("x", 0.5)]), found(predicted=[("x", 0.5)])).count("dog (eng)") == 2


def test_no_words_give_no_output(shown):
    assert shown() == []


def test_long_entries_wrap_by_columns_and_lose_nothing(shown):
    lines = shown(found(attested=[("x", 1, ["a long title " * 12])], predicted=[("犬犬犬犬", 0.02)] * 30))
    assert max(len(line) + line.count("犬") for line in lines) <= 80
    assert "".join(lines).count("犬犬犬犬 2%") == 30
    assert "".join(lines).count("title") == 12


def test_output_fits_80_columns_and_explains_its_scores(stocked, world, cli):
    word = world.word("eng", 3)
    commands = [
        "train --langs eng,ita,spa --method spectral --name a",
        "train --langs eng,ita,spa --method xing --name b",
        "eval --details",
        "runs compare a b",
        "runs show",
        "runs list",
        "dataset create set --langs eng,ita",
        "dataset stats set",
        f"translate {word} --from eng -k 20",
        f"neighbours {word}",
        "methods",
        "methods joint",
    ]
    for command in commands:
        text = cli(*command.split()).stdout
        assert max(map(len, text.splitlines())) <= 80, text
        assert "P@1" not in text or "P@1: how often" in text


def test_every_output_says_when_nothing_is_predicted(stocked, world, cli, tmp_path):
    noise = np.random.default_rng(9).standard_normal((400, 16))
    file = world.write("noise.vec", made_up.vector_text(world.vectors["spa"].words, noise))
    udict.ingest_vectors(stocked, file, lang="spa", default=True)
    assert "only the dictionaries answer" in cli("train", "--langs", "eng,ita,spa", "--method", "spectral").stdout
    export = ("export", "dictionary", "-o", "-", "--langs")
    assert "the shared space predicts nothing" in cli(*export, "eng,spa").stderr
    assert "predicts nothing" not in cli(*export, "eng,ita").stderr
    assert "Nothing was attested or predicted" in cli(*export, "eng,ita", "--headwords", world.write("w", "zz")).stderr
    cli("report", "-o", tmp_path / "r.html")
    verdict = " ".join((tmp_path / "r.html").read_text().partition("Test scores")[0].split())
    assert "eng has aligned</strong> with ita." in verdict
    assert "spa has not aligned</strong>: only" in verdict
    assert verdict.count("got a right first answer") == 3
