"""The contract for a data source: a subclass of `Reader`, registered in the entry point group `udict.readers`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from udict.base.errors import UdictError

if TYPE_CHECKING:
    from udict.api.home.home import Home
    from udict.api.ingest.lists import IngestedDictionary
    from udict.api.ingest.vectors import IngestedVectors
    from udict.data.lexicon import Lexicon


@dataclass(frozen=True)
class Option:
    """An option of `udict ingest NAME`. It reaches the reader as a keyword argument, with _ for -."""

    name: str
    help: str
    metavar: str | None = None
    type: type | Sequence[str] = str  # bool makes a flag; a sequence lists the choices
    default: Any = None
    required: bool = False


class Reader:
    """A format that `udict ingest NAME` reads. The class's docstring is the command's help.

    A dictionary format implements `read`. A source that needs more, such as downloads, overrides `ingest`.
    """

    name: str = ""
    """The name of its entry point; set by udict."""

    location: ClassVar[str] = "PATH|URL"
    """How the help shows the argument; in [brackets], it may be left out."""

    options: ClassVar[Sequence[Option]] = (
        Option("name", "The dictionary to add to. Default: the format's name.", "NAME"),
    )

    def read(self, path: Path, **options: Any) -> Lexicon:
        """The content of a file or folder. Raise `UdictError`, with the file and the line, for bad input."""
        raise UdictError(f"The reader '{self.name}' implements neither read nor ingest.")

    def ingest(self, home: Home, location: Any, **options: Any) -> IngestedDictionary | IngestedVectors:
        """Fetch the location if it is a URL, read it, and store it in place of what it gave before."""
        from udict.api.ingest.fetching import fetched
        from udict.api.ingest.lists import store_lexicon
        from udict.api.ingest.origins import origin_of
        from udict.base.files import checksum

        name = options.pop("name", None) or self.name
        with fetched(home, location, recheck=True) as path:
            lexicon = self.read(path, **options)
        # The command line passes every default, and a program need not.
        defaults = {option.name.replace("-", "_"): option.default for option in self.options}
        chosen = {key: value for key, value in options.items() if value not in (defaults.get(key), None, False)}
        reading = checksum([ascii((self.name, sorted(chosen.items()))).encode()])
        return store_lexicon(home, lexicon, name, origin_of(location, reading))
