"""`udict export` and `udict report`."""

from __future__ import annotations

from itertools import combinations
from typing import Any

import click

import udict
from udict.cli import root

output_file = click.option(
    "-o",
    "--output",
    required=True,
    type=root.PATH,
    metavar="FILE",
    help="Replaced only once whole; - is standard output.",
)


@root.main.group()
def export() -> None:
    """Write a dictionary, or a run's vectors or model."""


@export.command()
@click.argument("run", required=False)
@click.option("--lang", required=True, metavar="eng", help="The language to write.")
@output_file
@click.option(
    "--format",
    type=click.Choice(["text", "binary", "npy", "projector"]),
    help="Default: binary for .bin, npy for .npy, projector for .tsv, else word2vec text.",
)
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Only the commonest words.")
@click.option("--clusters", is_flag=True, help="Give each concept's words their mean vector.")
@root.with_home
def vectors(home: udict.Home, **options: Any) -> None:
    """Write a language's vectors in the shared space."""
    files = udict.export_vectors(home, **options)
    home.reporter.say(f"Wrote {' and '.join(map(str, files))}")


@export.command()
@click.argument("run", required=False)
@root.langs("eng,ita", "Two languages, or more for one row a concept. Default: all.", required=False)
@output_file
@click.option(
    "--format",
    type=click.Choice(["tsv", "csv", "jsonl", "parquet", "xlsx", "html", "ifo", "lift", "tei"]),
    help="Default: by the file's name, else tsv. ifo is StarDict.",
)
@click.option("-k", "--k", default=1, type=click.IntRange(1), metavar="N", help="Predictions per word. Default: 1.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Leave out less likely predictions. Default: 0.8 for xlsx, html, ifo, lift and tei, else 0.",
)
@click.option("--mutual", is_flag=True, help="Only predictions whose own best translation is the word.")
@click.option("--headwords", type=root.PATH, metavar="FILE", help="Only these words, one a line.")
@click.option(
    "--limit", type=click.IntRange(0), metavar="N", help="Only the commonest words. Default: all; for concepts, 20000."
)
@click.option("--only-new", is_flag=True, help="Only words that no dictionary translates.")
@click.option("--examples", is_flag=True, help="Add a sentence from the texts, and its translation.")
@click.option("--for-review", is_flag=True, help="Keep all predictions, and add columns for verdicts.")
@click.option("--all-words", is_flag=True, help="Keep numbers and punctuation.")
@click.option("--no-lookup", is_flag=True, help="Read no dictionary: give a run's own predictions.")
@root.via
@root.evidence
@root.backend
@root.with_home
def dictionary(home: udict.Home, no_lookup: bool, **options: Any) -> None:
    """Write attested and predicted translations, or a dictionary of concepts. It needs no run."""
    rows = udict.export_dictionary(home, lookup=not no_lookup, **options)
    home.reporter.say(f"Wrote {rows:,} {'entry' if rows == 1 else 'entries'} to {options['output']}")
    if not rows:
        home.reporter.say("Nothing was attested or predicted for these words and options.")


@export.command()
@click.argument("run", required=False)
@click.option(
    "-o", "--output", required=True, type=root.PATH, metavar="DIR", help="A new folder, or an earlier model's."
)
@click.option("--maps-only", is_flag=True, help="Leave out the words and their vectors.")
@root.with_home
def model(home: udict.Home, **options: Any) -> None:
    """Write a folder that `udict.load` opens with no database."""
    udict.export_model(home, **options)
    home.reporter.say(f"Wrote {options['output']}")
    trained = udict.load_run(home, options["run"], cache=False)
    if all(trained.verdict.refusal(*link) for link in combinations(trained.languages, 2)):
        home.reporter.say("It will predict nothing, since its languages have not aligned.")


@root.main.command()
@click.argument("runs", nargs=-1, metavar="[RUN]...")
@output_file
@click.option(
    "--words", default="", metavar="dog,house", help="Words of the first language to draw. Default: a sample."
)
@root.test_options
@root.with_home
def report(home: udict.Home, words: str, **options: Any) -> None:
    """Write one HTML page on runs, by default the latest."""
    udict.report(home, words=[word.strip() for word in words.split(",") if word.strip()], **options)
    home.reporter.say(f"Wrote {options['output']}")
