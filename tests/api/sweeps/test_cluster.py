"""A real Dask cluster on the loopback address."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info

import udict
from tests.api.sweeps.test_sweeps import GRID
from udict.base.executors import as_finished, open_executor
from udict.base.progress import Reporter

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
    udict.train(stocked, "eng,ita,spa", settings={"steps": 3})
    here = udict.evaluate(stocked, backend="numpy")
    assert len(here) == 6
    assert udict.evaluate(stocked, backend="numpy", scheduler=cluster.scheduler_address) == here
    assert udict.evaluate(stocked, backend="numpy", workers=2) == here


def blas_threads(_task):
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.mark.skipif(sys.platform != "linux", reason="the command is for Linux")
def test_the_documented_worker_has_its_hosts_cores_and_memory():
    root = Path(__file__).parents[3]
    page = (root / "docs/sweeps.md").read_text()
    settings, options = re.search(r"^\$ (.*)dask worker \S+ ([^#\n]*)", page, re.MULTILINE).groups()
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=0, **loopback) as cluster, distributed.Client(cluster) as client:
        address = cluster.scheduler_address
        command = f"{settings} exec {shlex.quote(sys.executable)} -m dask worker {address} {options}"
        command += " --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
        worker = subprocess.Popen(["bash", "-c", command], env=environment, cwd=root)
        try:
            client.wait_for_workers(1, timeout=60)
            (facts,) = client.scheduler_info()["workers"].values()
            with open_executor(scheduler=address) as executor:
                ((_, threads),) = as_finished(executor, blas_threads, [None])
        finally:
            worker.terminate()
            worker.wait()
    assert facts["memory_limit"] > 0.8 * distributed.system.MEMORY_LIMIT
    assert threads == {len(os.sched_getaffinity(0))}
