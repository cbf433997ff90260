import json
import re
import sys
from pathlib import Path

import pytest

import udict
from tests import made_up
from udict.api.sweeps import sweep as sweeping
from udict.base.executors import open_executor
from udict.formats.addresses import DINU_FILES

SHIPPED = sorted((Path(__file__).parents[3] / "benchmarks/sweeps").glob("thesis-*.toml"))
GRID = """
langs = ["eng", "ita"]
direction = "forward"

[datasets.few]
langs = "eng,ita"
size = 6
published.eng-ita.splits.train.pairs = 7

[[experiment]]
name = "grid"
method = ["spectral", "xing"]
seed = [0, 1]
retrieval = ["nn", "csls"]
published = [{ where = { method = "xing" }, eng-ita = [0.1, 0.2, 0.3] }]

[[experiment]]
name = "few"
method = "spectral"
dataset = "few"
settings.ridge = [0.5, 2]
"""


def test_a_grid_ends_in_one_table(any_database, stocked, world, cli):
    result = json.loads(cli("sweep", world.write("s.toml", GRID), "--json", "--workers", 1).stdout)
    rows = result["scores"]
    assert len(rows) == 10 and len(udict.list_runs(stocked)) == 6
    assert rows[5]["varied"] == {"method": "xing", "seed": 0, "retrieval": "csls"} and rows[5]["published"] == [
        0.1,
        0.2,
        0.3,
    ]
    assert rows[5]["p1"] == udict.evaluate(stocked, rows[5]["run"])[0].precision[1] > rows[9]["p1"]
    assert [(fact["obtained"], fact["published"]) for fact in result["facts"]] == [(6, 7)]
    assert "published 10.0% 20.0% 30.0%" in " ".join(cli("sweep", world.folder / "s.toml").stdout.split())


def test_a_sweep_resumes(stocked, world, monkeypatch):
    perform, done = sweeping.perform, []

    def counted(task):
        done.append(task)
        if len(done) == 3:
            raise KeyboardInterrupt
        return perform(task)

    monkeypatch.setattr(sweeping, "perform", counted)
    with pytest.raises(KeyboardInterrupt):
        udict.sweep(stocked, world.write("s.toml", GRID), backend="numpy")
    first = udict.sweep(stocked, world.folder / "s.toml", backend="numpy")
    assert udict.sweep(stocked, world.folder / "s.toml", backend="numpy") == first and len(done) == 7
    udict.sweep(stocked, world.write("s.toml", GRID.replace('"nn"', '"invrank"')), backend="numpy")
    assert [type(task.subject) for task in done[7:]] == [udict.Model] * 4


def test_local_processes_give_the_same_scores(stocked, world):
    rows = udict.sweep(stocked, world.write("s.toml", GRID), backend="numpy", workers=2).scores
    for row in rows:
        assert row["mrr"] == udict.evaluate(stocked, row["run"], retrieval=row["retrieval"])[0].mrr


def test_a_machine_with_many_cores_gets_a_pool_that_windows_allows(monkeypatch):
    with open_executor(2, tasks=2):  # imports what a pool needs, while the platform is still the true one
        pass
    monkeypatch.setenv("OMP_NUM_THREADS", "128")
    monkeypatch.setattr(sys, "platform", "win32")
    with open_executor(None, tasks=200) as executor:
        assert executor._max_workers == 61


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ridge", "rigde", "no setting 'rigde'"),
        ('"xing"]', '"zing"]', "no method 'zing'"),
        ("seed =", "sed =", "no key 'sed'"),
        ("size =", "sise =", "'sise'"),
        ("[0, 1]", '["a"]', "whole number"),
        ("[datasets.few]", "[datasets.few", "line 5"),
    ],
)
def test_a_mistake_is_refused_before_any_work(stocked, world, cli, old, new, message):
    said = cli("sweep", world.write("s.toml", GRID.replace(old, new)), fails=True).stderr
    assert message in said and "s.toml" in said
    assert udict.list_runs(stocked) == [] and udict.list_datasets(stocked) == {}


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.stem)
def test_the_thesiss_sweeps_run_when_scaled_down(home, world, file):
    dinu = {
        DINU_FILES["train"]: world.pair_file("eng", "ita", range(100, 300)).read_bytes(),
        DINU_FILES["test"]: world.pair_file("eng", "ita", range(300, 400)).read_bytes(),
    } | {f"{lang[:2]}.emb.txt": world.vector_file(lang).read_bytes() for lang in ("eng", "ita")}
    udict.ingest_dinu(home, made_up.zipped(world.folder / "dinu.zip", dinu))
    udict.ingest_vectors(home, world.vector_file("spa"), lang="spa")
    udict.ingest_panlex(home, world.snapshot())
    text = re.sub(r"(epochs = |every = |@)([0-9]+)000", r"\1\2", file.read_text()).replace("epochs = 200", "epochs = 4")
    text = text.replace("[1000, 5000, 20000, 50000, 100000, 200000]", "[50, 100, 200]").replace(
        "_size = 1500", "_size = 20"
    )
    result = udict.sweep(
        home,
        world.write("s.toml", text.replace("_size = 344", "_size = 20").replace("score = 7", "score = 5")),
        backend="numpy",
    )
    assert all(
        row["published"]
        for row in result.scores
        if row["experiment"].startswith("Table") and "4.5" not in row["experiment"]
    )
    assert all(
        fact["obtained"] is not None
        for fact in result.facts
        if ".splits." in fact["figure"] or ".overlap." in fact["figure"]
    )
