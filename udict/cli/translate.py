"""`udict translate` and `udict neighbours`."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

import udict
from udict.cli import output, root
from udict.cli.dictionary_entry import EntryWriter, show_neighbours


@root.main.command()
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--from", "source", required=True, metavar="eng", help="The language of the words.")
@click.option(
    "--to", "targets", default="", metavar="ita,spa", help="Default: the run's other languages, or the few loaded ones."
)
@click.option("--input", "file", type=root.PATH, metavar="FILE", help="Read the words from a file, one a line.")
@root.encoding
@root.run_option
@click.option("-k", "--k", default=5, type=click.IntRange(1), metavar="N", help="Translations per word. Default: 5.")
@click.option("--no-lookup", is_flag=True, help="Read no dictionary: give a run's own predictions.")
@root.retrieval
@root.evidence
@click.option("--explain", is_flag=True, help="Show why each word is predicted.")
@root.as_json
@root.with_home
def translate(
    home: udict.Home,
    words: Sequence[str],
    file: Path | None,
    encoding: str | None,
    k: int,
    no_lookup: bool,
    explain: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Translate words from all the evidence; with none, one a line from standard input. It needs no run."""
    translator = udict.Translator(home, lookup=not no_lookup, **options)
    entries = EntryWriter(explain=explain)
    for batch in _batches(words, file, encoding):
        translations = translator.translate(batch, k, explain=explain)
        if as_json:
            for translation in translations:
                output.print_json(translation.as_json())
        else:
            entries.show(translations)
        sys.stdout.flush()
    entries.finish()


def _batches(words: Sequence[str], file: Path | None, encoding: str | None) -> Iterable[Sequence[str]]:
    if words and not file:
        return [words]
    from udict.formats.readers.word_lists import read_words, words_as_they_come

    return [[*words, *read_words(file, encoding)]] if file else words_as_they_come(sys.stdin.buffer, encoding)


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
