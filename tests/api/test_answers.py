"""Looking words up as people type them, with their senses, in any two languages."""

import csv
import json
import subprocess
import sys

import pytest

import udict
from tests import made_up
from tests.evidence.test_paths import add, meaning, panlex


@pytest.fixture
def lists(home, tmp_path):
    pairs = ["dog=cane", "run=correre", "to walk=camminare", "Turkey=Turchia", "turkey=tacchino", "ice cream=gelato"]
    add(home, tmp_path, "eng,ita", *pairs, "city=città", "yes!=sì!", "yes=sì")
    return home


def answer(cli, word, *options, source="eng"):
    return json.loads(cli("translate", word, "--from", source, "--json", *options).stdout)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("DOG", "cane"),
        ("dog?", "cane"),
        ("“Dog.”", "cane"),
        ("to run", "correre"),
        ("walk", "camminare"),
        ("Turkey", "Turchia"),
        ("turkey", "tacchino"),
        ("Ice  cream!", "gelato"),
        ("yes!", "sì!"),
    ],
)
def test_a_word_is_found_as_people_type_it(lists, cli, typed, expected):
    found = answer(cli, typed)
    assert (found["word"], found["translations"][0]["word"], found["translations"][0]["kind"]) == (
        typed,
        expected,
        "attested",
    )
    assert "lemma" not in found


@pytest.mark.parametrize(("typed", "lemma"), [("dogs", "dog"), ("running", "run"), ("Cities.", "city")])
def test_an_inflected_form_leads_to_its_lemma_and_says_so(lists, cli, typed, lemma):
    found = answer(cli, typed)
    assert found["lemma"] == found["translations"][0]["lemma"] == lemma
    assert f"form of {lemma}" in " ".join(cli("translate", typed, "--from", "eng").stdout.split())


def test_a_longer_word_is_no_form_of_a_shorter_one(lists, cli):
    assert answer(cli, "dogma")["translations"] == []
    assert answer(cli, "citty")["suggestions"] == ["city"]


def test_each_line_is_answered_before_the_next_is_read(lists):
    command = [sys.executable, "-m", "udict", "translate", "--from", "eng", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        for word, expected in ((b"dog", "cane"), (b"ice cream", "gelato")):
            process.stdin.write(word + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["translations"][0]["word"] == expected
        assert b"line 3" in process.communicate(b"caf\xe9\n")[1]


BANK = [meaning("eng:bank ita:banca spa:banco"), meaning("eng:bank ita:riva ita:sponda spa:orilla")]


@pytest.mark.parametrize("langs", [None, "eng,ita,spa"], ids=["whole", "partial"])
def test_senses_stay_apart_with_panlexs_definitions(any_database, home, tmp_path, cli, langs):
    files = made_up.csv_snapshot([(5, 1, BANK)])
    files["panlex/definition.csv"] = "id,meaning,langvar,txt\n1,500,7,keeps money\n2,501,7,edge of a river\n"
    udict.ingest_panlex(home, made_up.zipped(tmp_path / "p.zip", files), langs=langs)
    found = answer(cli, "bank", "--to", "ita")["translations"]
    glosses = {entry["word"]: entry["sense"]["gloss"] for entry in found}
    assert glosses == {"banca": "keeps money", "riva": "edge of a river", "sponda": "edge of a river"}
    shown = cli("translate", "bank", "--from", "eng", "--to", "ita").stdout
    assert (
        shown.index("1. keeps money") < shown.index("banca") < shown.index("2. edge of a river") < shown.index("riva")
    )


def test_a_readers_glosses_and_parts_of_speech_are_kept(any_database, home, tmp_path, cli):
    entries = [
        udict.Meaning([("eng", "bank"), ("ita", "banca")], gloss="keeps money", part="noun"),
        udict.Meaning([("eng", "bank"), ("ita", "virare")], part="verb"),
    ]
    udict.ingest_lexicon(home, udict.Lexicon.of([udict.Source("mine")], entries), name="d")
    senses = [entry["sense"] for entry in answer(cli, "bank", "--to", "ita")["translations"]]
    assert senses == [{"gloss": "keeps money", "part": "noun", "number": 1}, {"part": "verb", "number": 2}]
    add(home, tmp_path, "ita,spa", "banca=banco")
    assert answer(cli, "bank", "--to", "spa")["translations"][0]["sense"] == {"gloss": "keeps money", "part": "noun"}


def test_a_small_k_leaves_out_synonyms_before_senses(home, tmp_path):
    panlex(home, tmp_path, [(9, 1, BANK[1:]), (2, 2, BANK[:1])])
    assert [entry.word for entry in udict.translate(home, "bank", "eng", "ita", k=2)[0].attested] == ["riva", "banca"]


def rows_of(path):
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def test_a_word_is_in_a_concept_for_each_meaning_and_guesses_are_marked(home, tmp_path, cli):
    panlex(home, tmp_path, [(5, 1, BANK), (5, 2, [meaning("eng:dog ita:cane"), meaning("eng:cat fra:chat")])])
    add(home, tmp_path, "eng,spa", "dog=perro")
    add(home, tmp_path, "fra,spa", "chat=gato")
    cli("export", "dictionary", "--langs", "eng,ita,spa", "-o", tmp_path / "c.csv")
    rows = {(row["eng"], row["ita"], row["spa"]): row for row in rows_of(tmp_path / "c.csv")}
    banks = {("bank", "banca", "banco"), ("bank", "riva", "orilla"), ("bank", "sponda", "orilla")}
    assert rows.keys() == banks | {("dog", "cane", "perro"), ("cat", "", "gato")}
    assert rows["bank", "banca", "banco"]["kind"] == rows["dog", "cane", "perro"]["spa_kind"] == "attested"
    guess = rows["cat", "", "gato"]
    assert (guess["kind"], guess["spa_kind"], guess["ita_kind"]) == ("predicted", "predicted", "")
    assert 0 < float(guess["spa_confidence"]) < 1


def test_a_dictionary_is_exported_with_no_run(home, tmp_path, cli):
    add(home, tmp_path, "swh,eng", "maji=water", "moto=fire")
    add(home, tmp_path, "eng,wol", "water=ndox")
    add(home, tmp_path, "swh,wol", "moto=safara")
    cli("export", "dictionary", "--langs", "swh,wol", "-o", tmp_path / "d.csv")
    rows = {tuple(row.values())[:3] for row in rows_of(tmp_path / "d.csv")}
    assert rows == {("moto", "safara", "attested"), ("maji", "ndox", "predicted")}


def test_among_many_languages_the_target_must_be_named(home, tmp_path, cli):
    codes = ["eng", "ita", "spa", "fra", "deu", "swh", "wol", "fin", "rus", "pol", "nld"]
    panlex(home, tmp_path, [(5, 1, [meaning(" ".join(f"{code}:{code}" for code in codes))])])
    assert "--to" in cli("translate", "eng", "--from", "eng", fails=True).stderr
    assert "--langs" in cli("export", "dictionary", "-o", tmp_path / "d.tsv", fails=True).stderr
    assert answer(cli, "swh", "--to", "Wolof", source="swh")["translations"][0]["word"] == "wol"


def test_languages_are_listed_and_searched_with_what_each_has(stocked, world, tmp_path, cli):
    add(stocked, tmp_path, "wol,eng", "ndox=water")
    udict.train(stocked, "eng,ita", method="spectral")
    listed = {entry["code"]: entry for entry in json.loads(cli("languages", "--json").stdout)}
    assert {code: entry["evidence"] for code, entry in listed.items()} == {
        "eng": ["paths", "space"],
        "ita": ["paths", "space"],
        "spa": ["paths"],
        "wol": ["paths"],
    }
    assert (listed["wol"]["name"], listed["wol"]["words"]) == ("Wolof", 1)
    for search in ("wo", "OLOF"):
        assert [entry["code"] for entry in json.loads(cli("languages", search, "--json").stdout)] == ["wol"]
    assert "Italian" in cli("languages").stdout


@pytest.mark.parametrize("langs", ["eng,ita,wol", "eng,wol"])
def test_training_includes_a_language_that_has_no_vectors(stocked, world, tmp_path, cli, langs):
    add(stocked, tmp_path, "wol,eng", *(f"w{row}={world.word('eng', row)}" for row in range(100)))
    assert "wol has no vectors" in cli("train", "--langs", langs, "--set", "steps=0").stderr
    assert udict.show_run(stocked).run.languages == langs.split(",")
    found = udict.translate(stocked, "w7", "wol")
    assert [entry.translations[0].word for entry in found] == [world.word(lang, 7) for lang in langs.split(",")[:-1]]
    has_maps = "ita" in langs
    for command in (("report", "-o", tmp_path / "r.html"), ("eval",), ("export", "model", "-o", tmp_path / "m")):
        assert ("no shared space" in cli(*command, fails=not has_maps).stderr) != has_maps
    cli("export", "dictionary", "-o", tmp_path / "d.tsv")
    assert udict.check(stocked) == []


def test_each_direction_takes_the_latest_run_that_has_it(stocked, world):
    udict.train(stocked, "eng,ita", method="spectral", name="italian")
    udict.train(stocked, "eng,spa", method="spectral", name="spanish")
    found = udict.translate(stocked, world.word("eng", 350), "eng", "ita,spa", explain=True)
    assert [entry.predicted[0].evidence["space"]["run"] for entry in found] == ["italian", "spanish"]
    assert udict.evaluate(stocked, langs="eng,ita")[0].precision[1] > 0.95
