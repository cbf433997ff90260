"""Walks through the dictionaries, as the commands show them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import udict
from tests import made_up


def add(home, folder, link, *pairs, name="lists", **options):
    file = folder / f"{name}-{link.replace(',', '-')}.tsv"
    file.write_text("".join("\t".join(pair.split("=")) + "\n" for pair in pairs))
    udict.ingest_pairs(home, file, langs=link, name=name, **options)


def panlex(home, folder, sources, **options):
    udict.ingest_panlex(home, made_up.zipped(folder / "p.zip", made_up.csv_snapshot(sources)), **options)


def meaning(text):
    return [(f"{word[:3]}-000", word[4:]) for word in text.split()]


def predicted(home, word, source="swh", target="wol", **options):
    return [guess.word for guess in udict.translate(home, word, source, target, **options)[0].predicted]


def test_two_lists_are_enough_with_no_run(any_database, home, tmp_path, cli):
    add(home, tmp_path, "swh,eng", "maji=water", "moto=fire")
    add(home, tmp_path, "eng,wol", "water=ndox", "fire=safara")
    answer = json.loads(cli("translate", "maji", "--from", "swh", "--to", "wol", "--json").stdout)
    (entry,) = answer["translations"]
    assert (entry["word"], entry["kind"], list(entry["evidence"])) == ("ndox", "predicted", ["paths"])
    assert 0.3 < entry["score"] < 1
    shown = " ".join(cli("translate", "maji", "--from", "swh", "--to", "wol", "--explain").stdout.split())
    assert "through water (eng), by lists-swh-eng.tsv and lists-eng-wol.tsv" in shown


def test_agreeing_languages_beat_an_ambiguous_word(home, tmp_path):
    add(home, tmp_path, "swh,eng", "benki=bank")
    add(home, tmp_path, "eng,wol", "bank=ataax", "bank=tefes", "bank=zanq")
    add(home, tmp_path, "swh,fra", "benki=banque")
    add(home, tmp_path, "fra,wol", "banque=zanq")
    assert predicted(home, "benki")[0] == "zanq"


def test_a_word_with_many_translations_counts_for_little(home, tmp_path):
    add(home, tmp_path, "swh,eng", "weka=set")
    add(home, tmp_path, "swh,fra", "weka=poser")
    add(home, tmp_path, "eng,wol", *(f"set=a{letter}a" for letter in "bcdfghjlmn"))
    add(home, tmp_path, "fra,wol", "poser=tyg")
    assert predicted(home, "weka")[0] == "tyg"


@pytest.mark.parametrize("langs", [None, "swh,eng,wol"], ids=["whole", "partial"])
def test_qualities_and_groups_count_as_in_panlex(home, tmp_path, langs):
    first = [(5, 1, [meaning("swh:x eng:p")])]
    repeated = [(5, 2, [meaning("eng:p wol:aaa")])] * 4
    independent = [(5, group, [meaning("eng:p wol:bbb")]) for group in (3, 4)]
    poor = [(1, 5, [meaning("eng:p wol:ccc")]), (0, 6, [meaning("eng:p wol:ddd")])]
    panlex(home, tmp_path, first + repeated + independent + poor, langs=langs)
    assert predicted(home, "x") == ["bbb", "aaa", "ccc"]


def test_walks_cross_from_panlex_into_lists_and_follow_the_store(home, tmp_path):
    panlex(home, tmp_path, [(5, 1, [meaning(f"swh:s{n} eng:e{n}") for n in range(30)])])
    add(home, tmp_path, "eng,fra", *(f"e{n}=f{n}" for n in range(30)))
    add(home, tmp_path, "eng,wol", "e0=first", name="mine")
    assert predicted(home, "s0") == ["first"]
    add(home, tmp_path, "fra,wol", "f1=added", name="mine")
    assert predicted(home, "s1") == ["added"]
    add(home, tmp_path, "eng,wol", "e0=corrected", name="mine")
    assert predicted(home, "s0") == ["corrected"]
    udict.remove_dictionary(home, "lists")
    assert predicted(home, "s1") == []


def test_a_test_split_is_no_evidence(home, tmp_path):
    add(home, tmp_path, "swh,eng", "maji=water")
    add(home, tmp_path, "eng,wol", "water=ndox", split="test")
    assert predicted(home, "maji") == []


words = st.tuples(st.sampled_from(["swh", "eng", "fra", "wol"]), st.sampled_from(["p", "q", "r", "s"]))
meanings = st.lists(st.lists(words, min_size=2, max_size=4, unique=True), min_size=3, max_size=14)


@given(meanings, st.lists(words, max_size=3, unique=True), st.sampled_from("pqrst"))
def test_a_word_is_answered_as_if_its_own_entry_were_not_there(tmp_path_factory, others, companions, answer):
    """Its entry may have words of further languages, as PanLex's meanings do."""
    own = [("swh", "P"), ("wol", answer), *companions]
    others = [[("swh", "z"), ("wol", "z")], *others]

    def answers(entries):
        with udict.Home(tmp_path_factory.mktemp("home")) as home:
            lexicon = udict.Lexicon.of([udict.Source("s")], map(udict.Meaning, entries))
            udict.ingest_lexicon(home, lexicon, name="d")
            return {guess.word: guess.score for guess in udict.translate(home, "p", "swh", "wol")[0].predicted}

    assert answers([*others, own]) == pytest.approx(answers(others), abs=1e-5)


def test_evaluation_cannot_read_a_many_language_meaning(home, tmp_path, cli):
    entries = [meaning(f"swh:s{n} eng:e{n} fra:f{n} wol:w{n}") for n in range(4)]
    panlex(home, tmp_path, [(5, 1, entries), (5, 2, [meaning("swh:s0 deu:d")]), (5, 3, [meaning("deu:d wol:w0")])])
    (tmp_path / "t.tsv").write_text("".join(f"s{n}\tW{n}\n" for n in range(4)) + "absent\tw\n")
    arguments = ["--test", tmp_path / "t.tsv", "--langs", "swh,wol", "--retrieval", "combined", "--json"]
    score = json.loads(cli("eval", *arguments).stdout)[0]
    assert (score["retrieval"], score["queries"], score["p1"], score["p10"]) == ("combined", 5, 1 / 5, 1 / 5)


def test_one_step_may_be_a_prediction(stocked, world, tmp_path, cli):
    add(stocked, tmp_path, "wol,eng", *(f"w{row}={world.word('eng', row)}" for row in range(320, 340)))
    assert predicted(stocked, "w330", "wol", "ita") == []
    udict.train(stocked, "eng,ita", method="spectral")
    assert predicted(stocked, "w330", "wol", "ita")[0] == world.word("ita", 330)
    assert predicted(stocked, world.word("ita", 331), "ita", "wol")[0] == "w331"
    assert "a prediction" in " ".join(
        cli("translate", "w330", "--from", "wol", "--to", "ita", "--explain").stdout.split()
    )


def test_a_direction_with_no_evidence_names_what_to_ingest(stocked, tmp_path, cli):
    udict.ingest_vectors(stocked, tmp_path / "files/eng.vec", lang="fin")
    result = cli("translate", "koira", "--from", "fin", "--to", "eng", "--json")
    assert json.loads(result.stdout)["translations"] == []
    assert "no evidence from fin to eng" in result.stderr
    assert "udict ingest panlex" in result.stderr
