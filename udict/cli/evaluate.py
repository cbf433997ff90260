"""`udict eval`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import udict
from udict.cli import output, root, score_tables


@root.main.command("eval")
@click.argument("run", required=False)
@root.test_options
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
    """Score a run, by default the latest, or all the evidence, on test pairs."""
    scores = udict.evaluate(home, per_word=per_word, **options)
    if as_json:
        output.print_json([score.as_json() for score in scores])
        return
    score_tables.show_scores(scores)
    if len(scores) > 2:
        score_tables.show_directions(scores)
    if details:
        score_tables.show_details(scores)
