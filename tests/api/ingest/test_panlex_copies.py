"""Whole and partial copies of PanLex, through the commands."""

import json
import shutil
import subprocess
import sys

import pytest

import udict
from tests import made_up
from tests.formats.test_panlex import DOG, FORMS, SOURCES, rows
from udict.base.errors import UdictError
from udict.formats.readers import archives
from udict_db import schema

CONTENT = ("sources", "expressions", "meanings", "denotations", "dictionary_languages")
LINES = ["dog", "cane", "perro"]
EVERY_FORM = FORMS | {
    "meaning tables": lambda path, sources: made_up.unzipped(path / "p", made_up.meaning_tables(sources))
}


def stored(home, tables=(*CONTENT, "dictionaries")):
    with home.read() as connection:
        return {(name, *row) for name in tables for row in connection.execute(schema.metadata.tables[name].select())}


def listed(home):
    return udict.info(home).languages


def add_vectors(home, world, languages=made_up.LANGUAGES):
    for lang in languages:
        udict.ingest_vectors(home, world.vector_file(lang), lang=lang)


def world_sources(world, languages=made_up.LANGUAGES):
    return [(5, 1, [[(f"{lang}-000", world.word(lang, row)) for lang in languages] for row in range(200)])]


def trained_pairs(home, langs):
    return udict.train(home, langs, method="spectral", via=()).provenance["pairs"]


@pytest.fixture
def opened_files(monkeypatch):
    """The names of the files that readers open."""
    names = []
    original = archives.Member.open

    def recording(member, *arguments):
        names.append(member.name)
        return original(member, *arguments)

    monkeypatch.setattr(archives.Member, "open", recording)
    return names


@pytest.mark.parametrize("form", EVERY_FORM)
def test_a_whole_copy_has_every_language_and_needs_no_snapshot(any_database, home, tmp_path, form):
    (tmp_path / "copy").mkdir()
    udict.ingest_panlex(home, EVERY_FORM[form](tmp_path / "copy", SOURCES))
    shutil.rmtree(tmp_path / "copy")
    assert listed(home) == ["cmn", "eng", "eng-005", "ita", "nan", "spa"]
    assert [pair[:2] for pair in rows(home, "zh,eng")] == [("狗", "dog")]
    assert [pair[:2] for pair in rows(home, "ita,eng-005")] == [("camion", "lorry")]
    assert not udict.ingest_panlex(home).changed
    assert not udict.ingest_panlex(home, langs="eng,spa").changed
    assert udict.check(home) == []


def test_all_swadesh_lists_are_loaded(home, tmp_path):
    files = {f"s/swadesh110/{lang}-000.txt": f"\n{word}\n" for lang, word in zip(made_up.LANGUAGES, LINES, strict=True)}
    udict.ingest_panlex(home, made_up.zipped(tmp_path / "s.zip", files))
    (tmp_path / "s.zip").unlink()
    assert rows(home, "spa,ita") == [("perro", "cane", 1)]


def test_training_and_translating_use_a_whole_copy(home, world):
    snapshot = world.snapshot()
    udict.ingest_panlex(home, snapshot)
    snapshot.unlink()
    add_vectors(home, world)
    assert trained_pairs(home, "eng,ita") == {"eng,ita": 200}
    (found,) = udict.translate(home, world.word("eng", 3).upper(), "eng")
    assert found.attested == [(world.word("ita", 3), 5, ["source 1"], ())]
    code = (
        "import sys, udict\n"
        f"assert udict.translate(udict.Home(), {world.word('eng', 3)!r}, 'eng')[0].attested\n"
        "assert 'pyarrow' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "command",
    [
        ("pairs", "--langs", "eng,spa"),
        ("pairs", "--langs", "eng,ita", "--via", "spa"),
        ("dataset", "stats", "--langs", "eng,spa"),
        ("dataset", "create", "d", "--langs", "eng,spa"),
    ],
    ids=" ".join,
)
def test_reading_an_unloaded_language_names_the_ingest_and_changes_nothing(home, cli, world, command):
    udict.ingest_panlex(home, world.snapshot(), langs="eng,ita", name="my copy")
    before = stored(home)
    assert "udict ingest panlex --langs spa --name 'my copy'" in cli(*command, fails=True).stderr
    assert stored(home) == before


def test_an_unloaded_language_that_something_else_has_gets_a_message(stocked, cli, world, tmp_path):
    udict.train(stocked, "eng,spa", method="spectral")
    udict.ingest_panlex(stocked, world.snapshot(), langs="eng,ita")
    before = stored(stocked)
    for command in (
        ("pairs", "--langs", "eng,spa"),
        ("translate", world.word("eng", 0), "--from", "eng"),
        ("export", "dictionary", "-o", tmp_path / "d.tsv"),
    ):
        assert "udict ingest panlex --langs spa" in cli(*command).stderr
        assert stored(stocked) == before


@pytest.mark.parametrize("by", ["train", "ingest"])
def test_adding_a_language_replaces_no_rows(any_database, home, world, by):
    udict.ingest_panlex(home, world.snapshot(), langs="eng,ita")
    udict.ingest_pairs(home, world.pair_file("eng", "ita", range(5)), langs="eng,ita", name="later")
    before = stored(home)
    if by == "train":
        add_vectors(home, world)
        assert trained_pairs(home, "ita,spa") == {"ita,spa": 200}
    else:
        udict.ingest_panlex(home, langs="spa")
    assert before < stored(home)
    assert len(rows(home, "eng,spa")) == 200


def test_a_partial_copy_becomes_whole(any_database, home, tmp_path):
    udict.ingest_panlex(home, FORMS["zip"](tmp_path, SOURCES), langs="eng,ita")
    before = rows(home, "eng,ita")
    assert udict.ingest_panlex(home).changed
    (tmp_path / "p.zip").unlink()
    assert rows(home, "eng,ita") == before
    assert rows(home, "ita,spa") == [("cane", "perro", 5)]
    assert not stored(home, ["expressions", "meanings", "denotations"])


@pytest.mark.parametrize("langs", ["eng,ita", None])
def test_a_mistyped_language_gets_a_suggestion_and_is_not_stored(home, cli, tmp_path, langs):
    sources = [(5, 1, [[*DOG, ("deu-000", "Hund")]])]
    udict.ingest_panlex(home, FORMS["zip"](tmp_path, sources), langs=langs)
    before = stored(home)
    for command in (("pairs",), ("ingest", "panlex"), ("train",)):
        message = cli(*command, "--langs", "eng,ger", fails=True).stderr
        assert "did you mean deu" in message
    for command in (("pairs",), ("ingest", "panlex")):
        message = cli(*command, "--langs", "eng,gem", fails=True).stderr
        assert "gem" in message and "--langs gem" not in message
    cli("train", "--langs", "eng,gem", fails=True)
    assert stored(home) == before


def test_a_mistyped_language_in_an_old_home_is_harmless(any_database, home, cli, tmp_path):
    dictionary = udict.ingest_panlex(home, FORMS["zip"](tmp_path, SOURCES), langs="eng,ita").dictionary
    with home.write() as connection:
        connection.execute(schema.dictionary_languages.insert().values(dictionary_id=dictionary.id, language="gem"))
    assert listed(home) == ["eng", "ita"]
    assert "No dictionary here has words of gem" in cli("pairs", "--langs", "eng,gem", fails=True).stderr
    udict.ingest_panlex(home, langs="spa")
    assert listed(home) == ["eng", "ita", "spa"]


@pytest.mark.parametrize("form", ["zip", "zipped Lite"])
def test_training_a_language_that_panlex_lacks_leaves_the_snapshot_alone(home, world, opened_files, form):
    snapshot = FORMS[form](world.folder, world_sources(world, ["eng", "ita"]))
    udict.ingest_panlex(home, snapshot, langs="eng,ita")
    udict.ingest_pairs(home, world.pair_file("eng", "spa", range(150)), langs="eng,spa", name="own")
    add_vectors(home, world)
    before = stored(home)
    shutil.rmtree(home.cache)
    assert trained_pairs(home, "eng,spa") == {"eng,spa": 150}
    assert "denotation.csv" not in opened_files[opened_files.index("spa.vec") :]
    opened_files.clear()
    assert trained_pairs(home, "spa,eng") == {"spa,eng": 150}
    assert opened_files == []
    assert stored(home) == before


def test_a_gone_snapshot_does_not_stop_training_on_another_dictionary(stocked, world):
    snapshot = world.snapshot()
    udict.ingest_panlex(stocked, snapshot, langs="eng,ita")
    snapshot.unlink()
    assert trained_pairs(stocked, "eng,spa") == {"eng,spa": 200}


def hub_folder(folder, sources, languages):
    """What `hf download --local-dir` leaves."""
    tables = made_up.meaning_tables(sources)
    for lang in languages:
        made_up.unzipped(
            folder,
            {
                f"data/{lang}.tsv": tables[f"data/{lang}.tsv"],
                f".cache/huggingface/download/data/{lang}.tsv.metadata": "commit\netag\n1.5\n",
                f".cache/huggingface/download/data/{lang}.tsv.lock": "",
            },
        )
    return folder


@pytest.mark.parametrize("langs", ["eng,ita", None])
def test_files_that_tools_leave_beside_tables_are_passed_over(home, tmp_path, langs):
    folder = hub_folder(tmp_path / ".hidden" / "hub", SOURCES, ["eng", "ita"])
    made_up.unzipped(folder, {"data/eng.tsv.bak": "old", ".trash/ita.tsv": "old"})
    udict.ingest_panlex(home, folder, langs=langs)
    assert rows(home, "eng,ita")[0] == ("dog", "cane", 3)
    files = made_up.csv_snapshot(SOURCES) | {"panlex/expr.csv.md5": "sum", ".cache/meaning.csv": "old"}
    udict.ingest_panlex(home, made_up.zipped(tmp_path / "p.zip", files), langs=langs, replace=True)
    assert rows(home, "eng,ita")[0] == ("dog", "cane", 10)


def test_training_finds_a_table_that_was_added_to_the_folder(any_database, home, world):
    tables = made_up.meaning_tables(world_sources(world))
    later = {"data/spa.tsv": tables.pop("data/spa.tsv")}
    folder = made_up.unzipped(world.folder / "hub", tables)
    udict.ingest_panlex(home, folder, langs="eng,ita")
    before = stored(home, CONTENT)
    made_up.unzipped(folder, later)
    add_vectors(home, world)
    assert trained_pairs(home, "eng,spa") == {"eng,spa": 200}
    assert before < stored(home, CONTENT)


def test_a_whole_copy_takes_up_a_table_that_was_added_to_the_folder(home, tmp_path):
    udict.ingest_panlex(home, hub_folder(tmp_path / "hub", SOURCES, ["eng", "ita"]))
    hub_folder(tmp_path / "hub", SOURCES, ["spa"])
    assert udict.ingest_panlex(home).changed
    assert rows(home, "spa,eng") == [("perro", "dog", 1)]
    (tmp_path / "hub/data/ita.tsv").unlink()
    with pytest.raises(UdictError, match="--replace"):
        udict.ingest_panlex(home)
    assert rows(home, "spa,ita") == [("perro", "cane", 1)]


def test_changed_tables_are_not_merged_with_the_loaded_ones(home, tmp_path):
    udict.ingest_panlex(home, hub_folder(tmp_path / "hub", SOURCES, ["eng", "ita"]), langs="eng,ita")
    before = stored(home)
    hub_folder(tmp_path / "hub", SOURCES[:1], ["eng", "ita", "spa"])
    with pytest.raises(UdictError, match="never merged"):
        udict.ingest_panlex(home, langs="spa")
    assert stored(home) == before


@pytest.mark.parametrize("langs", [("--langs", "eng,ita,spa"), ()])
@pytest.mark.parametrize("form", ["zip", "new Lite", "meaning tables"])
def test_a_crowded_meaning_is_skipped_and_counted(home, cli, tmp_path, form, langs):
    crowded = [("ita-000", "tutto"), ("spa-000", "todo"), *(("eng-000", f"w{n}") for n in range(2001))]
    full = [("spa-000", "lleno"), *(("ita-000", f"w{n}") for n in range(2000))]
    snapshot = EVERY_FORM[form](tmp_path, [(1, 1, [DOG, crowded, full])])
    assert "1 meaning with over 2,000 words" in cli("ingest", "panlex", snapshot, *langs).stderr
    assert rows(home, "eng,ita") == [("dog", "cane", 1)]
    assert len(rows(home, "ita,spa")) == 2001


def test_a_crowded_line_or_an_unfit_word_does_not_stop_the_load(home, cli, tmp_path):
    english = ["dog", "\t".join(f"w{n}" for n in range(2001)), "x" * 2001]
    files = {"swadesh110/eng-000.txt": "\n".join(english), "swadesh110/ita-000.txt": "cane\ntutto\nlungo"}
    said = cli("ingest", "panlex", made_up.zipped(tmp_path / "s.zip", files), "--langs", "eng,ita").stderr
    assert "Left out 1 meaning" in said and "Left out 1 expression" in said
    assert rows(home, "eng,ita") == [("dog", "cane", 1)]
    snapshot = FORMS["zip"](tmp_path, [(1, 1, [[*DOG, ("ita-000", "ca\0ne")]])])
    assert "null byte" in cli("ingest", "panlex", snapshot, "--langs", "eng,ita", "--replace").stderr
    assert rows(home, "eng,ita") == [("dog", "cane", 1)]


def test_thousands_of_languages_are_shown_in_brief(any_database, home, cli, world):
    others = [(f"{code}-{number:03}", "x") for code in ("abc", "abd", "abe") for number in range(1, 1000)]
    snapshot = FORMS["zip"](world.folder, [*world_sources(world), (1, 2, [others])])
    assert len(cli("ingest", "panlex", snapshot).stdout) < 400
    assert "--langs" in cli("dataset", "stats", fails=True).stderr
    add_vectors(home, world, ["eng", "ita"])
    assert len(udict.dataset_stats(home)) == 1
    shown = cli("info").stdout
    assert "3,000 languages" in shown and len(shown) < 1500
    facts = json.loads(cli("info", "--json").stdout)
    assert len(facts["languages"]) == 3000
    assert facts["pairs"] == [{"source": "eng", "target": "ita", "pairs": 200, "usable": 200}]


def test_a_damaged_graph_is_found_mended_and_removed(home, cli, tmp_path):
    udict.ingest_panlex(home, FORMS["zip"](tmp_path, SOURCES))
    (folder,) = home.folder("graphs").iterdir()
    (folder / "words.items.npy").write_bytes(b"cut")
    (fault,) = udict.check(home)
    assert "altered" in fault and "udict ingest panlex" in fault
    assert "udict ingest panlex" in cli("pairs", "--langs", "eng,ita", fails=True).stderr
    assert udict.ingest_panlex(home).changed
    assert udict.check(home) == []
    udict.ingest_panlex(home, FORMS["folder"](tmp_path, SOURCES[:1]), replace=True)
    assert not folder.exists()
    udict.remove_dictionary(home, "panlex")
    assert not list(home.folder("graphs").iterdir()) and not stored(home)


def test_a_variety_that_an_old_home_named_by_its_language_survives_growth(home, tmp_path):
    meaning = [*DOG, ("tat-000", "small"), ("tat-001", "main")]
    udict.ingest_panlex(home, FORMS["zip"](tmp_path, [(5, 1, [meaning])]), langs="eng,tat-000")
    with home.write() as connection:
        for table in (schema.dictionary_languages, schema.expressions, schema.denotations):
            connection.execute(table.update().where(table.c.language == "tat-000").values(language="tat"))
    udict.ingest_panlex(home, langs="ita")
    assert rows(home, "ita,tat") == rows(home, "ita,tat-000") == [("cane", "small", 5)]
    udict.ingest_panlex(home, langs="tat")
    assert rows(home, "ita,tat") == [("cane", "main", 5)]
