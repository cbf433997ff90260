"""The tables of facts that ship with the package."""

from functools import cache
from typing import Any


@cache
def read_facts(name: str) -> dict[str, Any]:
    # Most commands need no table, and these two imports would slow their start.
    import tomllib
    from importlib.resources import files

    return tomllib.loads(files("udict").joinpath(name).read_text("utf-8"))
