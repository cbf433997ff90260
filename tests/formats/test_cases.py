"""Small files in the shapes that people have published, each with its right result."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import udict
from tests import made_up

CASES = Path(__file__).parents[1] / "cases"
SIX = {"dog=cane", "house=casa", "water=acqua", "night=notte", "hand=mano", "king=re"}
TWO = {"dog=cane", "house=casa"}
THREE = TWO | {"water=acqua"}
SYNONYMS = {"face=faccia", "face=viso", "road=strada", "road=via", "head=testa", "head=capo"}


@pytest.fixture
def ingest(cli):
    def run(file, *options, kind="pairs", langs="eng,ita", fails=False):
        return cli("ingest", kind, CASES / file, "--langs", langs, "--name", "d", *options, fails=fails)

    return run


def stored(home, langs="eng,ita"):
    return {f"{row['first']}={row['second']}": row["score"] for row in udict.pairs(home, langs).to_pylist()}


@pytest.mark.parametrize(
    ("file", "expected", "said"),
    [
        ("six.tsv", SIX, "took eng from column 1, ita from column 2"),
        ("several-in-cell.tsv", SYNONYMS | {"face=volto", "dog=cane", "stone=pietra", "stone=sasso"}, "5 entries"),
        ("pronunciation-col.csv", THREE, "ita from 'Italian'"),
        ("repeated-heading.csv", SYNONYMS, "eng 'face' = ita 'faccia', 'viso'"),
        ("multiline-note.csv", THREE, "3 entries"),
        ("pairs.jsonl", SIX, "eng from 'eng'"),
        ("dictcc-shape.txt", SIX, "2 comment lines"),
        ("annotated.tsv", SIX | {"to walk=camminare", "bank=riva"}, "8 entries"),
        ("anki-html.txt", THREE | {"night=notte"}, "4 entries"),
        ("anki-tags.txt", SIX, "6 entries"),
        ("front-back.csv", SIX, "eng from 'Front'"),
        ("placeholders.csv", {"dog=cane"}, "4 gaps"),
        ("gaps.csv", THREE - {"house=casa"} | {"night=notte"}, "1 gap,"),
        ("colon.txt", SIX, "6 entries"),
        ("markdown.md", SIX, "6 entries"),
        ("moses-lex.txt", SIX | {"house=di"}, "1 gap,"),
        ("triple-bar.txt", SIX, "6 entries"),
        ("unknown-headings.csv", SIX, "ita from 'gloss', part from 'pos'"),
        ("numbered.csv", SIX, "eng from column 2"),
        ("gatitos-shape.jsonl", SIX, "ita from 'trgs'"),
        ("notes-sheet.xlsx", SIX, "was passed over"),
        ("line-break-in-cell.xlsx", SIX | {"face=faccia", "face=viso"}, "7 entries"),
    ],
)
def test_a_list_gives_its_pairs(home, ingest, file, expected, said):
    assert said in ingest(file).output
    assert stored(home).keys() == expected


def test_row_numbers_are_not_indonesian(home, ingest):
    ingest("id-column.csv", langs="eng,ind")
    assert stored(home, "eng,ind").keys() == {"dog=anjing", "house=rumah", "water=air"}


def test_a_note_in_brackets_tells_the_sense(home, ingest):
    ingest("annotated.tsv")
    bank, dog = (entry.attested[0].senses[0] for entry in udict.translate(home, ["bank", "dog"], "eng"))
    assert (bank.gloss, dog.part) == ("river", "m")


@pytest.mark.parametrize(
    ("file", "langs", "cause"),
    [
        ("own-headings.tsv", "rus,eng", r"1 lemma \('вода'\), 2 stressed .*3 gloss_en .*--columns"),
        ("missing-language-column.csv", "eng,ita", "no heading tells which column holds eng"),
        ("entries.tei", "eng,ita", "`udict ingest tei`"),
        ("entries.lift", "eng,ita", "`udict ingest lift`"),
        ("senses.jsonl", "eng,ita", "`udict ingest wiktextract`"),
        ("six-eng.vec", "eng,ita", "`udict ingest vectors`"),
        ("cedict-shape.u8", "zh,en", "CC-CEDICT"),
        ("wordnet-shape.tab", "ita,eng", "WordNet.*synsets"),
    ],
)
@pytest.mark.parametrize("options", [(), ("--skip-bad",)])
def test_a_list_is_refused_with_its_cause(ingest, file, langs, cause, options):
    assert re.search(cause, " ".join(ingest(file, *options, langs=langs, fails=True).stderr.split()))


def test_a_point_beside_a_decimal_comma_is_refused(ingest):
    assert "line 2: the score 1.250 may be a decimal or thousands" in ingest("thousands-points.csv", fails=True).stderr


def test_columns_settle_a_doubt(home, ingest):
    assert "2 gaps" in ingest("own-headings.tsv", "--columns", "lemma,3", langs="rus,eng").stderr
    assert stored(home, "rus,eng").keys() == {"вода=water", "рука=hand"}


@pytest.mark.parametrize(
    ("kind", "file", "expected"),
    [
        ("tei", "entries.tei", SIX),
        ("lift", "entries.lift", SIX),
        ("wiktextract", "senses.jsonl", THREE - {"water=acqua"}),
    ],
)
def test_the_command_that_was_named_reads_the_file(home, ingest, kind, file, expected):
    ingest(file, kind=kind)
    assert stored(home).keys() == expected


def trained(home, pairs, english, other, lang):
    udict.ingest_vectors(home, CASES / english, lang="eng")
    udict.ingest_vectors(home, CASES / other, lang=lang)
    udict.ingest_pairs(home, CASES / pairs, langs=["eng", lang], name="d")
    return udict.train(home, ["eng", lang], method="spectral")


@pytest.mark.parametrize(
    ("pairs", "english", "other", "lang"),
    [
        ("turkish.tsv", "turkish-eng.vec", "turkish-tur.vec", "tur"),
        ("stress.tsv", "stress-eng.vec", "stress-rus.vec", "rus"),
        ("underscore.tsv", "underscore-eng.vec", "underscore-ita.vec", "ita"),
        ("log-probabilities.tsv", "six-eng.vec", "six-ita.vec", "ita"),
        ("six.tsv", "six-eng.vec", "pieces-ita.vec", "ita"),
        ("six.tsv", "six-eng.vec", "pieces.txt.tar.gz", "ita"),
        ("six.tsv", "six-eng.vec", "tagged-ita.vec", "ita"),
        ("six.tsv", "six-eng.vec", "nlpl-shape.zip", "ita"),
        ("six.tsv", "uri-multilingual.vec", "uri-multilingual.vec", "ita"),
    ],
)
def test_all_six_pairs_are_trained_on(home, pairs, english, other, lang):
    assert trained(home, pairs, english, other, lang).provenance["pairs"] == {f"eng,{lang}": 6}


def test_only_the_pieces_that_begin_a_word_are_words(home):
    trained(home, "six.tsv", "six-eng.vec", "pieces-ita.vec", "ita")
    vectors = udict.load_run(home).vectors
    np.testing.assert_array_equal(vectors["ita"].matrix, vectors["eng"].matrix)


def test_log_probabilities_become_weights(home, ingest):
    ingest("log-probabilities.tsv")
    assert stored(home).keys() == SIX and stored(home)["king=re"] == pytest.approx(np.exp(-0.6))


def test_turkish_capitals_find_their_words(home, cli):
    trained(home, "turkish.tsv", "turkish-eng.vec", "turkish-tur.vec", "tur")
    for options in ((), ("--no-lookup",)):
        lines = cli("translate", "Işık", "İnsan", "insan", "--from", "tr", "--json", *options).stdout.splitlines()
        assert [json.loads(line)["translations"][0]["word"] for line in lines] == ["light", "human", "human"]


@pytest.mark.parametrize(
    ("file", "words"), [("vectors-with-headings.tsv", ["a", "b"]), ("leading-space.vec", ["dog", "house"])]
)
def test_a_vector_file_gives_its_words(home, file, words):
    assert home.open_vectors(udict.ingest_vectors(home, CASES / file, lang="eng").vector_set.checksum).words == words


def test_vectors_without_words_are_refused(home):
    with pytest.raises(udict.UdictError, match="no words"):
        udict.ingest_vectors(home, CASES / "projector-no-words.tsv", lang="eng")


def test_a_list_in_the_order_of_the_alphabet_is_neither_cut_nor_taken_for_commonest_first(home):
    with pytest.raises(udict.UdictError, match=r"sorted by letter.*--limit 0"):
        udict.ingest_vectors(home, CASES / "alphabetical.vec", lang="ita", limit=100)
    vectors = home.open_vectors(udict.ingest_vectors(home, CASES / "alphabetical.vec", lang="ita").vector_set.checksum)
    rows = {word: rest for word, *rest in map(str.split, (CASES / "alphabetical.vec").read_text().splitlines()[1:])}
    assert sorted(vectors.words) == list(rows) and len({word[0] for word in vectors.words[:20]}) > 3
    np.testing.assert_array_equal(vectors.matrix, np.array([rows[word] for word in vectors.words], "f"))


def test_rows_that_have_slipped_do_not_align(home, cli):
    trained(home, "toy-slipped-rows.tsv", "toy-eng.vec", "toy-ita.vec", "ita")
    (forward, _) = json.loads(cli("eval", "--test", CASES / "toy-test.tsv", "--langs", "eng,ita", "--json").stdout)
    assert forward["aligned"] is False and forward["p1"] < 0.05


def test_noise_that_is_added_to_a_run_does_not_align(home, world, cli):
    rng = np.random.default_rng(0)
    base = rng.normal(size=(600, 100))
    turned = base @ np.linalg.qr(rng.normal(size=(100, 100)))[0]
    words = {}
    for lang, matrix in {"eng": base, "ita": turned, "fra": rng.normal(size=base.shape)}.items():
        words[lang] = [made_up.spelling(lang, row) for row in range(600)]
        udict.ingest_vectors(home, world.write(f"{lang}.vec", made_up.vector_text(words[lang], matrix)), lang=lang)
    for lang in ("ita", "fra"):
        lines = "".join(f"{a}\t{b}\n" for a, b in zip(words["eng"][:500], words[lang], strict=False))
        udict.ingest_pairs(home, world.write(f"eng-{lang}.tsv", lines), name="d")
    udict.train(home, "eng,ita", method="spectral", name="two")
    assert "fra has not aligned" in cli("train", "--extend", "two", "--langs", "fra").output


def test_transform_takes_words_with_their_matrix():
    vectors = list("abcdef"), np.random.default_rng(0).normal(size=(6, 4))
    model = udict.fit({"eng": vectors, "ita": vectors}, [(word, word) for word in "abcdef"], method="spectral")
    assert model.transform(vectors, "eng").shape == (6, 4)
