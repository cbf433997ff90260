"""`udict sweep`."""

from __future__ import annotations

from typing import Any

import click

import udict
from udict.base.text import percent
from udict.cli import output, root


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
    published = any(row["published"] for row in result.scores)
    output.table(
        [
            "Experiment",
            "Varied",
            "Direction",
            "Retrieval",
            ">P@1",
            ">P@5",
            ">P@10",
            *["Published"] * published,
            ">Coverage",
            ">Seconds",
            "Run",
        ],
        (
            [
                row["experiment"],
                row["label"],
                f"{row['source']}-{row['target']}",
                row["retrieval"],
                *(percent(row[f"p{k}"]) for k in (1, 5, 10)),
                *[" / ".join(map(percent, row["published"] or ()))] * published,
                percent(row["coverage"]),
                f"{row['seconds']:.1f}",
                row["run"],
            ]
            for row in result.scores
        ),
        result.title,
    )
    if result.facts:
        output.line()
        output.table(
            ["Of", "Figure", ">Obtained", ">Published"],
            (
                [fact["subject"], fact["figure"], _number(fact["obtained"]), _number(fact["published"])]
                for fact in result.facts
            ),
        )


def _number(value: object) -> str:
    return f"{value:,.7g}" if isinstance(value, int | float) else str(value or "")
