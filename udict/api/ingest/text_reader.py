"""`udict ingest text`. The help loads this module, so the work is imported only when it is asked for."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from udict.api.ingest.reader import ENCODING, Option, Reader

if TYPE_CHECKING:
    from udict.api.home.home import Home
    from udict.api.ingest.outcomes import IngestedText


class ParallelText(Reader):
    """Add a text, a sentence a line, plain or compressed.

    Texts of one --name translate each other: by a first column of ids, before a tab, or else line by line.
    """

    name = "text"
    location = "FILE|URL"
    options = (
        Option("lang", "The language of the text.", "wol", required=True),
        Option("name", "The same for a text and its translations.", "NAME", required=True),
        Option("replace", "Take the place of another file's text with this name and language.", type=bool),
        ENCODING,
    )

    def ingest(
        self,
        home: Home,
        location: str | Path,
        *,
        lang: str,
        name: str,
        replace: bool = False,
        encoding: str | None = None,
    ) -> IngestedText:
        from udict.api.ingest.texts import ingest_text

        return ingest_text(home, location, lang=lang, name=name, replace=replace, encoding=encoding)
