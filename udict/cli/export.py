"""`udict export`."""

from __future__ import annotations

from typing import Any

import click

import udict
from udict.cli import root


@root.main.group()
def export() -> None:
    """Write a run's results to files."""


@export.command()
@click.argument("run", required=False)
@click.option("--lang", required=True, metavar="eng", help="The language to write.")
@click.option("-o", "--output", required=True, type=root.PATH, metavar="FILE")
@root.with_home
def vectors(home: udict.Home, **options: Any) -> None:
    """Write a language's vectors in the shared space."""
    home.reporter.say(f"Wrote {udict.export_vectors(home, **options):,} vectors to {options['output']}")
