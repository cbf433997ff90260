"""`udict remove` and `udict check`."""

from __future__ import annotations

import click

import udict
from udict.base.errors import UdictError
from udict.cli import output, root


@root.main.group()
def remove() -> None:
    """Remove a dictionary, vectors, a text or a data set. A run's own answers stay as they are."""


@remove.command()
@click.argument("name")
@root.with_home
def dictionary(home: udict.Home, name: str) -> None:
    """Remove a dictionary."""
    udict.remove_dictionary(home, name)
    output.line(f"Removed the dictionary {name}")


@remove.command()
@click.argument("name", required=False)
@click.option("--lang", required=True, metavar="eng", help="The language of the set.")
@root.with_home
def vectors(home: udict.Home, name: str | None, lang: str) -> None:
    """Remove a language's only vector set, or the one named."""
    output.line(f"Removed the vectors {udict.remove_vectors(home, lang, name)} of {lang}")


@remove.command()
@click.argument("name")
@root.with_home
def dataset(home: udict.Home, name: str) -> None:
    """Remove a data set."""
    udict.remove_dataset(home, name)
    output.line(f"Removed the data set {name}")


@remove.command()
@click.argument("name")
@click.option("--lang", metavar="wol", help="Default: every language of the text.")
@root.with_home
def text(home: udict.Home, name: str, lang: str | None) -> None:
    """Remove a text."""
    output.line(f"Removed the text {name} in {', '.join(udict.remove_text(home, name, lang))}")


@root.main.command()
@root.as_json
@root.with_home
def check(home: udict.Home, as_json: bool) -> None:
    """Verify the database, and the checksum of every stored file."""
    faults = udict.check(home)
    if as_json:
        output.print_json({"healthy": not faults, "faults": faults})
    else:
        for fault in faults or ["The store is healthy."]:
            output.line(fault)
    if faults:
        raise UdictError(f"Faults found: {len(faults)}.")
