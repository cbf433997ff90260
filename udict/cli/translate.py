"""`udict translate`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import udict
from udict.cli import output, root
from udict.cli.train import retrieval

if TYPE_CHECKING:
    from udict.api.translate import Translation


@root.main.command()
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--from", "source", required=True, metavar="eng", help="The language of the words.")
@click.option("--to", "targets", default="", metavar="ita,spa", help="Default: all the run's other languages.")
@root.run_option
@click.option("-k", "--k", default=5, type=click.IntRange(1), metavar="N", help="Translations per word. Default: 5.")
@click.option("--no-lookup", is_flag=True, help="Read no dictionary: give the model's predictions alone.")
@retrieval
@root.as_json
@root.with_home
def translate(home: udict.Home, words: Sequence[str], no_lookup: bool, as_json: bool, **options: Any) -> None:
    """Translate words; with none, one a line from standard input."""
    words = words or [word for line in sys.stdin if (word := line.strip(" \t\r\n\ufeff"))]
    translations = udict.translate(home, words, lookup=not no_lookup, **options)
    if as_json:
        for translation in translations:
            output.print_json(translation.as_json())
    else:
        show_translations(translations)


def show_translations(translations: Sequence[Translation]) -> None:
    attested = any(found.attested for found in translations)
    output.table(
        ["Word", "To", *["Attested (score)"] * attested, "Predicted (score)"],
        (
            [
                found.word,
                found.target,
                *[", ".join(f"{entry.word} {entry.score:g}" for entry in found.attested)] * attested,
                ", ".join(f"{entry.word} {entry.score:.2f}" for entry in found.predicted) or "unknown word",
            ]
            for found in translations
        ),
    )
