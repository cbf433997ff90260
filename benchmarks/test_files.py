"""Reading, writing and ingesting."""

import csv
import io
import json
import os
import sqlite3
import zipfile
from contextlib import closing
from itertools import islice

import pytest

import udict
from benchmarks import inputs, timing
from udict.formats.readers.vectors import read_vectors
from udict.formats.writers.vectors import write_vectors
from udict.operations import spans

SHARE = 5  # gensim and the csv module do the same for every row, and are timed on a fifth of the rows


@pytest.fixture(scope="module")
def gensim():
    return pytest.importorskip("gensim.models").KeyedVectors


def test_reading_vectors(record, large, gensim):
    file = large.files["fin"]
    theirs = SHARE * timing.seconds(lambda: gensim.load_word2vec_format(file, limit=200_000 // SHARE))
    record(
        "Reading a vector file",
        lambda: read_vectors(file) and None,
        rounds=2,
        peer="gensim",
        peer_seconds=theirs,
        target=10,
        note=large.note,
    )


def test_writing_vectors(record, large, gensim, tmp_path):
    words = large.home.open_vectors(udict.info(large.home).vectors[0].checksum).words
    matrix = large.shared[0]
    part = gensim(300)
    part.add_vectors(words[::SHARE], matrix[::SHARE])
    theirs = SHARE * timing.seconds(lambda: part.save_word2vec_format(tmp_path / "theirs.vec"))

    def write():
        write_vectors(
            tmp_path / "ours.vec", ((words[span], matrix[span]) for span in spans(len(words), 2000)), *matrix.shape
        )

    record("Writing a vector file", write, peer="gensim", peer_seconds=theirs, target=5, note=large.note)
    (tmp_path / "ours.vec").unlink()


def test_two_million_words(record, tmp_path):
    file = tmp_path / "huge.vec"
    matrix = inputs.made_up_matrix(0, 20_000).round(3)
    words = inputs.made_up_words(0, 2_000_000)
    write_vectors(file, ((words[span], matrix) for span in spans(len(words), len(matrix))), len(words), 300)
    tenth = timing.seconds(lambda: timing.udict(tmp_path / "tenth", "ingest", "vectors", file, "--lang", "eng"))
    record(
        "`ingest vectors --limit 0`, 2 million words",
        lambda: timing.udict(tmp_path / "home", "ingest", "vectors", file, "--lang", "eng", "--limit", 0),
        peer="10 times the first 200,000",
        peer_seconds=10 * tenth,
        note="made-up vectors",
    )
    file.unlink()
    udict.remove_vectors(udict.Home(tmp_path / "home"), "eng")


@pytest.fixture(scope="module")
def csv_pass(given):
    """The seconds of a pass over the snapshot that filters by language, and stores nothing."""
    with zipfile.ZipFile(given("--snapshot")) as archive:
        entries = {entry.filename.rpartition("/")[2]: entry for entry in archive.infolist()}

        def kept(table, column, wanted, key, share=SHARE):
            entry = entries[f"{table}.csv"]
            with archive.open(entry) as stream:
                rows = csv.reader(io.TextIOWrapper(stream, "utf-8", newline=""))
                found = set()
                column, key = map(next(rows).index, (column, key))
                while stream.tell() < entry.file_size / share or share == 1:
                    batch = list(islice(rows, 100))
                    if not batch:
                        break
                    found.update(row[key] for row in batch if row[column] in wanted)
                return found

        found = {
            "varieties": kept("langvar", "lang_code", {"eng", "ita", "spa"}, "id", 1)
            & kept("langvar", "var_code", {"0"}, "id", 1)
        }
        # The expressions are read whole, so that denotations are looked up in a set of the true size.
        seconds = timing.seconds(lambda: found.update(words=kept("expr", "langvar", found["varieties"], "id", 1)))
        seconds += SHARE * timing.seconds(
            lambda: found.update(meanings=kept("denotation", "expr", found["words"], "meaning"))
        )
        return seconds + SHARE * timing.seconds(lambda: kept("meaning", "id", found["meanings"], "source"))


def database_url(database, folder):
    if database == "SQLite":
        return f"sqlite:///{folder}/udict.db"
    return os.environ.get("UDICT_TEST_POSTGRES") or pytest.skip("set UDICT_TEST_POSTGRES to a scratch database's URL")


@pytest.mark.parametrize("database", ["SQLite", "Postgres"])
@pytest.mark.parametrize(
    ("label", "options", "target"),
    [("three languages", ["--langs", "eng,ita,spa"], 2), ("every language", [], 0.5)],
    ids=["partial", "whole"],
)
def test_ingesting_panlex(record, given, csv_pass, tmp_path, database, label, options, target):
    url = database_url(database, tmp_path)
    arguments = ("--db", url, "ingest", "panlex", given("--snapshot"), *options, "--name", "benchmark")
    row = record(
        f"`ingest panlex`, {label}, {database}",
        lambda: timing.udict(tmp_path, *arguments),
        peer="a `csv` pass",
        peer_seconds=csv_pass,
        target=target,
    )
    timing.udict(tmp_path, "--db", url, "remove", "dictionary", "benchmark")
    assert row.megabytes < 4000


def load_by_hand(files, database):
    """The five-column lists in udict's tables and indexes, by `csv` and `executemany` in one tuned transaction."""
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        connection.executescript("PRAGMA cache_size = -131072; PRAGMA temp_store = MEMORY; BEGIN")
        words = {}
        meaning_count = 0
        for source, file in enumerate(files, 1):
            first, second = file.stem.split("-")
            known = len(words)
            senses = {}
            meanings = []
            denotations = set()
            with file.open(encoding="utf-8", newline="") as stream:
                for word, other, part, sense, gloss in csv.reader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
                    if (meaning := senses.get((word, sense))) is None:
                        meaning = senses[word, sense] = meaning_count = meaning_count + 1
                        meanings.append((meaning, source, gloss or None, part or None))
                        denotations.add((first, meaning, words.setdefault((first, word), len(words) + 1)))
                    denotations.add((second, meaning, words.setdefault((second, other), len(words) + 1)))
            fresh = list(islice(reversed(words.items()), len(words) - known))[::-1]
            connection.execute(
                "INSERT INTO sources (id, dictionary_id, label, quality, split) VALUES (?, 1, ?, 1, 'train')",
                (source, file.name),
            )
            connection.executemany("INSERT INTO expressions VALUES (?, 1, ?, ?)", [(n, *word) for word, n in fresh])
            connection.executemany("INSERT INTO meanings (id, source_id, gloss, part) VALUES (?, ?, ?, ?)", meanings)
            connection.executemany("INSERT INTO denotations VALUES (?, ?, ?)", sorted(denotations))
        connection.execute("COMMIT")


def test_ingesting_lists_with_senses(record, given, tmp_path):
    files = sorted(given("--senses").glob("*.tsv"))
    for home in ("theirs", "ours"):
        timing.udict(tmp_path / home, "info")  # which makes the tables
    theirs = timing.seconds(lambda: load_by_hand(files, tmp_path / "theirs/udict.db"))
    record(
        f"`ingest pairs`, {len(files)} lists with senses",
        lambda: timing.udict(tmp_path / "ours", "ingest", "pairs", *files, "--name", "freedict"),
        peer="`csv` and `executemany`",
        peer_seconds=theirs,
        target=1,
    )


def test_ingesting_a_gigabyte_of_wiktionary(record, tmp_path):
    file = tmp_path / "wiktionary.jsonl"
    inputs.write_made_up_wiktionary(file, 10**9)
    with file.open("rb") as lines:
        theirs = timing.seconds(lambda: sum(1 for _ in map(json.loads, lines)))
    row = record(
        "`ingest wiktextract`, 1 GB",
        lambda: timing.udict(tmp_path / "home", "ingest", "wiktextract", file),
        peer="`json.loads` of each line",
        peer_seconds=theirs,
        note="made-up entries",
    )
    file.unlink()
    assert row.megabytes < 1000
