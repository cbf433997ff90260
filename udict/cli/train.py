"""`udict train` and `udict methods`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import udict
from udict.base.text import percent
from udict.cli import output, root


@root.main.command()
@root.langs("eng,ita,spa", "The languages of the model.", required=False)
@root.dicts
@click.option("--dataset", metavar="NAME", help="Train on a data set instead of dictionaries.")
@click.option("--via", metavar="fra,deu|none", help="Pivots for two-hop pairs. Default: chosen where pairs are few.")
@root.vectors
@click.option("--method", metavar="NAME", help="See `udict methods`.")
@root.backend
@click.option("--name", metavar="RUN", help="Default: the method's name and a number.")
@root.seed
@click.option("--config", type=root.PATH, metavar="FILE.toml", help="The method's settings, one `key = value` a line.")
@click.option("--set", "assigned", multiple=True, metavar="KEY=VALUE", help="A setting; it overrides --config.")
@click.option("--init", metavar="RUN[@EPOCH]", help="Start from this run's maps.")
@click.option("--extend", metavar="RUN", help="Add --langs to this run's languages, which do not move.")
@click.option("--fix", metavar="eng", help="Make this language's original space the shared one.")
@click.option("--keep-checkpoints", is_flag=True, help="Keep each checkpoint, to be named as RUN@EPOCH.")
@click.option("--resume", is_flag=False, flag_value="", metavar="[RUN]", help="Finish an interrupted run.")
@root.with_home
def train(
    home: udict.Home,
    method: str | None,
    config: Path | None,
    assigned: tuple[str, ...],
    resume: str | None,
    **options: Any,
) -> None:
    """Learn one map per language into one shared space.

    Languages that are not loaded yet come from PanLex's snapshot, and missing vectors are downloaded.
    """
    from udict.base.settings import assignments, read_toml
    from udict.methods.base import DEFAULT_METHOD

    if resume is not None:
        run = udict.resume(home, resume or options["name"], backend=options["backend"].removesuffix("auto"))
    else:
        written = read_toml(config) if config else {}
        configured_method, table = written.pop("method", DEFAULT_METHOD), written.pop("settings", {})
        settings = written | (table if isinstance(table, dict) else {"settings": table}) | assignments(assigned)
        options["langs"] = options["langs"] or ""
        run = udict.train(home, method=method or configured_method, settings=settings, **options)
    facts = run.provenance
    if scores := facts.get("validation"):
        output.table(
            ["Direction", ">Held-out words", ">Validation P@1", ">P@10"],
            ([name, s["words"], percent(s["p1"]), percent(s["p10"])] for name, s in scores.items()),
        )
    if unaligned := facts.get("unaligned"):
        output.line(f"Not aligned: {', '.join(unaligned)}")
    output.line(f"Run {run.name}: {', '.join(run.languages)} by {facts['method']} on {facts['backend']}")


@root.main.command()
@click.argument("name", required=False)
@root.as_json
def methods(name: str | None, as_json: bool) -> None:
    """List the methods, or one method's settings."""
    found = udict.list_methods(name)
    if as_json:
        output.print_json(found)
    elif name:
        output.line(found[0]["summary"])
        output.table(
            ["Setting", "Default", "Meaning"], ([key, *entry.values()] for key, entry in found[0]["settings"].items())
        )
    else:
        output.table(["Method", "Summary"], ([entry["name"], entry["summary"]] for entry in found))
