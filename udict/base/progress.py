"""How long jobs tell of their progress, without knowing who listens."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Reporter:
    """Sends messages to the logger `udict` and ignores progress. The command line's subclass draws both."""

    def say(self, message: str) -> None:
        logging.getLogger("udict").info("%s", message)

    def warn(self, message: str) -> None:
        logging.getLogger("udict").warning("%s", message)

    @contextmanager
    def task(self, description: str, total: int | None = None) -> Iterator[Advance]:
        """Yield a function to call with each amount of work done, of `total` in all."""
        yield lambda amount: None


class _Silent(Reporter):
    def say(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        pass


QUIET = Reporter()
SILENT = _Silent()  # for trials, whose messages would repeat those of the real work
