"""Results to standard output, progress and messages to standard error. Users' text is never markup."""

import json
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from udict.base.progress import Advance, Reporter
from udict.base.text import UNPRINTABLE, percent, plain

if TYPE_CHECKING:
    from rich.progress import Progress

WIDTH = 80
_PIPE_WIDTH = 10_000  # a program that reads a table should get each row whole
_LOG_SECONDS = 15
_MOST_DRAWN_ROWS = 300  # rich takes a second for two thousand


def line(text: object = "") -> None:
    click.echo(plain(text))


def lines(ready: Iterable[str]) -> None:
    """Write lines that are `plain` already, as those of `filled` are."""
    click.echo("\n".join(ready))


def notes(*sentences: str) -> None:
    """Explain the terms of what was just shown."""
    if sentences:
        line()
    for sentence in sentences:
        lines(filled(sentence.split(" "), "", indent="  "))


def filled(pieces: Iterable[str], start: str, indent: str | None = None) -> Iterator[str]:
    """Lines of at most `WIDTH` columns: `start`, then the pieces, which by default line up under the first.

    A piece that is too long for a line breaks at its spaces. A word is never cut.
    """
    indent = " " * len(start) if indent is None else indent
    text = start
    used = len(start)
    gap = ""
    for piece in map(plain, pieces):
        for part in piece.split(" ") if len(indent) + _columns(piece) > WIDTH else [piece]:
            width = _columns(part)
            if gap and used + 1 + width > WIDTH:
                yield text
                text = indent
                used = len(indent)
                gap = ""
            text += gap + part
            used += len(gap) + width
            gap = " "
    yield text


def _columns(text: str) -> int:
    """Chinese characters take two columns of a terminal, and combining marks none."""
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in spacing)


def share(fraction: float) -> str:
    return f"{percent(fraction)}%"


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, default=str)
    sys.stdout.write(UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")


def table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None, *, wrap: bool = False
) -> None:
    """A heading that starts with > is that of a column aligned to the right.

    Cells wrap to the width of a terminal. Elsewhere they do so only with `wrap`, which is for tables of sentences.
    """
    cells = [[plain(f"{cell:,}" if type(cell) is int else cell) for cell in row] for row in rows]
    if len(cells) > _MOST_DRAWN_ROWS and not title:
        lines(_padded(headings, cells))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in headings:
        name = Text(plain(heading.removeprefix(">"), keep="\n"))
        drawn.add_column(name, justify="right" if heading.startswith(">") else "left", overflow="fold")
    for row in cells:
        drawn.add_row(*map(Text, row))
    console = Console()
    if not sys.stdout.isatty():
        console.width = WIDTH if wrap else _PIPE_WIDTH
    with console.capture() as captured:
        if title:
            console.print(Text(plain(title), "bold"))
        console.print(drawn)
    lines(row.rstrip() for row in captured.get().splitlines())


def _padded(headings: Sequence[str], cells: Sequence[Sequence[str]]) -> Iterator[str]:
    """The lines of a `table` whose cells never wrap."""
    names = [plain(heading.removeprefix(">")) for heading in headings]
    widths = [max(map(_columns, column)) for column in zip(names, *cells, strict=True)]

    def joined(row: Sequence[str]) -> str:
        gaps = (" " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True))
        parts = zip(headings, row, gaps, strict=True)
        return "  ".join(gap + cell if heading.startswith(">") else cell + gap for heading, cell, gap in parts).rstrip()

    yield joined(names)
    yield "─" * (sum(widths) + 2 * (len(widths) - 1))
    yield from map(joined, cells)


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
        progress = self._progress or _progress_bars()
        self._progress = progress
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
        done = 0
        last = time.monotonic()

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
