"""`udict info` and `udict pairs`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import click

import udict
from udict.base.text import plain
from udict.cli import output, root

score_rule = click.option(
    "--score",
    type=click.Choice(["sum", "max"]),
    default="sum",
    help="sum: each source group's best quality, added up (the default). max: the best quality.",
)
min_score = click.option("--min-score", type=float, metavar="N", help="Leave out pairs that score less.")


@root.main.command()
@root.as_json
@root.with_home
def info(home: udict.Home, as_json: bool) -> None:
    """Show languages, vectors, dictionaries and usable pairs."""
    from dataclasses import asdict

    from udict.api.info import FEW_LANGUAGES

    def listed(languages: Sequence[str]) -> str:
        return ", ".join(languages) if len(languages) <= FEW_LANGUAGES else f"{len(languages):,} languages"

    found = udict.info(home)
    if as_json:
        output.print_json(asdict(found))
        return
    output.line(f"Home: {found.home}")
    output.line(f"Database: {found.database}")
    output.line(f"Runs: {found.runs}")
    sections: list[tuple[list[str], list[Any]]] = [
        (
            ["Language", "Vectors", ">Words", ">Width", "Default"],
            [(v.language, v.name, v.words, v.width, "yes" * v.is_default) for v in found.vectors],
        ),
        (["Dictionary", "Kind", "Languages"], [(d.name, d.kind, listed(d.languages)) for d in found.dictionaries]),
        (["Language pair", ">Pairs", ">Usable"], [(f"{p.source}-{p.target}", p.pairs, p.usable) for p in found.pairs]),
    ]
    for headings, rows in sections:
        if rows:
            output.line()
            output.table(headings, rows)
    if not found.languages and not found.dictionaries:
        output.line("Nothing is here yet; start with `udict ingest panlex`.")


@root.main.command()
@root.langs("eng,ita", "The languages of the two columns.")
@root.dicts
@score_rule
@min_score
@click.option("--split", type=click.Choice(["train", "test"]), help="Default: both.")
@root.via
@root.with_home
def pairs(home: udict.Home, **options: Any) -> None:
    """Print translation pairs, best first: word, word and score between tabs."""
    # A program reads the words as stored, except for what would break a row.
    blanks = str.maketrans("\t\n\r", "   ")
    shown = plain if sys.stdout.isatty() else lambda word: word if word.isprintable() else word.translate(blanks)
    for batch in udict.pairs(home, **options).to_batches(50_000):
        rows = zip(*(column.to_pylist() for column in batch.columns[:3]), strict=True)
        sys.stdout.write("".join(f"{shown(first)}\t{shown(second)}\t{score:.10g}\n" for first, second, score in rows))
