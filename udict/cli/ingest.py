"""`udict ingest`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import udict
from udict.cli import output, root

if TYPE_CHECKING:
    from udict.api.ingest import IngestedDictionary
    from udict.api.ingest_vectors import IngestedVectors

limit = click.option(
    "--limit", default=200_000, type=click.IntRange(0), help="Words to read; 0 for all. Default: 200000."
)
skip_bad = click.option("--skip-bad", is_flag=True, help="Count the rows that cannot be read, instead of stopping.")


@root.main.group()
def ingest() -> None:
    """Add dictionaries and word vectors."""


@ingest.command()
@click.argument("location", required=False, metavar="[PATH|URL]")
@root.langs("eng,ita,spa", "Languages to load. Default: those that have vectors.", required=False)
@click.option("--name", default="panlex", metavar="NAME", help="Of the dictionary. Default: panlex.")
@click.option("--replace", is_flag=True, help="Take the place of another copy with this name.")
@root.with_home
def panlex(home: udict.Home, **options: Any) -> None:
    """Add PanLex: a CSV snapshot, PanLex Lite, the panlex-meanings tables or the Swadesh corpus.

    With no path it downloads the snapshot of September 2019 (1.3 GB). Keep the snapshot: further languages are
    loaded from it when they are needed.
    """
    show_dictionary(udict.ingest_panlex(home, **options))


@ingest.command()
@click.argument("location", required=False, metavar="[PATH|URL]")
@limit
@root.with_home
def dinu(home: udict.Home, **options: Any) -> None:
    """Add Dinu's English-Italian dictionaries, and its vectors where they are there.

    With no path it downloads the two dictionaries alone.
    """
    show_dictionary(udict.ingest_dinu(home, **options))


@ingest.command()
@click.argument("file", type=root.PATH)
@root.langs("eng,ita", "The languages of the two columns.")
@click.option("--name", required=True, metavar="NAME", help="The dictionary to add the pairs to.")
@click.option("--split", type=click.Choice(["train", "test"]), default="train", help="Default: train.")
@root.encoding
@skip_bad
@root.with_home
def pairs(home: udict.Home, **options: Any) -> None:
    """Add a list of pairs: text with any usual separator, or .xlsx."""
    show_dictionary(udict.ingest_pairs(home, **options))


@ingest.command()
@click.argument("location", required=False, metavar="[FILE|URL]")
@click.option("--lang", required=True, metavar="eng", help="The language of the words.")
@click.option("--name", metavar="NAME", help="Of the vector set. Default: from the file's name.")
@click.option("--source", type=click.Choice(["wiki", "cc"]), default="wiki", help="What to download. Default: wiki.")
@limit
@click.option("--words", type=root.PATH, metavar="FILE", help="The words of a .npy matrix, one a line.")
@click.option("--default", is_flag=True, help="Make this the language's default set.")
@click.option("--replace", is_flag=True, help="Take the place of a set with this name.")
@root.encoding
@skip_bad
@root.with_home
def vectors(home: udict.Home, **options: Any) -> None:
    """Add word vectors, commonest word first.

    With no file it downloads fastText's, only as far as --limit.
    """
    _show_vectors(udict.ingest_vectors(home, **options))


def show_dictionary(result: IngestedDictionary) -> None:
    dictionary = result.dictionary
    languages = ", ".join(dictionary.languages)
    if not result.changed:
        output.line(f"Dictionary {dictionary.name}: already there, nothing changed")
    elif len(dictionary.languages) < 2:
        output.line(f"Dictionary {dictionary.name}: remembered; `udict train` loads its languages from it")
    else:
        entries = "pairs" if dictionary.kind == "pairs" else "meanings"
        output.line(f"Dictionary {dictionary.name} ({languages}): {result.meanings:,} {entries} read")
    for heading, text in (("Licence", dictionary.licence), ("Cite", dictionary.citation)):
        if text:
            output.line(f"{heading}: {text}")
    for vector_set in result.vectors:
        _show_vectors(vector_set)


def _show_vectors(result: IngestedVectors) -> None:
    found = result.vector_set
    role = "the default" if found.is_default else f"not the default; use --vectors {found.language}={found.name}"
    state = "" if result.changed else "already there, "
    output.line(f"Vectors {found.name} of {found.language}: {state}{found.words:,} words, width {found.width} ({role})")
    if result.left_out:
        rows = ", ".join(f"{count:,} {reason}" for reason, count in result.left_out.items())
        remedy = "; if the file is not UTF-8, give --encoding" if "undecodable" in result.left_out else ""
        output.Terminal().warn(f"rows left out: {rows}{remedy}")
