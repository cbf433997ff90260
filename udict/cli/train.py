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

vectors = click.option("--vectors", multiple=True, metavar="[LANG=]NAME", help="A vector set other than the default.")
retrieval = click.option(
    "--retrieval",
    type=click.Choice(["ranked", "csls", "nn", "invsoftmax", "invrank"]),
    help="Default: ranked where the run has a ranker, else csls.",
)


@root.main.command()
@root.langs("eng,ita,spa", "The languages of the model.")
@root.dicts
@vectors
@click.option("--method", metavar="NAME", help="See `udict methods`.")
@root.backend
@click.option("--name", metavar="RUN", help="Default: the method's name and a number.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Default: 0.")
@click.option("--config", type=root.PATH, metavar="FILE.toml", help="The method's settings, one `key = value` a line.")
@click.option("--set", "assigned", multiple=True, metavar="KEY=VALUE", help="A setting; it overrides --config.")
@root.with_home
def train(home: udict.Home, method: str | None, config: Path | None, assigned: tuple[str, ...], **options: Any) -> None:
    """Learn one map per language into one shared space.

    Languages that are not loaded yet come from PanLex's snapshot, and missing vectors are downloaded.
    """
    from udict.methods import DEFAULT_METHOD
    from udict.settings import assignments, read_toml

    settings = (read_toml(config) if config else {}) | assignments(assigned)
    configured_method = settings.pop("method", DEFAULT_METHOD)
    run = udict.train(home, method=method or configured_method, settings=settings, **options)
    facts = run.provenance
    output.line(f"Run {run.name}: {', '.join(run.languages)} by {facts['method']} on {facts['backend']}")


def _whole_numbers(_context: click.Context, _option: click.Parameter, text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter("give whole numbers between commas, as in 1,5,10") from None


def test_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that say what to score, and how."""
    for option in reversed(
        [
            root.dicts,
            click.option("--test", type=root.PATH, metavar="FILE", help="A file of test pairs."),
            root.langs("eng,ita", "The test file's two columns, or the one language pair to score.", required=False),
            click.option("--direction", type=click.Choice(["forward", "backward", "both"]), default="both"),
            retrieval,
            click.option(
                "--k", "-k", "ks", default="1,5,10", callback=_whole_numbers, metavar="1,5,10", help="For P@k."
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
