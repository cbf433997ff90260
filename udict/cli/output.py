"""Results to standard output, progress and messages to standard error. Users' text is never markup."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from udict.base.progress import Advance, Reporter
from udict.base.text import UNPRINTABLE, plain

if TYPE_CHECKING:
    from rich.progress import Progress

_LOG_SECONDS = 15


def line(text: object = "") -> None:
    click.echo(plain(text))


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, default=str)
    sys.stdout.write(UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """A heading that starts with > is that of a column aligned to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        drawn.add_column(
            Text(plain(heading.lstrip(">"))), justify="right" if heading[:1] == ">" else "left", overflow="fold"
        )
    for row in rows:
        drawn.add_row(*(Text(plain(f"{cell:,}" if type(cell) is int else cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)  # a pipe should get whole lines
    if title:
        console.print(Text(plain(title), "bold"))
    console.print(drawn)


class Terminal(Reporter):
    """Progress bars on a terminal; elsewhere, a line now and then."""

    def __init__(self) -> None:
        self._progress: Progress | None = None

    def say(self, message: str) -> None:
        print(plain(message), file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.say(f"Warning: {message}")

    @contextmanager
    def task(self, description: str, total: int | None = None) -> Iterator[Advance]:
        if not sys.stderr.isatty():
            yield self._logged(description, total)
            return
        progress = self._progress = self._progress or _progress_bars()
        task = progress.add_task(plain(description), total=total)
        progress.start()
        try:
            yield lambda amount: progress.advance(task, amount)
        finally:
            progress.remove_task(task)
            if not progress.tasks:
                progress.stop()
                self._progress = None

    def _logged(self, description: str, total: int | None) -> Advance:
        done, last = 0, time.monotonic()

        def advance(amount: int) -> None:
            nonlocal done, last
            done += amount
            if time.monotonic() > last + _LOG_SECONDS:
                last = time.monotonic()
                self.say(f"{description}: {done / total:.0%}" if total else f"{description}: {done:,}")

        return advance


def _progress_bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
