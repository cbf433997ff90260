"""`udict sweep`."""

from __future__ import annotations

from typing import Any

import click

import udict
from udict.cli import output, root, score_tables

_KS = (1, 5, 10)
Rows = list[dict[str, Any]]


@root.main.command()
@click.argument("file", type=root.PATH, metavar="FILE.toml")
@click.option("--set", "assigned", multiple=True, metavar="KEY=VALUE", help="A setting for every run.")
@root.backend
@root.workers
@root.scheduler
@root.as_json
@root.with_home
def sweep(home: udict.Home, assigned: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Train and score a grid of runs. Run again, it does only what is missing."""
    from udict.base.settings import assignments

    result = udict.sweep(home, settings=assignments(assigned), **options)
    if as_json:
        output.print_json(vars(result))
        return
    if result.title:
        output.line(f"Sweep: {result.title}")
    for experiment in dict.fromkeys(row["experiment"] for row in result.scores):
        output.line()
        _show_experiment(experiment, [row for row in result.scores if row["experiment"] == experiment])
    output.notes(
        *score_tables.explain_precision(_KS),
        score_tables.COVERAGE,
        *score_tables.explain_rules(row["retrieval"] for row in result.scores),
    )
    _show_runs(result.scores)
    if result.facts:
        _show_facts(result.facts)


def _show_experiment(name: str, scores: Rows) -> None:
    """Published figures go on a row of their own, under those obtained."""
    rows = []
    for score in scores:
        direction = f"{score['source']}-{score['target']}"
        precisions = [output.share(score[f"p{k}"]) for k in _KS]
        rows.append([score["label"], direction, score["retrieval"], *precisions, output.share(score["coverage"])])
        if score["published"]:
            rows.append(["", "", "published", *map(output.share, score["published"])])
    headings = ["Varied", "Direction", "Retrieval", *(f">P@{k}" for k in _KS), ">Coverage"]
    output.table(headings, rows, name, wrap=True)


def _show_runs(scores: Rows) -> None:
    rows = dict.fromkeys(
        (score["run"], f"{score['seconds']:.1f}", score["experiment"], score["label"]) for score in scores
    )
    output.line()
    output.table(["Run", ">Seconds", "Experiment", "Varied"], rows)


def _show_facts(facts: Rows) -> None:
    rows = ([fact["subject"], fact["figure"], _number(fact["obtained"]), _number(fact["published"])] for fact in facts)
    output.line()
    output.table(["Of", "Figure", ">Obtained", ">Published"], rows, wrap=True)


def _number(value: object) -> str:
    return f"{value:,.7g}" if isinstance(value, int | float) else str(value or "")
