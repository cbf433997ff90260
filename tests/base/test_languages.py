import random
import tarfile
from pathlib import Path

import pytest

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.data.words import changed_by_folding, fold

MAIN_VARIETIES = [
    ("ps", "pus", "pbu-000"),
    ("kv", "kom", "kpv-000"),
    ("gn", "grn", "gug-000"),
    ("om", "orm", "gaz-000"),
    ("ay", "aym", "ayr-000"),
    ("qu", "que", "quz-000"),
    ("sh", "hbs", "hbs-001"),
    ("tt", "tat", "tat-001"),
]


@pytest.fixture
def fetched_file(server, world):
    """The last path that a mirror was asked for, after the vectors of a language are ingested."""

    class AnyFile(dict):
        def __contains__(self, path):
            return True

        def __missing__(self, path):
            return world.vector_file("eng").read_bytes()

    server.files = AnyFile()

    def fetch(lang, **options):
        with udict.Home() as home:
            udict.ingest_vectors(home, lang=lang, **options)
        return server.requests[-1][0]

    return fetch


def panlex_word(home, tmp_path, code, varieties):
    """The translation of dog in a copy of PanLex where each variety's word is its uid."""
    meaning = [("eng-000", "dog"), *((variety, variety) for variety in varieties)]
    snapshot = made_up.zipped(tmp_path / "panlex.zip", made_up.csv_snapshot([(5, 1, [meaning])]))
    udict.ingest_panlex(home, snapshot, langs=["eng", code])
    return udict.pairs(home, ["eng", code])["second"].to_pylist()


@pytest.mark.parametrize(("short", "long", "variety"), MAIN_VARIETIES)
def test_a_code_leads_to_the_variety_that_panlex_fills(home, tmp_path, short, long, variety):
    assert panlex_word(home, tmp_path, short, [f"{long}-000", variety]) == [variety]
    assert udict.pairs(home, ["eng", long])["second"].to_pylist() == [variety]


def test_a_whole_copy_serves_the_name_that_the_vectors_have(home, world):
    meanings = [[("eng-000", world.word("eng", row)), ("pbu-000", world.word("ita", row))] for row in range(200)]
    udict.ingest_vectors(home, world.vector_file("eng"), lang="eng")
    udict.ingest_vectors(home, world.vector_file("ita"), lang="ps")
    udict.ingest_panlex(home, made_up.zipped(world.folder / "p.zip", made_up.csv_snapshot([(5, 1, meanings)])))
    assert len(udict.pairs(home, "eng,ps")) == 200
    udict.train(home, "eng,ps", method="procrustes", backend="numpy")


def test_a_partial_copy_serves_both_names_of_a_variety(home, tmp_path):
    assert panlex_word(home, tmp_path, "pbu", ["pbu-000"]) == ["pbu-000"]
    udict.ingest_panlex(home, langs="eng,ps")
    assert len(udict.pairs(home, "eng,ps")) == len(udict.pairs(home, "eng,pbu")) == 1


def test_the_smaller_variety_is_reached_by_its_uid(home, tmp_path):
    assert panlex_word(home, tmp_path, "tat-000", ["tat-000", "tat-001"]) == ["tat-000"]


@pytest.mark.parametrize(("short", "long", "variety"), MAIN_VARIETIES)
def test_each_name_of_a_main_variety_finds_its_vectors(fetched_file, short, long, variety):
    assert {fetched_file(code) for code in (short, long, variety)} == {f"/vectors-wiki/wiki.{short}.vec"}


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("pt-BR", "por"),
        ("es_419", "spa"),
        ("zh-Hant", "cmn-001"),
        ("zh-TW", "cmn-001"),
        ("zh-Hans-HK", "cmn"),
        ("zho_Hans", "cmn"),
        ("eng_Latn", "eng"),
        ("rus_Cyrl", "rus"),
        ("sr-Latn", "srp-001"),
        ("Italian", "ita"),
        ("greek", "ell"),
        ("Pashto", "pus"),
        ("Swiss German", "gsw"),
    ],
)
def test_tags_and_names_are_understood(home, world, typed, name):
    assert udict.ingest_vectors(home, world.vector_file("eng"), lang=typed).vector_set.language == name


@pytest.mark.parametrize("typed", ["hin_Latn", "en-Cyrl", "ace_Thai"])
def test_a_script_never_leads_to_words_in_another(home, world, typed):
    with pytest.raises(UdictError, match="knows no variety of it in"):
        udict.ingest_vectors(home, world.vector_file("eng"), lang=typed)


@pytest.mark.parametrize("langs", ["English, Scottish Gaelic", "English gd", "eng gla"])
def test_a_name_may_hold_a_space(home, world, langs):
    added = udict.ingest_pairs(home, world.write("pairs.tsv", "dog\tcù\n"), langs=langs, name="words")
    assert added.dictionary.languages == ("eng", "gla")


@pytest.mark.parametrize("lang", ["ja", "zh", "zh-Hant", "th", "vi", "km", "my", "bo"])
def test_languages_without_spaces_get_segmented_vectors(fetched_file, lang):
    assert fetched_file(lang) == f"/vectors-crawl/cc.{lang[:2]}.300.vec.gz"
    assert fetched_file(lang, source="wiki") == f"/vectors-wiki/wiki.{lang[:2]}.vec"


def test_the_command_line_has_the_same_default(fetched_file, server, cli):
    assert "Vectors cc of jpn" in cli("ingest", "vectors", "--lang", "ja").stdout
    assert server.requests == [("/vectors-crawl/cc.ja.300.vec.gz", 0)]


def test_training_downloads_the_segmented_vectors(server, world):
    server.files["/vectors-wiki/wiki.en.vec"] = world.vector_file("eng").read_bytes()
    server.files["/vectors-crawl/cc.ja.300.vec.gz"] = world.vector_file("ita").read_bytes()
    with udict.Home() as home:
        udict.ingest_pairs(home, world.pair_file("eng", "ita", range(200)), langs="en,ja", name="words")
        udict.train(home, "en,ja", method="procrustes", backend="numpy")
        assert [found.name for found in udict.info(home).vectors] == ["wiki", "cc"]


@pytest.mark.parametrize(
    ("lang", "code"),
    [
        ("gsw", "als"),
        ("als", "sq"),
        ("nrf", "nrm"),
        ("yue", "zh_yue"),
        ("sgs", "bat_smg"),
        ("bho", "bh"),
        ("nds-001", "nds_nl"),
        ("haw", "haw"),
        ("nob", "no"),
    ],
)
def test_a_language_finds_its_wikipedia(fetched_file, lang, code):
    assert fetched_file(lang) == f"/vectors-wiki/wiki.{code}.vec"


@pytest.mark.parametrize(
    ("lang", "source", "message"),
    [("nr", "wiki", "None of fastText's files"), ("nrm", "wiki", "None of"), ("wo", "cc", "use --source wiki")],
)
def test_no_file_is_asked_for_that_does_not_exist(fetched_file, server, lang, source, message):
    with pytest.raises(UdictError, match=message):
        fetched_file(lang, source=source)
    assert server.requests == []


def test_the_table_has_each_published_file_once():
    from udict.base.facts import read_facts

    entries = read_facts("formats/fasttext.toml").values()
    varieties = [variety for entry in entries for variety in entry["varieties"]]
    assert sum("wiki" in entry["sources"] for entry in entries) == 294
    assert sum("cc" in entry["sources"] for entry in entries) == 158
    assert len(varieties) == len(set(varieties))


def test_the_licence_of_downloaded_vectors_is_shown_and_kept(fetched_file, cli, home, world):
    assert "CC BY-SA 3.0" in cli("ingest", "vectors", "--lang", "eng").output
    assert "Licence" not in cli("ingest", "vectors", world.vector_file("ita"), "--lang", "ita").output
    downloaded, own = udict.info(home).vectors
    assert "CC BY-SA 3.0" in downloaded.licence
    assert own.licence is None


def test_a_set_gains_its_licence_when_it_is_ingested_again(fetched_file, home, world):
    udict.ingest_vectors(home, world.vector_file("eng"), lang="eng")
    fetched_file("eng")
    (found,) = udict.info(home).vectors
    assert found.is_default
    assert "CC BY-SA 3.0" in found.licence


def test_vectors_serve_both_names_of_a_variety(home, world):
    udict.ingest_vectors(home, world.vector_file("eng"), lang="eng")
    udict.ingest_vectors(home, world.vector_file("ita"), lang="ps")
    udict.ingest_pairs(home, world.pair_file("eng", "ita", range(200)), langs="eng,pbu", name="words")
    udict.train(home, "eng,pbu", method="procrustes", backend="numpy")
    assert udict.load_run(home).languages == ["eng", "pbu"]


OLD_CODES = ["ps", "pus", "pus-000", "pbu", "tt", "tat", "tat-000"]


@pytest.fixture
def old_home(tmp_path):
    """Written by udict 0.1.0: a home and a model of eng, `ps`, `pbu` and `tt`, the last three with ita's words."""
    with tarfile.open(Path(__file__).parent.with_name("homes") / "languages/0.1.0.tar.gz") as files:
        files.extractall(tmp_path / "old", filter="data")
    with udict.Home(tmp_path / "old/home", offline=True) as opened:
        yield opened


@pytest.mark.parametrize("code", OLD_CODES)
def test_an_old_model_answers_to_the_codes_that_it_did(old_home, code):
    dog = made_up.spelling("eng", 3)
    cane = made_up.spelling("ita", 3)
    exported = udict.load(old_home.path.with_name("model"))
    assert exported.languages == ["eng", "pus", "pbu", "tat"]
    assert exported.translate([dog], "eng", code)[0][0].word == cane
    assert udict.load_run(old_home).translate([dog], "eng", code)[0][0].word == cane


@pytest.mark.parametrize("code", OLD_CODES)
def test_an_old_home_answers_to_the_codes_that_it_did(old_home, code):
    assert udict.check(old_home) == []
    assert len(udict.pairs(old_home, ["eng", code])) == 40
    udict.train(old_home, ["eng", code], method="procrustes", backend="numpy")
    assert udict.remove_vectors(old_home, code) == "mine"


@pytest.mark.parametrize("lang", ["eng", "tur", "ell", "rus", "bul", "arb", "heb"])
def test_a_vocabulary_folds_as_its_words_do(lang):
    letters = "aIİıΣσ_’ еЁїӣ\u0301\u0300\u0308\u0307بַא\u064b"
    rng = random.Random(0)
    words = ["".join(rng.choices(letters, k=rng.randint(1, 4))) for _ in range(2000)]
    changed = dict(changed_by_folding(words, lang))
    assert changed == {place: fold(word, lang) for place, word in enumerate(words) if fold(word, lang) != word}
