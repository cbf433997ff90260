"""`udict translate` and `udict neighbours`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import udict
from udict.cli import output, root

if TYPE_CHECKING:
    from udict.api.results.translate import Translation


@root.main.command()
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--from", "source", required=True, metavar="eng", help="The language of the words.")
@click.option("--to", "targets", default="", metavar="ita,spa", help="Default: all the run's other languages.")
@click.option("--input", "file", type=root.PATH, metavar="FILE", help="Read the words from a file, one a line.")
@root.encoding
@root.run_option
@click.option("-k", "--k", default=5, type=click.IntRange(1), metavar="N", help="Translations per word. Default: 5.")
@click.option("--no-lookup", is_flag=True, help="Read no dictionary: give the model's predictions alone.")
@root.retrieval
@root.as_json
@root.with_home
def translate(
    home: udict.Home,
    words: Sequence[str],
    file: Path | None,
    encoding: str | None,
    no_lookup: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Translate words; with none, one a line from standard input."""
    if file or not words:
        from udict.formats.readers.word_lists import read_words

        words = [*words, *read_words(file or sys.stdin.buffer, encoding)]
    translations = udict.translate(home, words, lookup=not no_lookup, **options)
    if as_json:
        for translation in translations:
            output.print_json(translation.as_json())
    else:
        show_translations(translations)


def show_translations(translations: Sequence[Translation]) -> None:
    def attested(found: Translation) -> str:
        return ", ".join(f"{entry.word} {entry.score:g} ({_sources(entry.sources)})" for entry in found.attested)

    def predicted(found: Translation) -> str:
        if found.unaligned:
            return "not aligned"
        if not found.predicted:
            return "no vector" + f"; did you mean {', '.join(found.suggestions)}?" * bool(found.suggestions)
        return ", ".join(f"{entry.word} {entry.score:.2f}" for entry in found.predicted) + " (from subwords)" * (
            not found.known
        )

    looked_up = any(found.attested for found in translations)
    measure = "confidence" if translations and translations[0].retrieval == "ranked" else "score"
    output.table(
        ["Word", "To", f"Predicted, with {measure}", *["Attested, with score (sources)"] * looked_up],
        ([found.word, found.target, predicted(found), *[attested(found)] * looked_up] for found in translations),
    )


def _sources(labels: Sequence[str]) -> str:
    return "; ".join(labels[:2]) + f"; {len(labels) - 2} more" * (len(labels) > 2)


@root.main.command()
@click.argument("word")
@click.option("--from", "source", metavar="eng", help="Default: the language in which the word is commonest.")
@root.run_option
@click.option("-k", "--k", default=10, type=click.IntRange(1), metavar="N", help="Words per language. Default: 10.")
@root.as_json
@root.with_home
def neighbours(home: udict.Home, word: str, source: str | None, run: str | None, k: int, as_json: bool) -> None:
    """List what lies nearest a word in every language, by cosine."""
    model = udict.load_run(home, run)
    for reason in model.verdict.reasons.values():
        home.reporter.warn(reason)
    found = model.neighbours(word, source, k)
    if as_json:
        output.print_json({lang: [entry._asdict() for entry in entries] for lang, entries in found.items()})
    else:
        columns = ([f"{entry.word} {entry.score:.2f}" for entry in entries] for entries in found.values())
        output.table(list(found), zip_longest(*columns, fillvalue=""))
