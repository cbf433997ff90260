"""`udict train` and `udict methods`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import udict
from udict.base.limits import ENCODED_WORDS
from udict.cli import output, root, score_tables

if TYPE_CHECKING:
    from udict_db.runs import Run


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
@click.option("--encoder", metavar="MODEL", help="A model's folder or hub name, best sentence-transformers/LaBSE.")
@click.option("--encoder-words", default=ENCODED_WORDS, metavar="N", show_default=True, help="To encode, per language.")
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
    from udict.base.settings import assignments

    if resume is not None:
        run = udict.resume(home, resume or options["name"], backend=options["backend"].removesuffix("auto"))
    else:
        configured_method, settings = _read_config(config)
        options["langs"] = options["langs"] or ""
        run = udict.train(
            home, method=method or configured_method, settings=settings | assignments(assigned), **options
        )
    _show_run(run)


def _read_config(file: Path | None) -> tuple[str, dict[str, Any]]:
    """The method and its settings, which stand at the top of the file or in a table `settings`."""
    from udict.base.settings import read_toml
    from udict.methods.base import DEFAULT_METHOD

    settings = read_toml(file) if file else {}
    method = settings.pop("method", DEFAULT_METHOD)
    if isinstance(settings.get("settings"), dict):
        table = settings.pop("settings")
        settings |= table
    return method, settings


def _show_run(run: Run) -> None:
    record = udict.record_of(run)
    if record.validation:
        score_tables.show_held_out(record.validation)
        output.line()
    if record.unaligned:
        output.line(f"Not aligned: {', '.join(record.unaligned)}")
        output.line("Between languages that have not aligned, only the dictionaries answer, and any texts.")
    output.line(f"Run {run.name}: {', '.join(run.languages)} by {record.method} on {record.backend}")


@root.main.command()
@click.argument("name", required=False)
@root.as_json
def methods(name: str | None, as_json: bool) -> None:
    """List the methods, or one method's settings."""
    found = udict.list_methods(name)
    if as_json:
        output.print_json(found)
    elif name:
        (method,) = found
        output.lines(output.filled([method["summary"]], ""))
        output.line()
        settings = ([key, *entry.values()] for key, entry in method["settings"].items())
        output.table(["Setting", "Default", "Meaning"], settings, wrap=True)
    else:
        output.table(["Method", "Summary"], ([entry["name"], entry["summary"]] for entry in found), wrap=True)
