"""`udict eval`, and the options that say what to score."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import udict
from udict.base.text import percent
from udict.cli import output, root

if TYPE_CHECKING:
    from udict.evaluation.scores import Score


def test_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        root.dicts,
        click.option("--dataset", metavar="NAME", help="Default: the run's own, if it has one."),
        click.option("--split", type=click.Choice(["test", "validation"]), default="test", help="Of the data set."),
        click.option("--test", type=root.PATH, metavar="FILE", help="A file of test pairs."),
        root.langs("eng,ita", "The test file's two columns, or the one language pair to score.", required=False),
        click.option(
            "--direction", type=click.Choice(["forward", "backward", "both"]), default="both", help="Default: both."
        ),
        root.retrieval,
        click.option(
            "--k", "-k", "ks", default="1,5,10", callback=root.whole_numbers, metavar="1,5,10", help="For P@k."
        ),
        root.encoding,
        root.backend,
    ]
    for option in reversed(options):
        command = option(command)
    return command


@root.main.command("eval")
@click.argument("run", required=False)
@test_options
@click.option(
    "--details", is_flag=True, help="Add scores by frequency, of all test words, and without identical pairs."
)
@click.option(
    "--per-word", type=root.PATH, metavar="FILE", help="Write each query's result: .tsv, .csv, .jsonl or .parquet."
)
@root.workers
@root.scheduler
@root.as_json
@root.with_home
def evaluate(home: udict.Home, details: bool, per_word: Path | None, as_json: bool, **options: Any) -> None:
    """Score a run, by default the latest, on test pairs."""
    scores = udict.evaluate(home, per_word=per_word, **options)
    if as_json:
        output.print_json([score.as_json() for score in scores])
        return
    show_scores(scores)
    if len(scores) > 2:
        _show_directions(scores)
    if details:
        _show_details(scores)


def show_scores(scores: Sequence[Score]) -> None:
    first, *others = scores[0].precision
    output.table(
        [
            "Direction",
            "Retrieval",
            f">P@{first}",
            ">95%",
            *(f">P@{k}" for k in others),
            ">MRR",
            ">Queries",
            ">Coverage",
            ">Trained",
        ],
        (
            [
                f"{score.source}-{score.target}",
                score.retrieval,
                percent(score.precision[first]),
                "-".join(f"{100 * end:.0f}" for end in score.interval(first)),
                *(percent(score.precision[k]) for k in others),
                f"{score.mrr:.3f}",
                score.queries,
                percent(score.coverage),
                score.trained_queries,
            ]
            for score in scores
        ),
    )


def _show_directions(scores: Sequence[Score]) -> None:
    k = min(scores[0].precision)
    cells = {(score.source, score.target): percent(score.precision[k]) for score in scores}
    languages = list(dict.fromkeys(lang for link in cells for lang in link))
    output.line()
    output.table(
        [f"P@{k} from \\ to", *(f">{lang}" for lang in languages)],
        ([a, *(cells.get((a, b), "") for b in languages)] for a in languages),
    )


def _show_details(scores: Sequence[Score]) -> None:
    rows = []
    for score in scores:
        parts = {"all test words": score.of_all_words(), "not spelt identically": score.without_identical()}
        parts |= {f"ranks {part['ranks']}": part for part in score.by_frequency()}
        rows += [
            [
                f"{score.source}-{score.target}",
                label,
                part["queries"],
                *(percent(part[f"p{k}"]) for k in score.precision),
            ]
            for label, part in parts.items()
            if part["queries"]
        ]
    output.line()
    output.table(["Direction", "Counting", ">Words", *(f">P@{k}" for k in scores[0].precision)], rows)
