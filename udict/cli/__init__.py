"""The command line: thin commands over the Python API, which each imports only when it runs."""

from udict.cli import data, datasets, export, ingest, runs, sweep, system, train, translate
from udict.cli.root import main

__all__ = ["data", "datasets", "export", "ingest", "main", "runs", "sweep", "system", "train", "translate"]
