"""`udict translate` and `udict neighbours`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import udict
from udict.cli import output, root
from udict.cli.dictionary_entry import show_neighbours, show_translations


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
        show_neighbours(word, found)
