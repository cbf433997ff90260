"""`udict runs`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import udict
from udict.base.text import cell
from udict.cli import output, root, score_tables

if TYPE_CHECKING:
    from udict_db.runs import Metric, Run

_CHECKSUM = re.compile(r"\b([0-9a-f]{12})[0-9a-f]{52}\b")


@root.main.group()
def runs() -> None:
    """List, show, compare and delete runs."""


@runs.command("list")
@root.as_json
@root.with_home
def list_runs(home: udict.Home, as_json: bool) -> None:
    """List the runs, oldest first."""
    found = udict.list_runs(home)
    if as_json:
        output.print_json([_summary(run) for run in found])
        return
    rows = (
        [run.name, _summary(run)["method"], ", ".join(run.languages), f"{run.created:%Y-%m-%d %H:%M}", _state(run)]
        for run in found
    )
    output.table(["Run", "Method", "Languages", "Created (UTC)", "State"], rows)


@runs.command()
@click.argument("run", required=False)
@root.as_json
@root.with_home
def show(home: udict.Home, run: str | None, as_json: bool) -> None:
    """Show all that repeats a run, and what was measured while it trained."""
    details = udict.show_run(home, run)
    summary: dict[str, Any] = _summary(details.run) | {"checkpoints": details.checkpoints}
    if as_json:
        metrics = [dict(zip(("epoch", "name", "subject", "value"), row, strict=True)) for row in details.metrics]
        output.print_json(summary | {"metrics": metrics})
        return
    summary.pop("validation", None)
    _show_facts(summary)
    if held_out := udict.record_of(details.run).validation:
        output.line()
        score_tables.show_held_out(held_out)
    _show_metrics(details.metrics, "Epoch" if "epochs" in summary["settings"] else "Step")


def _show_facts(summary: dict[str, Any]) -> None:
    from udict.base.settings import flattened

    shown = {key: _CHECKSUM.sub(r"\1", cell(value)) for key, value in flattened(summary).items()}
    output.table(["Key", "Value"], ([key, value] for key, value in shown.items() if value), wrap=True)
    output.notes("Checksums are cut short here; --json has them whole.")


def _show_metrics(metrics: Sequence[Metric], step: str) -> None:
    """One table for each measure, with a column for each language or direction that it was taken of."""
    for measure in sorted({name for _, name, _, _ in metrics}):
        cells = {
            (epoch, subject): output.share(value) if "P@" in name else f"{value:.6g}"
            for epoch, name, subject, value in metrics
            if name == measure
        }
        subjects = sorted({subject for _, subject in cells})
        epochs = sorted({epoch for epoch, _ in cells})
        rows = ([epoch, *(cells.get((epoch, subject), "") for subject in subjects)] for epoch in epochs)
        output.line()
        output.table([f">{step}", *(f">{subject or 'Value'}" for subject in subjects)], rows, f"In training: {measure}")


@runs.command()
@click.argument("names", nargs=-1, required=True, metavar="RUN...")
@root.with_home
def delete(home: udict.Home, names: tuple[str, ...]) -> None:
    """Delete runs, with the files that only they used."""
    found = [udict.show_run(home, name).run for name in dict.fromkeys(names)]  # a wrong name must delete nothing
    for run in found:
        udict.delete_run(home, run)
        output.line(f"Deleted the run {run.name}")


@runs.command()
@click.argument("first", metavar="RUN")
@click.argument("others", nargs=-1, required=True, metavar="RUN...")
@root.test_options
@root.as_json
@root.with_home
def compare(home: udict.Home, first: str, others: tuple[str, ...], as_json: bool, **test: Any) -> None:
    """Say how runs differ from the first, and whether by more than noise."""
    found = udict.compare_runs(home, [first, *others], **test)
    if as_json:
        differences = [
            {"run": run, **vars(change), "significant": change.significant}
            for run, own in zip(found.runs[1:], found.differences, strict=True)
            for change in own
        ]
        output.print_json({"runs": found.runs, "facts": found.facts, "differences": differences})
        return
    facts = ([key, *map(cell, values)] for key, values in found.facts.items())
    output.table(["What differs", *found.runs], facts)
    score_tables.show_differences(found.runs, found.differences)


def _state(run: Run) -> str:
    return "finished" if run.model else "unfinished"


def _summary(run: Run) -> dict[str, Any]:
    return {"name": run.name, "created": f"{run.created:%Y-%m-%dT%H:%M:%SZ}", "state": _state(run)} | run.provenance
