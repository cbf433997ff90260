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
from udict.api.runs.stored import load_run, record_of, show_run
from udict.api.selection.datasets import create_dataset, dataset_stats
from udict.api.selection.tests import TestChoice, directed, tests_for
from udict.api.sweeps.task import Scoring, Task, perform
from udict.base.errors import UdictError, bad_input, unknown
from udict.base.executors import as_finished, open_executor
from udict.base.files import checksum
from udict.base.languages import languages
from udict.base.locks import exclusive
from udict.base.settings import flattened
from udict.formats.sweep_files import Cell, Sweep, read_sweep
from udict.methods.base import DEFAULT_METHOD, get_method
from udict.operations.discovery import get_backend, requested_backend
from udict.retrieval.rules import RULES
from udict.training.plan import Plan
from udict_db import runs


@dataclass(frozen=True)
class SweepResult:
    title: str
    scores: list[dict[str, Any]]  # eval's JSON, with the experiment, what varies, the run, and `published` P@1/5/10
    facts: list[dict[str, Any]]  # other published figures: subject, figure, obtained, published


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
    places: dict[int, tuple[str, str]] = {}  # by cell: its run's name, and the key of its scores
    with (
        exclusive(home.cache / "locks" / "sweep", home.reporter, "running a sweep"),
        open_executor(workers, scheduler, len(spec.cells)) as executor,
    ):
        # Cells that start from another experiment's run wait for it.
        while waiting := [number for number in range(len(spec.cells)) if number not in places]:
            unfinished = {spec.cells[number].experiment for number in waiting}
            ready = [n for n in waiting if spec.cells[n].options.get("init", "").partition("@")[0] not in unfinished]
            if not ready:
                raise bad_input(spec.path, None, "its experiments start from each other in a circle")
            named = {spec.cells[number].experiment: run for number, (run, _) in sorted(places.items(), reverse=True)}
            places |= zip(
                ready, _run_cells(home, [spec.cells[n] for n in ready], named, backend, executor), strict=True
            )
    return _collect(home, spec, [places[number] for number in range(len(spec.cells))])


def _check(spec: Sweep) -> None:
    """Refuse a mistake in the last cell before the first is trained."""
    try:
        for cell in spec.cells:
            codes = languages(cell.options["langs"], at_least=2)
            get_method(cell.options.get("method", DEFAULT_METHOD), cell.settings).check(codes)
            if (rule := cell.options.get("retrieval", "csls")) not in RULES:
                raise unknown("retrieval rule", rule, RULES)
        valid = [*list(inspect.signature(create_dataset).parameters)[2:], "published"]
        for name, recipe in spec.datasets.items():
            for key in recipe.keys() - set(valid):
                raise unknown(f"key of the data set {name} called", key, valid)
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


def _run_cells(
    home: Home, cells: Sequence[Cell], experiment_runs: Mapping[str, str], backend: str, executor: Executor | None
) -> list[tuple[str, str]]:
    work: dict[str, _Work] = {}  # by the name of the run
    places = []
    for cell in cells:
        plan = _plan(home, cell, experiment_runs)
        scoring, extras = _scoring(home, cell, plan), [cell.options["curve"], cell.options["keep_checkpoints"]]
        key = checksum([repr(scoring).encode()])
        # The name stands for all that the run holds, so a sweep that is run again finds it.
        identity = checksum([repr([plan.fingerprint, extras, key if extras[0] else None]).encode()])
        name = f"sweep-{plan.method_name}-{identity[:8]}"
        work.setdefault(name, _Work(cell, {}, *extras)).scorings[key] = scoring
        places.append((name, key))

    recorders: dict[int, Recorder] = {}

    def tasks() -> Iterator[Task]:
        for name, job in work.items():
            plan = _plan(home, job.cell, experiment_runs)  # again, so that only the plans under way are in memory
            label = f"{job.cell.experiment} {job.cell.label}".strip()
            plan.origins = replace(plan.origins, keep_checkpoints=job.keep_checkpoints, sweep=label)
            recorder = Recorder(home, plan, name, keep_checkpoints=job.keep_checkpoints)
            with home.read() as connection:
                lacking = {
                    k: s
                    for k, s in job.scorings.items()
                    if not (recorder.run and runs.score_of(connection, recorder.run, k))
                }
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
    return places


def _collect(home: Home, spec: Sweep, places: Sequence[tuple[str, str]]) -> SweepResult:
    scores, facts = [], []

    def compare(subject: str, published: Mapping[str, Any], obtained: Mapping[str, Any]) -> None:
        for figure, value in flattened(published).items():
            facts.append({"subject": subject, "figure": figure, "obtained": obtained.get(figure), "published": value})

    for name, recipe in spec.datasets.items():
        if published := recipe.get("published"):
            counts = dataset_stats(home, name, vectors=recipe.get("vectors", ()))
            compare(f"data set {name}", published, flattened({f"{c['source']}-{c['target']}": c for c in counts}))
    for cell, (name, key) in zip(spec.cells, places, strict=True):
        details = show_run(home, name)
        with home.read() as connection:
            results = runs.score_of(connection, details.run, key)
        head = {"experiment": cell.experiment, "label": cell.label, "varied": cell.varied, "run": name}
        head["seconds"] = details.record.seconds
        scores += [
            head | result | {"published": cell.published.get(f"{result['source']}-{result['target']}")}
            for result in results
        ]
        measured = {
            f"{f'{metric} {subject}'.strip()}.{epoch}": value for epoch, metric, subject, value in details.metrics
        }
        compare(f"{cell.experiment} {cell.label}".strip(), cell.published.get("metrics", {}), measured)
    return SweepResult(spec.title, scores, facts)
