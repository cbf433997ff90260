"""`udict languages`."""

from __future__ import annotations

import click

import udict
from udict.cli import output, root


@root.main.command()
@click.argument("search", default="", required=False)
@root.as_json
@root.with_home
def languages(home: udict.Home, search: str, as_json: bool) -> None:
    """List the loaded languages, or those whose code or name holds SEARCH."""
    found = udict.list_languages(home, search)
    if as_json:
        output.print_json([vars(entry) for entry in found])
    elif found:
        width = max(len(entry.code) for entry in found)
        output.line(f"{'Code':{width}}  {'Words':>9}  {'Evidence':20}  Name")
        for entry in found:  # plain lines, since PanLex has thousands
            native = f" ({entry.own_name})" if entry.own_name not in (None, entry.name) else ""
            output.line(f"{entry.code:{width}}  {entry.words:9,}  {', '.join(entry.evidence):20}  {entry.name}{native}")
    else:
        output.line(
            "No loaded language matches." if search else "Nothing is here yet; start with `udict ingest panlex`."
        )
