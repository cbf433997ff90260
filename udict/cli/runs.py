"""`udict runs`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import udict
from udict.base.text import cell, percent
from udict.cli import evaluate, output, root

if TYPE_CHECKING:
    from udict_db.runs import Run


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
    output.table(
        ["Run", "Method", "Languages", "Created (UTC)", "State"],
        (
            [r.name, r.provenance["method"], ", ".join(r.languages), f"{r.created:%Y-%m-%d %H:%M}", _state(r)]
            for r in found
        ),
    )


@runs.command()
@click.argument("run", required=False)
@root.as_json
@root.with_home
def show(home: udict.Home, run: str | None, as_json: bool) -> None:
    """Show all that repeats a run, and what was measured while it trained."""
    from udict.base.settings import flattened

    details = udict.show_run(home, run)
    summary = _summary(details.run) | {"checkpoints": details.checkpoints}
    if as_json:
        metrics = [dict(zip(("epoch", "name", "subject", "value"), row, strict=True)) for row in details.metrics]
        output.print_json(summary | {"metrics": metrics})
        return
    output.table(["Key", "Value"], ([key, cell(value)] for key, value in flattened(summary).items() if cell(value)))
    if details.metrics:
        values = {(epoch, f"{name} {subject}".strip()): value for epoch, name, subject, value in details.metrics}
        columns = sorted({column for _, column in values})
        epochs = sorted({epoch for epoch, _ in values})
        output.line()
        output.table(
            [">Epoch", *(f">{column}" for column in columns)],
            (
                [epoch, *(f"{values[epoch, c]:.6g}" if (epoch, c) in values else "" for c in columns)]
                for epoch in epochs
            ),
        )


@runs.command()
@click.argument("names", nargs=-1, required=True, metavar="RUN...")
@root.with_home
def delete(home: udict.Home, names: tuple[str, ...]) -> None:
    """Delete runs, with the files that only they used."""
    for run in [udict.show_run(home, name).run for name in dict.fromkeys(names)]:
        udict.delete_run(home, run)
        output.line(f"Deleted the run {run.name}")


@runs.command()
@click.argument("first", metavar="RUN")
@click.argument("others", nargs=-1, required=True, metavar="RUN...")
@evaluate.test_options
@root.as_json
@root.with_home
def compare(home: udict.Home, first: str, others: tuple[str, ...], as_json: bool, **test: Any) -> None:
    """Say how runs differ from the first, and whether by more than noise."""
    found = udict.compare_runs(home, [first, *others], **test)
    changes = [(run, change) for run, own in zip(found.runs[1:], found.differences, strict=True) for change in own]
    if as_json:
        differences = [{"run": run, **vars(change), "significant": change.significant} for run, change in changes]
        output.print_json({"runs": found.runs, "facts": found.facts, "differences": differences})
        return
    output.table(["", *found.runs], ([key, *map(cell, values)] for key, values in found.facts.items()))
    if changes:
        output.line()
        output.table(
            [
                "Run",
                "Direction",
                "Retrieval",
                ">Queries",
                f">P@{changes[0][1].k}",
                f">{first}'s",
                ">Difference",
                ">95%",
                ">p",
                "Verdict",
            ],
            (
                [
                    run,
                    f"{change.source}-{change.target}",
                    change.retrieval,
                    change.queries,
                    percent(change.second),
                    percent(change.first),
                    f"{100 * (change.second - change.first):+.1f}",
                    " to ".join(map(percent, change.interval)),
                    f"{change.p_value:.2g}",
                    "more than noise" if change.significant else "within noise",
                ]
                for run, change in changes
            ),
        )


def _state(run: Run) -> str:
    return "finished" if run.model else "unfinished"


def _summary(run: Run) -> dict[str, Any]:
    return {"name": run.name, "created": f"{run.created:%Y-%m-%dT%H:%M:%SZ}", "state": _state(run)} | run.provenance
