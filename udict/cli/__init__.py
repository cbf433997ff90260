"""The command line: thin commands over the Python API, which each imports only when it runs."""

from udict.cli import (  # noqa: F401
    data,
    datasets,
    evaluate,
    export,
    ingest,
    languages,
    review,
    runs,
    serve,
    sweep,
    system,
    train,
    translate,
    upkeep,
)
from udict.cli.root import main

__all__ = ["main"]
