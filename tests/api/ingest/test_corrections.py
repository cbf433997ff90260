"""A changed file takes the place of what it gave before, and nothing else is touched."""

import json
import os
import shutil
import tarfile
import threading
from pathlib import Path

import pytest
from sqlalchemy import func, select

import udict
from tests import made_up
from udict.formats.addresses import DINU_FILES
from udict_db import bulk, schema

WRONG = "dog\tgatto\nhouse\tcasa\n"
RIGHT = "dog\tcane\nhouse\tcasa\n"
OTHER = "sun\tsole\nmoon\tluna\n"


def add(home, path, content=None, langs="eng,ita", **options):
    if content is not None:
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
    return udict.ingest_pairs(home, path, langs=langs, name="mine", **options)


def listed(home, langs="eng,ita", **options):
    return {(row["first"], row["second"]) for row in udict.pairs(home, langs, **options).to_pylist()}


def as_pairs(*contents):
    return {tuple(line.split("\t")) for line in "".join(contents).splitlines()}


def row_counts(home):
    tables = (schema.sources, schema.meanings, schema.expressions, schema.denotations)
    with home.read() as connection:
        return [connection.scalar(select(func.count()).select_from(table)) for table in tables]


def labels(home):
    with home.read() as connection:
        return sorted(connection.scalars(select(schema.sources.c.label)))


def forget_origins(home):
    """Leave the sources as the upgrade from 0.1.0 does."""
    with home.write() as connection:
        if "claims" in schema.metadata.tables:
            connection.exec_driver_sql("UPDATE claims SET origin = NULL, languages = NULL, reading = NULL")


class Concepts(udict.Reader):
    name = "concepts"

    def read(self, path, only=None):
        entries = map(json.loads, path.read_text().splitlines())
        meanings = [udict.Meaning([word for word in entry.items() if not only or word[0] in only]) for entry in entries]
        return udict.Lexicon.of([udict.Source(path.name)], meanings)


def test_a_corrected_file_replaces_its_pairs_and_says_so(any_database, home, tmp_path, cli):
    file = tmp_path / "list.tsv"
    add(home, file, WRONG)
    add(home, tmp_path / "later.tsv", OTHER)
    file.write_text(RIGHT + "cat\tgatto\n")
    result = cli("ingest", "pairs", file, "--langs", "eng,ita", "--name", "mine")
    assert listed(home) == as_pairs(RIGHT, OTHER, "cat\tgatto")
    assert "2 added, 1 removed" in result.stdout
    assert "Removed 'dog' = 'gatto'" in result.stderr
    assert row_counts(home) == [2, 5, 10, 10]
    assert udict.check(home) == []


def test_a_file_that_is_changed_back_gives_its_first_pairs(home, tmp_path):
    for content in (WRONG, RIGHT, WRONG):
        result = add(home, tmp_path / "list.tsv", content)
        assert listed(home) == as_pairs(content)
    assert (result.changed, result.added, result.removed) == (True, 1, 1)
    assert not add(home, tmp_path / "list.tsv").changed


def test_a_file_moves_from_one_split_to_the_other(home, tmp_path):
    add(home, tmp_path / "list.tsv", RIGHT)
    add(home, tmp_path / "list.tsv", split="test")
    assert listed(home, split="train") == set()
    assert listed(home, split="test") == as_pairs(RIGHT)


def test_a_file_is_the_same_by_any_path_and_either_order_of_languages(home, tmp_path, monkeypatch):
    add(home, tmp_path / "list.tsv", WRONG)
    (tmp_path / "link.tsv").symlink_to("list.tsv")
    monkeypatch.chdir(tmp_path)
    add(home, Path("link.tsv"), "cane\tdog\n", langs="ita,eng")
    assert listed(home) == {("dog", "cane")}


def test_other_paths_languages_and_dictionaries_add(home, tmp_path):
    file = tmp_path / "a" / "list.tsv"
    add(home, file, RIGHT)
    add(home, tmp_path / "b" / "list.tsv", OTHER)
    add(home, file, "dog\tperro\n", langs="eng,spa")
    udict.ingest_pairs(home, file, langs="eng,ita", name="second")
    assert listed(home, dicts="mine") == as_pairs(RIGHT, OTHER)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_adds(home, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    for content in (RIGHT, OTHER):
        threading.Thread(target=pipe.write_text, args=[content], daemon=True).start()
        add(home, pipe)
    assert listed(home) == as_pairs(RIGHT, OTHER)


@pytest.mark.parametrize("order", [("a.tsv", "b.tsv"), ("b.tsv", "a.tsv")])
def test_pairs_stay_while_a_copy_of_their_file_holds_them(home, tmp_path, order):
    assert add(home, tmp_path / "a.tsv", WRONG).changed
    assert not add(home, tmp_path / "b.tsv", WRONG).changed
    add(home, tmp_path / order[0], RIGHT)
    assert listed(home) == as_pairs(WRONG, RIGHT)
    assert labels(home) == ["a.tsv", "b.tsv"]
    add(home, tmp_path / order[1], RIGHT)
    assert listed(home) == as_pairs(RIGHT)
    assert row_counts(home) == [1, 2, 4, 4]


def test_a_replacement_that_fails_keeps_the_old_pairs(any_database, home, tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    add(home, tmp_path / "list.tsv", WRONG)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(bulk, "insert", interrupted)
        add(home, tmp_path / "list.tsv", RIGHT)
    assert listed(home) == as_pairs(WRONG)
    add(home, tmp_path / "list.tsv")
    assert listed(home) == as_pairs(RIGHT)


def test_a_plugins_corrected_file_replaces_its_words_and_languages(any_database, home, tmp_path):
    file = tmp_path / "concepts.jsonl"
    file.write_text('{"eng": "dog", "ita": "gatto", "spa": "gato"}')
    Concepts().ingest(home, file)
    file.write_text('{"eng": "dog", "ita": "cane"}')
    result = Concepts().ingest(home, file)
    assert listed(home) == {("dog", "cane")}
    assert result.dictionary.languages == ("eng", "ita")
    assert row_counts(home) == [1, 1, 2, 2]


def test_a_plugin_adds_other_languages_of_one_file(home, tmp_path):
    file = tmp_path / "concepts.jsonl"
    file.write_text('{"eng": "dog", "ita": "cane", "spa": "perro"}')
    Concepts().ingest(home, file, only=("eng", "ita"))
    Concepts().ingest(home, file, only=("eng", "spa"))
    assert listed(home) == {("dog", "cane")}
    assert listed(home, "eng,spa") == {("dog", "perro")}


def test_a_programs_lexicons_add(home):
    for word in ("cane", "segugio"):
        lexicon = udict.Lexicon.of([udict.Source("mine")], [udict.Meaning([("eng", "dog"), ("ita", word)])])
        udict.ingest_lexicon(home, lexicon, name="mine")
    assert len(listed(home)) == 2


@pytest.mark.parametrize("form", ["folder", "archive"])
def test_dinus_corrected_files_replace_their_pairs(home, tmp_path, form):
    for content in (WRONG, RIGHT):
        files = {DINU_FILES["train"]: content.encode(), DINU_FILES["test"]: OTHER.encode()}
        location = made_up.zipped(tmp_path / "dinu.zip", files)
        if form == "folder":
            shutil.unpack_archive(location, tmp_path / "dinu")
            location = tmp_path / "dinu"
        udict.ingest_dinu(home, location)
    assert listed(home, split="train") == as_pairs(RIGHT)
    assert listed(home, split="test") == as_pairs(OTHER)


def test_a_corrected_url_replaces_its_pairs(server):
    with udict.Home() as home:
        for query, content in (("a", WRONG), ("b", OTHER), ("a", RIGHT)):
            server.files["/list.tsv"] = content.encode()
            add(home, f"{server.url}/list.tsv?sheet={query}&token=SECRET")
        assert listed(home) == as_pairs(RIGHT, OTHER)
        del server.files["/list.tsv"]
        assert not add(home, f"{server.url}/list.tsv?sheet=a&token=SECRET").changed
    assert b"SECRET" not in (home.path / "udict.db").read_bytes()


def test_a_source_of_the_first_release_is_matched_by_its_label(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "homes" / "0.1.0.tar.gz") as files:
        files.extractall(tmp_path, filter="data")
    file = tmp_path / "eng-ita-0-199.tsv"
    file.write_text(RIGHT)
    with udict.Home(tmp_path / "home") as home:
        udict.ingest_pairs(home, file, langs="eng,ita", name="words")
        assert listed(home, dicts="words", split="train") == as_pairs(RIGHT)
        assert len(listed(home, dicts="words", split="test")) == 100
        assert udict.check(home) == []


def test_of_old_sources_with_one_label_only_the_files_own_versions_go(home, tmp_path):
    for folder, content in (("a", WRONG), ("b", RIGHT), ("c", OTHER)):
        add(home, tmp_path / folder / "list.tsv", content)
    forget_origins(home)
    for _ in range(2):
        add(home, tmp_path / "b" / "list.tsv")
        assert listed(home) == as_pairs(RIGHT, OTHER)


def test_replacing_a_small_file_does_not_read_the_other_words(home, tmp_path):
    add(home, tmp_path / "list.tsv", WRONG)
    add(home, tmp_path / "large.tsv", "".join(f"e{n}\ti{n}\n" for n in range(20_000)))
    from udict_db import claims, dictionaries

    steps = []
    with home.write() as connection:
        mine = dictionaries.every(connection)["mine"]
        connection.connection.dbapi_connection.set_progress_handler(lambda: steps.append(1), 20_000)
        assert sum(map(len, claims.members(connection, mine, [1]))) == 4
        claims.remove_sources(connection, mine, [1])
    assert len(steps) <= 10  # two passes over the meanings, at a few steps a row


def test_a_changed_gloss_counts_as_a_correction(home, world):
    for gloss in ("a rivr's", "a river's"):
        file = world.write("eng-ita.tsv", f"eng\tita\tgloss\nbank\triva\t{gloss}\ndog\tcane\t\n")
        result = udict.ingest_pairs(home, file, name="d")
    assert (result.added, result.removed) == (1, 1)
    assert udict.translate(home, "bank", "eng")[0].attested[0].senses[0].gloss == "a river's"
