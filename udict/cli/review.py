"""`udict review`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import click

import udict
from udict.base.languages import language_pair
from udict.cli import output, root
from udict.cli.dictionary_entry import show_translations


@root.main.group()
def review() -> None:
    """Accept or reject pairs. A verdict counts at once, in both directions."""


def _on_a_pair(command: Callable[..., None]) -> Callable[..., None]:
    with_languages = root.langs("wol,eng", "The languages of the word and of the translation.")(root.with_home(command))
    return review.command()(click.argument("word")(click.argument("translation")(with_languages)))


@_on_a_pair
@click.option("--instead-of", metavar="WRONG", help="Reject this translation in the same step.")
def accept(home: udict.Home, word: str, translation: str, langs: str, instead_of: str | None) -> None:
    """Accept a pair, exactly as it is typed."""
    udict.accept(home, word, translation, langs, instead_of=instead_of)
    output.line(f"Accepted {word} = {translation}" + (f", and rejected {instead_of}" if instead_of else ""))


@_on_a_pair
def reject(home: udict.Home, word: str, translation: str, langs: str) -> None:
    """Reject a pair, even if a dictionary has it."""
    udict.reject(home, word, translation, langs)
    output.line(f"Rejected {word} = {translation}")


@_on_a_pair
def undo(home: udict.Home, word: str, translation: str, langs: str) -> None:
    """Take back a pair's latest verdict."""
    earlier = udict.undo(home, word, translation, langs)
    output.line(f"{word} = {translation} " + (f"is {earlier.verdict} again" if earlier else "has no verdict now"))


@review.command("list")
@root.langs("wol,eng", "Default: all.", required=False)
@click.option("-o", "--output", "file", type=root.PATH, metavar="FILE", help="A table that `ingest pairs` takes back.")
@root.as_json
@root.with_home
def list_verdicts(home: udict.Home, langs: str | None, file: Path | None, as_json: bool) -> None:
    """List the verdicts, oldest first."""
    if file:
        home.reporter.say(f"Wrote {udict.export_verdicts(home, file, langs):,} verdicts to {file}")
        return
    found = udict.list_verdicts(home, langs)
    if as_json:
        output.print_json(list(map(vars, found)))
    elif found:
        rows = ([f"{one.source}-{one.target}", one.word, one.translation, one.verdict] for one in found)
        output.table(["Languages", "Word", "Translation", "Verdict"], rows)
    else:
        output.line("There is no verdict yet; `udict review queue` shows what to begin with.")


@review.command()
@root.langs("wol,eng", "The languages of the words and of their translations.")
@click.option("--limit", default=10, type=click.IntRange(1), metavar="N", help="Default: 10.")
@root.as_json
@root.with_home
def queue(home: udict.Home, langs: str, limit: int, as_json: bool) -> None:
    """Show the commonest words that have no entry, with their predictions."""
    found = udict.Lookup(home).queue(*language_pair(langs), limit)
    if as_json:
        output.print_json([one.as_json() for one in found])
    elif found:
        show_translations(found)
    else:
        output.line("Every common word has an entry.")
