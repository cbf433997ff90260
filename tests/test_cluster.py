"""A real Dask cluster on the loopback address."""

import os
import signal

import pytest

import udict
from tests.test_sweeps import GRID
from udict.reporting import Reporter

distributed = pytest.importorskip("distributed", reason="needs the `dask` extra")


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as running:
        yield running


class AfterRuns(Reporter):
    def __init__(self, actions):
        self.actions, self.finished = actions, 0

    def say(self, message):
        if message.startswith("Finished"):
            self.finished += 1
            self.actions.get(self.finished, lambda: None)()


def test_a_sweep_survives_a_killed_worker_and_resumes(cluster, stocked, world):
    file = world.write(
        "s.toml", GRID + '[[experiment]]\nmethod = "thesis"\nseed = [0, 1, 2, 3]\nsettings.epochs = 400\n'
    )

    def interrupt():
        raise KeyboardInterrupt

    stocked.reporter = AfterRuns({2: lambda: os.kill(cluster.workers[0].pid, signal.SIGKILL), 8: interrupt})
    with pytest.raises(KeyboardInterrupt):
        udict.sweep(stocked, file, backend="numpy", scheduler=cluster.scheduler_address)
    assert len(udict.list_runs(stocked)) == 8
    stocked.reporter = AfterRuns({})
    rows = udict.sweep(stocked, file, backend="numpy", scheduler=cluster.scheduler_address).scores
    assert (stocked.reporter.finished, len(rows)) == (2, 14)
    assert all(row["mrr"] == udict.evaluate(stocked, row["run"], retrieval=row["retrieval"])[0].mrr for row in rows)


def test_all_pairs_evaluation_is_the_same_anywhere(cluster, stocked):
    udict.train(stocked, "eng,ita,spa")
    here = udict.evaluate(stocked, backend="numpy")
    assert len(here) == 6
    assert udict.evaluate(stocked, backend="numpy", scheduler=cluster.scheduler_address) == here
    assert udict.evaluate(stocked, backend="numpy", workers=2) == here
