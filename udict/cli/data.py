"""`udict info` and `udict pairs`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import udict
from udict.base.text import plain
from udict.cli import output, root

if TYPE_CHECKING:
    from udict.api.info import Info

_BLANKS = str.maketrans("\t\n\r", "   ")


@root.main.command()
@root.as_json
@root.with_home
def info(home: udict.Home, as_json: bool) -> None:
    """Show the languages, vectors, dictionaries and texts that udict has."""
    from dataclasses import asdict

    found = udict.info(home)
    if as_json:
        output.print_json(asdict(found))
        return
    output.line(f"Home: {found.home}")
    output.line(f"Database: {found.database}")
    output.line(f"Runs: {found.runs}")
    if found.vectors:
        _show_vectors(found)
    if found.dictionaries:
        _show_dictionaries(found)
    if found.texts:
        _show_texts(found)
    if found.pairs:
        _show_pair_counts(found)
    if not found.languages and not found.dictionaries:
        output.line("Nothing is here yet; start with `udict ingest panlex`.")


def _show_vectors(found: Info) -> None:
    rows = ([v.language, v.name, v.words, v.width, "yes" if v.is_default else "no"] for v in found.vectors)
    output.line()
    output.table(["Language", "Vector set", ">Words", ">Dimensions", "Used by default"], rows)


def _show_dictionaries(found: Info) -> None:
    from udict.api.info import FEW_LANGUAGES

    def listed(languages: Sequence[str]) -> str:
        return ", ".join(languages) if len(languages) <= FEW_LANGUAGES else f"{len(languages):,} languages"

    rows = ([entry.name, entry.kind, listed(entry.languages)] for entry in found.dictionaries)
    output.line()
    output.table(["Dictionary", "Kind", "Languages"], rows, wrap=True)


def _show_texts(found: Info) -> None:
    rows = (
        [text.name, text.language, text.sentences, text.tokens, text.words, "id" if text.has_ids else "line"]
        for text in found.texts
    )
    output.line()
    output.table(["Text", "Language", ">Sentences", ">Words", ">Distinct", "Matched by"], rows)


def _show_pair_counts(found: Info) -> None:
    rows = ([f"{count.source}-{count.target}", count.pairs, count.usable] for count in found.pairs)
    output.line()
    output.table(["Languages", ">Word pairs", ">Pairs to train on"], rows)
    output.notes("Pairs to train on: both words have vectors, and the pair is not a test pair.")


@root.main.command()
@root.langs("eng,ita", "The languages of the two columns.")
@root.dicts
@root.score_rule
@root.min_score
@click.option("--split", type=click.Choice(["train", "test"]), help="Default: both.")
@root.via
@root.with_home
def pairs(home: udict.Home, **options: Any) -> None:
    """Print translation pairs, best first: word, word and score between tabs."""
    shown = plain if sys.stdout.isatty() else _within_a_row
    for batch in udict.pairs(home, **options).to_batches(50_000):
        rows = zip(*(column.to_pylist() for column in batch.columns[:3]), strict=True)
        sys.stdout.write("".join(f"{shown(first)}\t{shown(second)}\t{score:.10g}\n" for first, second, score in rows))


def _within_a_row(word: str) -> str:
    """A program reads the words as stored, except for what would break a row."""
    return word if word.isprintable() else word.translate(_BLANKS)
