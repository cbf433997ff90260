"""The contract for a format: a subclass of `Reader`, registered in the entry point group `udict.readers`.

`udict ingest --help` loads every reader, so the database and the arrays are imported only once one is used.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from udict.base import plugins
from udict.base.errors import UdictError

if TYPE_CHECKING:
    from udict.api.home.home import Home
    from udict.api.ingest.contents import Content
    from udict.api.ingest.inputs import Input
    from udict.api.ingest.outcomes import Ingested
    from udict.data.volumes import AnyLexicon
    from udict.formats.addresses import Address

    Read = AnyLexicon | Content | Iterable[AnyLexicon | Content]


@dataclass(frozen=True)
class Option:
    """An option of `udict ingest NAME`. It reaches the reader as a keyword argument, with _ for -."""

    name: str
    help: str
    metavar: str | None = None
    type: type | Sequence[str] = str  # bool makes a flag; a sequence lists the choices
    default: Any = None
    required: bool = False


ENCODING = Option("encoding", "Of a file that is not UTF-8, such as cp1252.", "NAME")
SKIP_BAD = Option("skip-bad", "Count the rows that cannot be read, instead of stopping.", type=bool)
LICENCE = Option("licence", "To keep with the entries, where the file states none.", "TEXT")


class Reader:
    """A format that `udict ingest NAME` reads. The class's docstring is the command's help.

    Most formats implement only `read`. One that needs more than a path implements `read_input` in its place.
    Options come by keyword; the `*_args` only let a type checker accept an override that names its own.
    """

    name: str = ""
    """The name of its entry point; set by udict."""

    location: ClassVar[str] = "PATH|URL"
    """How the help shows the argument. In [brackets], it may be left out; with ..., there may be several."""

    options: ClassVar[Sequence[Option]] = (
        Option("name", "The dictionary to add to. Default: the format's name.", "NAME"),
    )

    citation: ClassVar[str | None] = None
    """Kept with a dictionary that this reader begins."""

    rechecks: ClassVar[bool] = True
    """Whether a cached download is compared with the server's file, which may have been corrected since."""

    files_name_languages: ClassVar[bool] = True
    """If so, a file that is read with the same options and gives other languages counts as corrected."""

    def check_options(self, *_args: Any, **options: Any) -> None:
        """Raise `UdictError` for options that are wrong, before anything is fetched."""

    def locate(self, home: Home, location: Any, *_args: Any, **options: Any) -> Sequence[str | Path | Address]:
        """What to read: by default what the user named. A format with a public copy gives that for None."""
        if not location:
            raise UdictError(f"Name the file to read, as in `udict ingest {self.name} FILE`.")
        return list(dict.fromkeys(location)) if isinstance(location, list | tuple) else [location]

    def read(self, path: Path, *_args: Any, **options: Any) -> Read:
        """The content of a file or folder. Raise `UdictError`, with the file and the line, for bad input."""
        raise UdictError(f"The reader '{self.name}' implements neither read nor ingest.")

    def read_input(self, given: Input, *_args: Any, **options: Any) -> Read:
        """The same for a reader that streams, looks into archives or has notes for the user."""
        return self.read(given.path, **options)

    def ingest(self, home: Home, location: Any, *_args: Any, **options: Any) -> Ingested:
        """Fetch and read each input, and store all in one transaction, in place of what they gave before."""
        from udict.api.ingest.inputs import Input
        from udict.api.ingest.storing import Delivery

        self.check_options(**options)
        places = self.locate(home, location, **options)
        name = options.pop("name", None)
        delivery = Delivery(home, self.name, name, self._reading(options), self.citation)
        with ExitStack() as storing, ExitStack() as inputs:
            for place in places:
                given = inputs.enter_context(Input(home, place, recheck=self.rechecks, until=storing))
                delivery.add(given, self.read_input(given, **options))
            if not delivery.still_reads:
                inputs.close()  # a download that was read well counts as cached, even if storing is refused
            return delivery.store()

    def _reading(self, options: dict[str, Any]) -> str | None:
        """A checksum of the way in which files are read."""
        from udict.base.files import checksum

        if not self.files_name_languages:
            return None
        # The command line passes every default, and a program need not.
        defaults = {option.name.replace("-", "_"): option.default for option in self.options}
        chosen = {key: value for key, value in options.items() if value not in (defaults.get(key), None, False)}
        return checksum([ascii((self.name, sorted(chosen.items()))).encode()])


def get_reader(name: str) -> Reader:
    kind = plugins.load("reader", name, Reader)
    try:
        reader = kind()
    except Exception as error:
        raise plugins.unusable("reader", name, error) from error
    reader.name = name
    return reader
