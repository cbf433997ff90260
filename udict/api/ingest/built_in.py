"""udict's own data sources, registered as any plugin's are."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import udict
from udict.api.ingest.reader import Option, Reader
from udict.base import plugins

if TYPE_CHECKING:
    from udict.api.ingest.lists import IngestedDictionary
    from udict.api.ingest.vectors import IngestedVectors

_LIMIT = Option("limit", "Words to read; 0 for all. Default: 200000.", "N", int, 200_000)
_ENCODING = Option("encoding", "Of a file that is not UTF-8, such as cp1252.", "NAME")
_SKIP_BAD = Option("skip-bad", "Count the rows that cannot be read, instead of stopping.", type=bool)


def get_reader(name: str) -> Reader:
    kind = plugins.load("reader", name, Reader)
    try:
        reader = kind()
    except Exception as error:
        raise plugins.unusable("reader", name, error) from error
    reader.name = name
    return reader


def ingest(
    home: udict.Home, kind: str, location: str | Path | None = None, **options: Any
) -> IngestedDictionary | IngestedVectors:
    """What `udict ingest KIND` does, for udict's own formats and for plugins'."""
    return get_reader(kind).ingest(home, location, **options)


class Panlex(Reader):
    """Add PanLex: a CSV snapshot, PanLex Lite, the panlex-meanings tables or the Swadesh corpus.

    With no path it downloads the snapshot of September 2019 (1.3 GB). Every language is loaded, and the snapshot
    is not needed again. With --langs, keep it: further languages are loaded from it.
    """

    location = "[PATH|URL]"
    options = (
        Option("langs", "Load only these languages. Default: all.", "eng,ita,spa"),
        Option("name", "Of the dictionary. Default: panlex.", "NAME", default="panlex"),
        Option("replace", "Take the place of another copy with this name.", type=bool),
    )

    def ingest(self, home: udict.Home, location: Any, **options: Any) -> IngestedDictionary:
        return udict.ingest_panlex(home, location, **options)


class Dinu(Reader):
    """Add Dinu's English-Italian dictionaries, and its vectors where they are there.

    With no path it downloads the two dictionaries alone.
    """

    location = "[PATH|URL]"
    options = (_LIMIT,)

    def ingest(self, home: udict.Home, location: Any, **options: Any) -> IngestedDictionary:
        return udict.ingest_dinu(home, location, **options)


class PairList(Reader):
    """Add a list of pairs: text with any usual separator, or .xlsx."""

    location = "FILE"
    options = (
        Option("langs", "The languages of the two columns.", "eng,ita", required=True),
        Option("name", "The dictionary to add the pairs to.", "NAME", required=True),
        Option("split", "Default: train.", type=("train", "test"), default="train"),
        _ENCODING,
        _SKIP_BAD,
    )

    def ingest(self, home: udict.Home, location: Any, **options: Any) -> IngestedDictionary:
        return udict.ingest_pairs(home, location, **options)


class WordVectors(Reader):
    """Add word vectors, commonest word first.

    With no file it downloads fastText's, only as far as --limit.
    """

    location = "[FILE|URL]"
    options = (
        Option("lang", "The language of the words.", "eng", required=True),
        Option("name", "Of the vector set. Default: from the file's name.", "NAME"),
        Option("source", "What to download. Default: wiki, or cc where spaces divide no words.", type=("wiki", "cc")),
        _LIMIT,
        Option("words", "The words of a .npy matrix, one a line.", "FILE"),
        Option("default", "Make this the language's default set.", type=bool),
        Option("replace", "Take the place of a set with this name.", type=bool),
        _ENCODING,
        _SKIP_BAD,
    )

    def ingest(self, home: udict.Home, location: Any, **options: Any) -> IngestedVectors:
        return udict.ingest_vectors(home, location, **options)
