"""Databases as people have them: old, shared, oddly encoded, read-only, or on a network file system."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from sqlalchemy import Engine, create_engine, delete, event, make_url, update

import udict
from tests import made_up
from tests.store.test_store import contents
from udict.base.errors import UdictError
from udict.base.files import file_checksum, scratch_folder
from udict.base.progress import Reporter
from udict_db import schema

FIRST_WORD = made_up.spelling("eng", 0)
ITS_TRANSLATION = made_up.spelling("ita", 0)


@pytest.fixture
def old_home(tmp_path):
    with tarfile.open(Path(__file__).parent.with_name("homes") / "0.1.0.tar.gz") as files:
        files.extractall(tmp_path, filter="data")
    return tmp_path / "home"


def stored_files(home):
    return [path for path in (home / "data").rglob("*") if path.is_file()]


@contextmanager
def encoded_database(postgres, encoding):
    url = make_url(postgres)
    name = f"{url.database}_encoded"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
        try:
            with udict.Home(db=url.set(database=name).render_as_string(hide_password=False)) as home:
                yield home
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_words_come_back_from_postgres_in_any_encoding(postgres, world, encoding):
    with encoded_database(postgres, encoding) as home:
        udict.ingest_pairs(home, world.write("p.tsv", "coffee\tcaffè\n"), langs="eng,ita", name="città")
        assert udict.pairs(home, "eng,ita", dicts="città")["second"].to_pylist() == ["caffè"]


def test_a_word_that_postgres_cannot_hold_is_refused_with_the_cause(postgres, world):
    with encoded_database(postgres, "LATIN1") as home:
        with pytest.raises(UdictError, match=r"LATIN1 cannot hold the character '犬'.*UTF8"):
            udict.ingest_pairs(home, world.write("p.tsv", "dog\t犬\n"), langs="eng,jpn", name="d")
        assert udict.info(home).dictionaries == []


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:SECRET@/db?host={folder}&port=abc",
        "postgresql://me:SECRET@/db?host={folder}&port=1&port=2",
        "postgresql://me:SECRET@/db?host={folder}&connect_timeout=soon",
        "postgresql://me:SECRET@/db?host={folder}&plugin=none",
        "postgresql://me:SECRET@/db?host={folder}&context=x",
        "sqlite:///{folder}/x.db?timeout=abc",
        "sqlite:///{folder}/x.db?timeout=1&timeout=2",
        "sqlite:///{folder}/x.db?uri=perhaps",
        "sqlite:///{folder}/x.db?colour=red",
        "sqlite://me:SECRET@folder/{folder}/x.db",
    ],
)
def test_a_bad_option_in_a_database_url_is_a_plain_error(cli, tmp_path, url):
    message = cli("--db", url.format(folder=tmp_path), "info", fails=True).stderr
    assert "database" in message or "psycopg" in message
    assert "SECRET" not in message


def test_a_second_home_is_told_where_the_files_are_and_does_no_harm(any_database, stocked, tmp_path, cli):
    udict.train(stocked, "eng,ita", method="xing")
    url = os.environ.get("UDICT_DB", f"sqlite:///{stocked.path}/udict.db")
    second = ("--home", tmp_path / "second", "--db", url)
    before = contents(stocked)
    for result in (cli(*second, "translate", FIRST_WORD, "--from", "eng", fails=True), cli(*second, "check")):
        message = " ".join(result.output.split())
        assert "another home" in message and str(stocked.path) in message
        assert "delete" not in message
    with udict.Home(tmp_path / "second", url) as other:
        other.tidy()
    assert contents(stocked) == before
    assert udict.check(stocked) == []
    shutil.copytree(stocked.path / "data", tmp_path / "second" / "data")
    assert ITS_TRANSLATION in cli(*second, "translate", FIRST_WORD, "--from", "eng").stdout


def test_python_is_offline_when_the_environment_says_so(server, monkeypatch):
    server.files["/list.tsv"] = b"dog\tcane\n"
    monkeypatch.setenv("UDICT_OFFLINE", "1")
    with udict.Home() as home, pytest.raises(UdictError, match="offline"):
        udict.ingest_pairs(home, f"{server.url}/list.tsv", langs="eng,ita", name="d")
    assert server.requests == []
    assert not udict.Home(offline=False).offline
    monkeypatch.setenv("UDICT_OFFLINE", "0")
    assert not udict.Home().offline


@contextmanager
def listening(name, listener):
    event.listen(Engine, name, listener)
    try:
        yield
    finally:
        event.remove(Engine, name, listener)


def test_an_old_sqlite_gets_no_returning_clause(home, world, monkeypatch):
    monkeypatch.setattr(sqlite3.dbapi2, "sqlite_version_info", (3, 31, 1))
    statements = []
    with listening("before_cursor_execute", lambda _connection, _cursor, statement, *_: statements.append(statement)):
        world.ingest(home)
        udict.create_dataset(home, "split", "eng,ita")
        udict.train(home, "eng,ita", method="xing")
    assert [statement for statement in statements if "RETURNING" in statement] == []


def test_an_old_sqlite_gets_at_most_999_parameters(home, world):
    def limit(connection, _record):
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)

    words = [f"word{number}" for number in range(1200)]
    sources = [udict.Source(word) for word in words]
    meanings = [udict.Meaning([("eng", word), ("ita", word)], number) for number, word in enumerate(words)]
    with listening("connect", limit):
        world.ingest(home)
        udict.create_dataset(home, "split", "eng,ita")
        udict.train(home, "eng,ita", method="xing")
        udict.ingest_lexicon(home, udict.Lexicon.of(sources, meanings), name="many")
        assert all(found.attested for found in udict.translate(home, words, "eng"))


def test_stored_files_have_their_true_dates(stocked):
    udict.train(stocked, "eng,ita", method="xing")
    assert udict.check(stocked) == []
    assert min(file.stat().st_mtime for file in stored_files(stocked.path)) > time.time() - 3600


def test_the_first_releases_files_are_dated_anew_by_the_upgrade(old_home):
    with udict.Home(old_home) as home:
        udict.info(home)
    assert min(file.stat().st_mtime for file in stored_files(old_home)) > time.time() - 3600


def test_reading_a_copied_home_changes_nothing_in_it(stocked, tmp_path):
    udict.train(stocked, "eng,ita", method="xing")
    stocked.close()
    copy = shutil.copytree(stocked.path, tmp_path / "copy", copy_function=shutil.copy)
    with udict.Home(copy) as home:
        rows = contents(home)
        dates = [file.stat().st_mtime_ns for file in stored_files(copy)]
        assert udict.translate(home, FIRST_WORD, "eng")[0].predicted
        assert udict.check(home) == []
        assert contents(home) == rows
        assert [file.stat().st_mtime_ns for file in stored_files(copy)] == dates


def test_a_graph_is_taken_by_renaming_checked_and_removed_with_its_dictionary(stocked):
    with scratch_folder(stocked.cache) as scratch, stocked.write() as connection:
        for name in ("b.npy", "a.npy"):
            (scratch / name).write_text(name)
        inode = (scratch / "a.npy").stat().st_ino
        graph = stocked.keep("graphs", file_checksum(scratch / "a.npy", scratch / "b.npy"), scratch)
        connection.execute(update(schema.dictionaries).values(graph=graph))
    stocked.tidy()
    folder = stocked.checked_folder("graphs", graph)
    assert (folder / "a.npy").stat().st_ino == inode
    assert udict.check(stocked) == []
    (folder / "a.npy").write_text("something else")
    assert "altered" in udict.check(stocked)[0]
    (folder / "a.npy").unlink()
    with pytest.raises(UdictError, match=r"missing.*ingest PanLex again"):
        stocked.checked_folder("graphs", graph)
    udict.remove_dictionary(stocked, "words")
    assert not folder.exists()


@contextmanager
def read_only(home):
    """Yields a function that runs a command which cannot write to the home."""
    if os.name == "nt":
        pytest.skip("needs Unix's permissions")
    # Root passes over permissions, but not from inside a user namespace.
    prefix = ["unshare", "--user"] if os.geteuid() == 0 else []
    if prefix and not (shutil.which("unshare") and subprocess.run([*prefix, "true"], check=False).returncode == 0):
        pytest.skip("root can write everywhere, and there are no user namespaces here")

    def run(*arguments):
        command = [*prefix, sys.executable, "-m", "udict", "--home", home, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    try:
        yield run
    finally:
        subprocess.run(["chmod", "-R", "u+w", home], check=True)


@pytest.mark.parametrize("state", ["closed", "open in another process", "copied while open"])
def test_a_read_only_home_is_read(stocked, tmp_path, state):
    udict.train(stocked, "eng,ita", method="xing")
    path = stocked.path
    if state == "closed":
        stocked.close()
    if state == "copied while open":
        path = shutil.copytree(path, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
    with read_only(path) as run:
        result = run("translate", FIRST_WORD, "--from", "eng")
    assert ITS_TRANSLATION in result.stdout, result.stderr


def test_a_read_only_home_of_the_first_release_is_read_as_it_is(old_home):
    before = file_checksum(old_home / "udict.db")
    with read_only(old_home) as run:
        result = run("translate", FIRST_WORD, "--from", "eng")
        assert "eng-ita-0-199.tsv" in result.stdout, result.stderr
        assert "healthy" in run("check").stdout
        assert "read-only" in run("remove", "dictionary", "words").stderr
    assert file_checksum(old_home / "udict.db") == before


@pytest.fixture
def on_a_network(tmp_path, monkeypatch):
    """The table of mounts says that the home is on NFS."""
    if sys.platform == "win32":
        pytest.skip("Windows has no table of mounts")
    point = str(tmp_path.resolve()).replace(" ", r"\040")
    table = tmp_path / "mounts"
    table.write_text(f"/dev/sda1 / ext4 rw 0 0\nfiles:/homes {point} nfs4 rw 0 0\n")
    with suppress(ImportError):  # so that a version which never looks at the disk fails by its journal
        monkeypatch.setattr("udict_db.disks.MOUNT_TABLE", table)


def journal_mode(home):
    with closing(sqlite3.connect(home / "udict.db")) as connection:
        return connection.execute("PRAGMA journal_mode").fetchone()[0]


def test_the_main_job_works_on_a_network_without_a_write_ahead_log(on_a_network, stocked, world, tmp_path):
    udict.ingest_panlex(stocked, world.snapshot(), langs="eng,ita")
    udict.create_dataset(stocked, "split", "eng,ita")
    udict.train(stocked, "eng,ita,spa")
    assert udict.evaluate(stocked)
    assert udict.export_dictionary(stocked, output=tmp_path / "d.tsv", langs="eng,ita")
    assert udict.check(stocked) == []
    assert journal_mode(stocked.path) == "delete"


def test_an_old_home_on_a_network_gives_up_its_write_ahead_log(on_a_network, old_home):
    with udict.Home(old_home) as home:
        assert udict.check(home) == []
    assert journal_mode(old_home) == "delete"


def test_on_a_network_a_reader_waits_for_the_writer_with_a_message(on_a_network, stocked):
    waiting = threading.Event()
    found = []

    class Listener(Reporter):
        def say(self, message):
            waiting.set()

    def count():
        with udict.Home(reporter=Listener()) as other:
            found.append(len(udict.pairs(other, "eng,ita")))

    reader = threading.Thread(target=count)
    with stocked.write() as connection:
        connection.execute(delete(schema.denotations))
        reader.start()
        assert waiting.wait(10)
    reader.join()
    assert found == [0]
