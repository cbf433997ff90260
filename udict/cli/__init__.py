"""The command line: thin commands over the Python API, which each imports only when it runs."""

from udict.cli import data, datasets, evaluate, export, ingest, languages, runs, sweep, system, train, translate, upkeep  # noqa: F401
from udict.cli.root import main

__all__ = ["main"]
