"""Whatever happens to a command, the store is as before or complete, and the same command then succeeds."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import delete, insert, select

import udict
from tests import made_up
from udict.base.errors import UdictError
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
        self.folders = {home.path / "data": self.copy / "data", self.out: self.copy / "out"}
        for live, saved in self.folders.items():
            shutil.copytree(live, saved)
        with home.read() as connection:
            self.rows = {
                table: connection.execute(select(table)).mappings().all() for table in schema.metadata.sorted_tables
            }

    def restore(self):
        for live, saved in self.folders.items():
            shutil.rmtree(live)
            shutil.copytree(saved, live)
        with self.home.write() as connection:
            for table in reversed(self.rows):
                connection.execute(delete(table))
            for table, rows in self.rows.items():
                if rows:
                    connection.execute(insert(table), list(map(dict, rows)))

    def state(self):
        """All that a user can see."""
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


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize(("any_database", "name", "fault"), list(cases()), indirect=["any_database"])
def test_a_fault_at_any_point_loses_nothing(any_database, home, world, tmp_path, cli, name, fault):
    scene = Scene(home, world, tmp_path)
    command, before = [part.format(files=world.folder, out=scene.out) for part in COMMANDS[name].split()], scene.state()
    runner = [sys.executable, Path(__file__).parent.with_name("crashing.py"), fault, *command]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen(runner, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as child:

        def attempt(point):
            print(point, file=child.stdin, flush=True)
            return tuple(map(int, child.stdout.readline().split()))

        (status, points), after = attempt(0), scene.state()
        assert status == 0 and after != before
        statuses = set()
        for point in np.unique(np.linspace(1, points, MOST_POINTS if fault == "kill" else 10).round().astype(int)):
            scene.restore()
            statuses.add(attempt(point)[0])
            found = scene.state()
            assert found in (before, after), point
            if found == before or name not in ("remove", "runs delete"):
                cli(*command)
                assert scene.state() == after, point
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
