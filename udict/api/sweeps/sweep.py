"""Running a sweep file. Workers compute; only this process reads and writes the store."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from udict.api.home.home import Home
from udict.api.runs.planning import Request, make_plan
from udict.api.runs.recording import Recorder
from udict.api.runs.stored import load_run, record_of
from udict.api.selection.datasets import create_dataset
from udict.api.selection.tests import TestChoice, directed, tests_for
from udict.api.sweeps.table import Place, SweepResult, collect
from udict.api.sweeps.task import Scoring, Task, perform
from udict.base.errors import UdictError, bad_input, unknown
from udict.base.executors import as_finished, open_executor
from udict.base.files import checksum
from udict.base.languages import languages
from udict.base.locks import exclusive
from udict.formats.sweep_files import Cell, Sweep, read_sweep
from udict.methods.base import DEFAULT_METHOD, get_method
from udict.operations.discovery import get_backend, requested_backend
from udict.retrieval.rules import RULES
from udict.training.plan import Plan
from udict_db import runs


@dataclass
class _Work:
    """One run, and every way in which some cell scores it."""

    cell: Cell
    scorings: dict[str, Scoring] = field(default_factory=dict)
    curve: bool = False
    keep_checkpoints: bool = False


def sweep(
    home: Home,
    file: str | Path,
    *,
    settings: Mapping[str, Any] | None = None,
    backend: str = "auto",
    workers: int | None = 1,
    scheduler: str | None = None,
) -> SweepResult:
    """Train and score every cell of a sweep file that has not been already. `settings` override the file's.

    The work goes to a Dask `scheduler`, or to `workers` local processes; None means one a core, or one on a GPU.
    """
    spec = read_sweep(Path(file), settings)
    _check(spec)
    if scheduler:
        backend = requested_backend(backend)  # `auto` is left to each worker, which alone knows its card
    else:
        opened = get_backend(backend, reporter=home.reporter)
        backend = opened.spec
        if workers is None and opened.accelerated:  # each process would claim the same card's memory
            workers = 1
    for name, recipe in spec.datasets.items():
        create_dataset(home, name, **{key: value for key, value in recipe.items() if key != "published"})
    with (
        exclusive(home.cache / "locks" / "sweep", home.reporter, "running a sweep"),
        open_executor(workers, scheduler, len(spec.cells)) as executor,
    ):
        places = _run_in_order(home, spec, backend, executor)
    return collect(home, spec, places)


def _run_in_order(home: Home, spec: Sweep, backend: str, executor: Executor | None) -> list[Place]:
    """Cells that start from another experiment's run wait for it."""
    cells = spec.cells
    places: dict[int, Place] = {}
    while len(places) < len(cells):
        waiting = [number for number in range(len(cells)) if number not in places]
        unfinished = {cells[number].experiment for number in waiting}
        ready = [n for n in waiting if cells[n].options.get("init", "").partition("@")[0] not in unfinished]
        if not ready:
            raise bad_input(spec.path, None, "its experiments start from each other in a circle")
        first_runs = {cells[number].experiment: run for number, (run, _) in sorted(places.items(), reverse=True)}
        work, found = _share_runs(home, [cells[number] for number in ready], first_runs)
        _perform_all(home, work, first_runs, backend, executor)
        places.update(zip(ready, found, strict=True))
    return [places[number] for number in range(len(cells))]


def _check(spec: Sweep) -> None:
    """Refuse a mistake in the last cell before the first is trained."""
    try:
        for cell in spec.cells:
            codes = languages(cell.options["langs"], at_least=2)
            get_method(cell.options.get("method", DEFAULT_METHOD), cell.settings).check(codes)
            rule = cell.options.get("retrieval", "csls")
            if rule not in RULES:
                raise unknown("retrieval rule", rule, RULES)
        valid = [*list(inspect.signature(create_dataset).parameters)[2:], "published"]
        for name, recipe in spec.datasets.items():
            if strange := recipe.keys() - set(valid):
                raise unknown(f"key of the data set {name} called", min(strange), valid)
            if "langs" not in recipe:
                raise UdictError(f"the data set {name} needs its langs")
    except UdictError as error:
        raise bad_input(spec.path, None, str(error).rstrip(".")) from None


def _plan(home: Home, cell: Cell, experiment_runs: Mapping[str, str]) -> Plan:
    options = cell.options
    start, at, epoch = options.get("init", "").partition("@")
    request = Request(
        options["langs"],
        dicts=options.get("dict", ()),
        settings=cell.settings,
        init=experiment_runs.get(start, start) + at + epoch or None,
        **{key: options[key] for key in ("dataset", "vectors", "method", "seed") if key in options},
    )
    return make_plan(home, request)


def _scoring(home: Home, cell: Cell, plan: Plan) -> Scoring:
    options = cell.options
    choice = TestChoice(
        dataset=options.get("test_dataset"), split=options.get("split", "test"), test=options.get("test")
    )
    tests = tests_for(home, plan, choice)
    return Scoring(directed(tests, options.get("direction", "both")), options.get("retrieval"))


def _share_runs(
    home: Home, cells: Sequence[Cell], experiment_runs: Mapping[str, str]
) -> tuple[dict[str, _Work], list[Place]]:
    """The work by the name of its run, and each cell's place. Cells that differ only in scoring share a run."""
    work: dict[str, _Work] = {}
    places = []
    for cell in cells:
        plan = _plan(home, cell, experiment_runs)
        scoring = _scoring(home, cell, plan)
        curve = cell.options["curve"]
        keep_checkpoints = cell.options["keep_checkpoints"]
        key = checksum([repr(scoring).encode()])
        # The name stands for all that the run holds, so a sweep that is run again finds it.
        identity = checksum([repr([plan.fingerprint, [curve, keep_checkpoints], key if curve else None]).encode()])
        name = f"sweep-{plan.method_name}-{identity[:8]}"
        work.setdefault(name, _Work(cell, {}, curve, keep_checkpoints)).scorings[key] = scoring
        places.append((name, key))
    return work, places


def _perform_all(
    home: Home, work: Mapping[str, _Work], experiment_runs: Mapping[str, str], backend: str, executor: Executor | None
) -> None:
    recorders: dict[int, Recorder] = {}

    def tasks() -> Iterator[Task]:
        for name, job in work.items():
            plan = _plan(home, job.cell, experiment_runs)  # again, so that only the plans under way are in memory
            label = f"{job.cell.experiment} {job.cell.label}".strip()
            plan.origins = replace(plan.origins, keep_checkpoints=job.keep_checkpoints, sweep=label)
            recorder = Recorder(home, plan, name, keep_checkpoints=job.keep_checkpoints)
            lacking = _unscored(home, recorder.run, job.scorings)
            if not lacking:
                advance(1)
                continue
            subject = load_run(home, name, cache=False).portable(backend=backend) if recorder.run else plan
            task = Task(subject, backend, lacking, job.curve, job.keep_checkpoints)
            recorders[id(task)] = recorder
            yield task

    with home.reporter.task("Sweeping", len(work)) as advance:
        for task, outcome in as_finished(executor, perform, tasks()):
            run = recorders.pop(id(task)).store(*outcome.snapshots, scores=outcome.scores)
            home.reporter.say(f"Finished {run.name}: {record_of(run).origins.sweep}")
            advance(1)


def _unscored(home: Home, run: runs.Run | None, scorings: dict[str, Scoring]) -> dict[str, Scoring]:
    if run is None:
        return scorings
    with home.read() as connection:
        return {key: scoring for key, scoring in scorings.items() if not runs.score_of(connection, run, key)}
