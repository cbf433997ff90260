"""The `udict` group, the options that commands share, and the one place where errors become messages."""

import errno
import gc
import io
import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

import udict
from udict.base.errors import UdictError, excerpt
from udict.base.text import plain
from udict.cli import output

_LARGE_BLOCK = 30 * 2**20
PATH = click.Path(path_type=Path)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
dicts = click.option(
    "--dict", "dicts", multiple=True, metavar="NAME", help="A dictionary; may be repeated. Default: all."
)
encoding = click.option("--encoding", metavar="NAME", help="Of a file that is not UTF-8, such as cp1252.")
backend = click.option(
    "--backend",
    default="auto",
    metavar="NAME[:DEVICE]",
    help="Default: UDICT_BACKEND, else a GPU that agrees with NumPy, else the CPU.",
)
vectors = click.option("--vectors", multiple=True, metavar="[LANG=]NAME", help="A vector set other than the default.")
seed = click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Default: 0.")
workers = click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Local processes. Default: one a core; one on a GPU."
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster instead.")
retrieval = click.option(
    "--retrieval",
    type=click.Choice(["combined", "ranked", "csls", "nn", "invsoftmax", "invrank"]),
    help="combined: all the evidence, as translate has it. The rest are a run's own; eval takes ranked, or csls.",
)
evidence = click.option("--evidence", default="", metavar="paths,space", help="The kinds to combine. Default: all.")
via = click.option("--via", default="", metavar="fra,deu", help="Add two-hop pairs through these languages.")
score_rule = click.option(
    "--score",
    type=click.Choice(["sum", "max"]),
    default="sum",
    help="sum: each source group's best quality, added up (the default). max: the best quality.",
)
min_score = click.option("--min-score", type=float, metavar="N", help="Leave out pairs that score less.")
run_option = click.option("--run", metavar="RUN", help="Default: the latest that has the languages.")


def langs(example: str, help: str, *, required: bool = True) -> Callable[[Any], Any]:
    return click.option("--langs", required=required, metavar=example, help=help)


def whole_numbers(_context: click.Context, _option: click.Parameter, text: str | None) -> list[int]:
    try:
        return [int(part) for part in text.split(",")] if text else []
    except ValueError:
        raise click.BadParameter("give whole numbers between commas, as in 1,5,10") from None


def test_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that say what to score."""
    options = [
        dicts,
        click.option("--dataset", metavar="NAME", help="Default: the run's own, if it has one."),
        click.option("--split", type=click.Choice(["test", "validation"]), default="test", help="Of the data set."),
        click.option("--test", type=PATH, metavar="FILE", help="A file of test pairs."),
        langs("eng,ita", "The test file's two columns, or the one language pair to score.", required=False),
        click.option(
            "--direction", type=click.Choice(["forward", "backward", "both"]), default="both", help="Default: both."
        ),
        retrieval,
        evidence,
        click.option(
            "--k",
            "-k",
            "ks",
            default="1,5,10",
            callback=whole_numbers,
            metavar="1,5,10",
            help="Score the best k answers, as P@k.",
        ),
        encoding,
        backend,
    ]
    for option in reversed(options):
        command = option(command)
    return command


class _Root(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UdictError as error:
            message = str(error)
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly when a reader such as `head` has had enough
                raise
            message = f"{error.strerror or error}."
            if error.filename:
                message = f"{error.filename}: {message}"
        except UnicodeEncodeError as error:
            message = f"{excerpt(error.object)} cannot be written as {error.encoding}; rename it."
        except MemoryError as error:
            cause = str(error).rstrip(".") or "Out of memory"
            message = f"{cause}; ingest fewer words with --limit, or choose another --backend."
        raise click.ClickException(plain(message, keep="\n"))


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option("--home", type=PATH, metavar="DIR", help="udict's folder. Default: UDICT_HOME, else your data folder.")
@click.option("--db", metavar="URL", help="A database. Default: UDICT_DB, else an SQLite file in the folder.")
@click.option("--offline", is_flag=True, envvar="UDICT_OFFLINE", help="Never download.")
@click.version_option(udict.__version__, prog_name="udict")
def main(home: Path | None, db: str | None, offline: bool) -> None:
    """Translate words between any two languages, also where no dictionary joins them.

    Start with `udict demo`. For real data, run `udict ingest panlex`, then `udict translate`.
    `udict train` makes its answers better.
    """
    gc.set_threshold(50_000)  # imports make many objects and no garbage, and looking for it slows the start
    # After a product, OpenBLAS's threads spin for 2^this cycles. By default they hold the cores that ours need next.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # Once glibc has freed so large a block, it uses smaller ones again instead of mapping new pages.
    bytes(_LARGE_BLOCK)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's default encoding may lack most of the world's letters
        sys.stdout.reconfigure(encoding="utf-8")


def with_home(command: Callable[..., None]) -> Callable[..., None]:
    """Pass a command the `Home` that the group's options name."""

    @wraps(command)
    def run(**options: Any) -> None:
        chosen = click.get_current_context().find_root().params
        with udict.Home(chosen["home"], chosen["db"], offline=chosen["offline"], reporter=output.Terminal()) as home:
            command(home, **options)

    return run
