"""`udict train` and `udict eval`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import udict
from udict.cli import output, root

if TYPE_CHECKING:
    from udict.evaluation import Score

retrieval = click.option(
    "--retrieval",
    type=click.Choice(["ranked", "csls", "nn", "invsoftmax", "invrank"]),
    help="Default: ranked where the run has a ranker, else csls.",
)


@root.main.command()
@root.langs("eng,ita,spa", "The languages of the model.", required=False)
@root.dicts
@click.option("--dataset", metavar="NAME", help="Train on a data set instead of dictionaries.")
@click.option("--via", metavar="fra,deu|none", help="Pivots for two-hop pairs. Default: chosen where pairs are few.")
@root.vectors
@click.option("--method", metavar="NAME", help="See `udict methods`.")
@root.backend
@click.option("--name", metavar="RUN", help="Default: the method's name and a number.")
@root.seed
@click.option("--config", type=root.PATH, metavar="FILE.toml", help="The method's settings, one `key = value` a line.")
@click.option("--set", "assigned", multiple=True, metavar="KEY=VALUE", help="A setting; it overrides --config.")
@click.option("--init", metavar="RUN[@EPOCH]", help="Start from this run's maps.")
@click.option("--keep-checkpoints", is_flag=True, help="Keep each checkpoint, to be named as RUN@EPOCH.")
@click.option("--resume", is_flag=False, flag_value="", metavar="[RUN]", help="Finish an interrupted run.")
@root.with_home
def train(
    home: udict.Home,
    method: str | None,
    config: Path | None,
    assigned: tuple[str, ...],
    resume: str | None,
    **options: Any,
) -> None:
    """Learn one map per language into one shared space.

    Languages that are not loaded yet come from PanLex's snapshot, and missing vectors are downloaded.
    """
    from udict.methods import DEFAULT_METHOD
    from udict.settings import assignments, read_toml

    if resume is not None:
        run = udict.resume(home, resume or options["name"], backend=options["backend"].removesuffix("auto"))
    else:
        written = read_toml(config) if config else {}
        configured_method, table = written.pop("method", DEFAULT_METHOD), written.pop("settings", {})
        settings = written | (table if isinstance(table, dict) else {"settings": table}) | assignments(assigned)
        options["langs"] = options["langs"] or ""
        run = udict.train(home, method=method or configured_method, settings=settings, **options)
    facts = run.provenance
    if scores := facts.get("validation"):
        output.table(
            ["Direction", ">Held-out words", ">Validation P@1", ">P@10"],
            ([name, s["words"], output.percent(s["p1"]), output.percent(s["p10"])] for name, s in scores.items()),
        )
    if unaligned := facts.get("unaligned"):
        output.line(f"Not aligned: {', '.join(unaligned)}")
    output.line(f"Run {run.name}: {', '.join(run.languages)} by {facts['method']} on {facts['backend']}")


@root.main.command()
@click.argument("name", required=False)
@root.as_json
def methods(name: str | None, as_json: bool) -> None:
    """List the methods, or one method's settings."""
    found = udict.list_methods(name)
    if as_json:
        output.print_json(found)
    elif name:
        output.line(found[0]["summary"])
        output.table(
            ["Setting", "Default", "Meaning"], ([key, *entry.values()] for key, entry in found[0]["settings"].items())
        )
    else:
        output.table(["Method", "Summary"], ([entry["name"], entry["summary"]] for entry in found))


def test_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that say what to score, and how."""
    for option in reversed(
        [
            root.dicts,
            click.option("--dataset", metavar="NAME", help="Default: the run's own, if it has one."),
            click.option("--split", type=click.Choice(["test", "validation"]), default="test", help="Of the data set."),
            click.option("--test", type=root.PATH, metavar="FILE", help="A file of test pairs."),
            root.langs("eng,ita", "The test file's two columns, or the one language pair to score.", required=False),
            click.option("--direction", type=click.Choice(["forward", "backward", "both"]), default="both"),
            retrieval,
            click.option(
                "--k", "-k", "ks", default="1,5,10", callback=root.whole_numbers, metavar="1,5,10", help="For P@k."
            ),
            root.encoding,
            root.backend,
        ]
    ):
        command = option(command)
    return command


@root.main.command("eval")
@click.argument("run", required=False)
@test_options
@root.workers
@root.scheduler
@root.as_json
@root.with_home
def evaluate(home: udict.Home, as_json: bool, **options: Any) -> None:
    """Score a run, by default the latest, on test pairs."""
    scores = udict.evaluate(home, **options)
    if as_json:
        output.print_json([score.as_json() for score in scores])
    else:
        show_scores(scores)


def show_scores(scores: Sequence[Score]) -> None:
    output.table(
        [
            "Direction",
            "Retrieval",
            *(f">P@{k}" for k in scores[0].precision),
            ">MRR",
            ">Queries",
            ">Coverage",
            ">Trained",
        ],
        (
            [
                f"{score.source}-{score.target}",
                score.retrieval,
                *map(output.percent, score.precision.values()),
                f"{score.mrr:.3f}",
                score.queries,
                output.percent(score.coverage),
                score.trained_queries,
            ]
            for score in scores
        ),
    )
