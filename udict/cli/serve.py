"""`udict serve`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from importlib.util import find_spec

import click

import udict
from udict.base.errors import UdictError
from udict.base.languages import language_pair
from udict.cli import root


@root.main.command()
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1, this machine alone.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), metavar="N", help="Default: 8000.")
@click.option("--warm", multiple=True, metavar="eng,ita", help="Prepare this direction first; may be repeated.")
@click.option("--public-name", "names", multiple=True, metavar="HOST", help="The name that a proxy serves it under.")
@root.with_home
def serve(home: udict.Home, host: str, port: int, warm: Sequence[str], names: Sequence[str]) -> None:
    """Serve a dictionary page, a review page and a JSON API.

    Where others can reach it, it is read-only unless UDICT_TOKEN is set. Verdicts then need that token.
    """
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise UdictError("The server needs udict's `serve` extra, as in `pip install '.[serve]'`.")
    from udict.server import running
    from udict.server.policy import Policy

    lookup = udict.Lookup(home)
    for direction in warm:
        lookup.warm_up(*language_pair(direction))
    running.serve(lookup, Policy(host, os.environ.get("UDICT_TOKEN") or None, names), port)
