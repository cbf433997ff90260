"""Whatever happens to a command, the store is as before or complete, and the same command then succeeds."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import cache
from hashlib import sha256
from pathlib import Path
from zlib import crc32

import numpy as np
import pytest
from sqlalchemy import delete, insert, select

import udict
from tests import made_up
from tests.conftest import new_postgres_database
from udict.base.errors import UdictError
from udict.base.files import SCRATCH_PREFIX
from udict.base.progress import Reporter
from udict.formats.addresses import DINU_FILES
from udict_db import schema

COMMANDS = {
    "ingest vectors": "ingest vectors {files}/other.vec --lang eng --name eng --replace",
    "ingest pairs": "ingest pairs {files}/more.tsv --langs eng,ita --name words",
    "ingest panlex": "ingest panlex {files}/snapshot.zip",
    "ingest dinu": "ingest dinu {files}/dinu.zip",
    "train": "train --langs eng,ita --method thesis --set epochs=2 --set validate_every=1 --name new",
    "sweep": "sweep {files}/sweep.toml --workers 1",
    "dataset create": "dataset create split --langs eng,ita",
    "remove": "remove vectors --lang spa",
    "runs delete": "runs delete old",
    "export vectors": "export vectors old --lang eng -o {out}/v.npy",
    "export dictionary": "export dictionary old -o {out}/d.tsv",
    "export model": "export model old -o {out}/model",
}
MOST_POINTS = 24
SCRATCH_NAME = re.compile(rf"(?<={re.escape(SCRATCH_PREFIX)})[0-9a-f]+")


class Scene:
    """A home that can be put back as it was."""

    def __init__(self, home, world, folder):
        self.home, self.out, self.copy = home, folder / "out", folder / "copy"
        world.ingest(home)
        world.snapshot()
        world.write(
            "other.vec", made_up.vector_text(world.vectors["eng"].words[:300], world.vectors["eng"].matrix[:300])
        )
        more = world.write("more.tsv", world.pair_file("eng", "ita", range(300, 400)).read_bytes())
        world.write("sweep.toml", 'langs = "eng,ita"\nmethod = "xing"')
        made_up.zipped(
            world.folder / "dinu.zip", dict.fromkeys(DINU_FILES.values(), more.read_bytes()) | {"en.emb.txt": b"a 1 2"}
        )
        self.out.mkdir()
        udict.export_model(home, udict.train(home, "eng,ita", method="cca"), output=self.out / "model")
        udict.train(home, "eng,ita", method="spectral", name="old")
        for name in ("v.npy", "d.tsv"):
            (self.out / name).write_text("a good file")
        self.files = world.folder
        self.states = {}
        self.before = self.observe()
        self.folders = {
            home.path / "data": self.copy / "data",
            home.cache: self.copy / "cache",
            self.out: self.copy / "out",
        }
        for live, saved in self.folders.items():
            shutil.copytree(live, saved)
        self.rows = self.read_rows()
        self.untouched = self.fingerprint()

    def read_rows(self):
        """In the order of their keys, since Postgres puts a restored row wherever there is room."""
        with self.home.read() as connection:
            return {
                table: connection.execute(select(table).order_by(*table.primary_key)).all()
                for table in schema.metadata.sorted_tables
            }

    def fingerprint(self):
        """Every row and every file, without what differs on each try: times, and the names of scratch files."""
        rows = [
            row[:-1] if table is schema.stored_files else row[:]
            for table, stored in self.read_rows().items()
            for row in stored
        ]
        files = sorted(
            (SCRATCH_NAME.sub("", str(path)), crc32(path.read_bytes()) if path.is_file() else -1)
            for folder in self.folders
            for path in folder.rglob("*")
            if path.parent.name != "verdicts"  # which `observe` itself writes
        )
        return sha256(repr((rows, files)).encode()).digest()

    def restore(self):
        for live, saved in self.folders.items():
            shutil.rmtree(live)
            shutil.copytree(saved, live)
        changed = [table for table, rows in self.read_rows().items() if rows != self.rows[table]]
        # Deleting a row takes those that refer to it too.
        tables = [
            table
            for table in self.rows
            if table in changed or any(key.column.table in changed for key in table.foreign_keys)
        ]
        with self.home.write() as connection:
            for table in reversed(tables):
                connection.execute(delete(table))
            for table in tables:
                if self.rows[table]:
                    connection.execute(insert(table), [row._asdict() for row in self.rows[table]])

    def state(self, fingerprint=None):
        """All that a user can see. It follows from the rows and bytes, so it is worked out once for the same ones."""
        fingerprint = fingerprint or self.fingerprint()
        if fingerprint not in self.states:
            self.states[fingerprint] = self.observe()
        return self.states[fingerprint]

    def observe(self):
        assert udict.check(self.home) == []
        info, exported = udict.info(self.home), udict.load(self.out / "model")
        runs = {
            run.name: udict.load_run(self.home, run).maps["eng"].tobytes()
            for run in udict.list_runs(self.home)
            if run.model
        }
        files = [(self.out / name).read_bytes() for name in ("v.npy", "d.tsv")]
        names = [dictionary.name for dictionary in info.dictionaries], list(udict.list_datasets(self.home))
        return (
            info.vectors,
            info.pairs,
            names,
            runs,
            files,
            exported.provenance["method"],
            exported.vectors["ita"].checksum,
        )


def cases():
    for name in COMMANDS:
        yield from (
            pytest.param(database, name, "kill", id=f"{database}-{name}-kill") for database in ("sqlite", "postgres")
        )
    for name in ("ingest vectors", "ingest panlex", "train", "export model"):
        for database, fault in (("sqlite", "interrupt"), ("sqlite", "full"), ("postgres", "disconnect")):
            yield pytest.param(database, name, fault, id=f"{database}-{name}-{fault}")


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    """Gives the scene in a kind of database, and the options that point a command at it."""

    @cache
    def scene_in(database):
        folder = tmp_path_factory.mktemp("scene")
        url = stack.enter_context(new_postgres_database()) if database == "postgres" else None
        home = stack.enter_context(udict.Home(folder / "home", url, offline=True))
        options = ["--offline", "--home", str(home.path), *(["--db", url] if url else [])]
        return Scene(home, made_up.World(folder / "files"), folder), options

    with ExitStack() as stack:
        yield scene_in


@pytest.fixture(scope="module")
def attempt():
    """Runs a command with a fault at a point; see tests/crashing.py."""
    runner = [sys.executable, Path(__file__).parent.with_name("crashing.py")]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("UDICT_")}
    environment |= {"OMP_NUM_THREADS": "1", "UDICT_BACKEND": "numpy"}
    with subprocess.Popen(runner, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as child:

        def run(fault, point, command):
            print(json.dumps([fault, point, command]), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        yield run


def points_to_try(points, fault):
    """Evenly spread. Of two kills with only queries between them, the second would leave what the first left."""
    spread = np.unique(np.linspace(1, len(points), MOST_POINTS if fault == "kill" else 10).round().astype(int)).tolist()
    if fault != "kill":
        return spread
    return sorted({points[: point - 1].count("w"): point for point in spread}.values())


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize(("database", "name", "fault"), list(cases()))
def test_a_fault_at_any_point_loses_nothing(scenes, attempt, cli, database, name, fault):
    scene, options = scenes(database)
    command = options + [part.format(files=scene.files, out=scene.out) for part in COMMANDS[name].split()]
    scene.restore()
    assert scene.fingerprint() == scene.untouched
    status, points = attempt(fault, 0, command)
    after = scene.state()
    assert status == 0 and after != scene.before

    statuses = set()
    examined = set()
    is_untouched = False
    for point in points_to_try(points, fault):
        if not is_untouched:
            scene.restore()
        statuses.add(attempt(fault, point, command)[0])
        left = scene.fingerprint()
        is_untouched = left == scene.untouched
        if left in examined:  # the same rows and bytes, from which the same follows
            continue
        examined.add(left)
        found = scene.state(left)
        assert found in (scene.before, after), point
        if found == scene.before or name not in ("remove", "runs delete"):
            cli(*command)
            assert scene.state() == after, point
        is_untouched = False
    assert statuses - {0} == {-9 if fault == "kill" else 1}


def test_a_full_database_is_left_as_it_was(stocked, world):
    with stocked.read() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")  # which stops it at its present size
    with pytest.raises(UdictError, match="full"):
        udict.ingest_panlex(stocked, world.snapshot(), langs="eng,ita,spa")
    assert udict.check(stocked) == [] and len(udict.info(stocked).dictionaries) == 1


def test_a_second_writer_waits_with_a_message_and_readers_do_not(any_database, stocked, world):
    waiting = threading.Event()
    other = udict.Home(reporter=type("Listener", (Reporter,), {"say": lambda self, message: waiting.set()})())
    file = world.pair_file("eng", "ita", range(300, 400))
    writer = threading.Thread(target=lambda: udict.ingest_pairs(other, file, langs="eng,ita", name="second"))
    with stocked.write() as connection, udict.Home() as reader:
        connection.execute(delete(schema.denotations))
        writer.start()
        assert waiting.wait(30) and len(udict.pairs(reader, "eng,ita")) == 300
    writer.join()
    other.close()
    assert len(udict.pairs(stocked, "eng,ita")) == 100


def test_first_commands_at_once_all_finish(any_database, world):
    commands = [
        [sys.executable, "-m", "udict", "ingest", "vectors", world.vector_file(lang), "--lang", lang]
        for lang in made_up.LANGUAGES
    ]
    assert [child.wait() for child in [subprocess.Popen(command) for command in commands]] == [0, 0, 0]
    with udict.Home() as home:
        assert len(udict.info(home).vectors) == 3 and udict.check(home) == []


def test_a_run_keeps_its_vectors(any_database, stocked, world, cli):
    udict.train(stocked, "eng,ita", name="r")
    before = udict.load_run(stocked, cache=False).translate(world.vectors["eng"].words, "eng", "ita")
    udict.ingest_vectors(stocked, world.vector_file("spa"), lang="eng", name="eng", replace=True)
    cli("remove", "vectors", "--lang", "ita")
    cli("remove", "dictionary", "words")
    assert udict.load_run(stocked, cache=False).translate(world.vectors["eng"].words, "eng", "ita") == before
    cli("runs", "delete", "r")
    assert len(list(stocked.folder("vectors").iterdir())) == 1


@pytest.mark.parametrize("damage", ["missing", "altered", "altered quietly"])
def test_a_damaged_matrix_is_detected_and_mended(stocked, world, cli, damage):
    udict.train(stocked, "eng,ita", method="xing")
    matrix = stocked.folder("vectors", udict.info(stocked).vectors[0].checksum) / "matrix.npy"
    content, status = matrix.read_bytes(), matrix.stat()
    matrix.unlink() if damage == "missing" else matrix.write_bytes(content[:-4] + bytes(4))
    if damage == "altered quietly":
        os.utime(matrix, (status.st_atime, status.st_mtime))
    else:
        assert damage in cli("eval", fails=True).stderr
    assert "the set eng of eng, the run xing-1" in json.loads(cli("check", "--json", fails=True).stdout)["faults"][0]
    cli("ingest", "vectors", world.vector_file("eng"), "--lang", "eng")
    assert "healthy" in cli("check").stdout


def test_check_finds_rows_that_refer_to_nothing(any_database, stocked):
    with stocked.write() as connection:
        connection.execute(delete(schema.meanings).where(schema.meanings.c.id == 1))
    assert "2 denotations refer to missing meanings" in udict.check(stocked)[0]


def test_a_failed_export_leaves_the_run_and_the_old_file(stocked, tmp_path, monkeypatch):
    udict.train(stocked, "eng,ita", method="xing")
    (tmp_path / "v.vec").write_text("good")
    monkeypatch.setattr(udict.Model, "transform", None)
    with pytest.raises(TypeError):
        udict.export_vectors(stocked, lang="eng", output=tmp_path / "v.vec")
    assert (tmp_path / "v.vec").read_text() == "good" and not list(tmp_path.glob(".*")) and udict.evaluate(stocked)
