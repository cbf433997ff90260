"""`udict ingest` as functions: one for any reader, and one with named arguments for each of udict's own."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, cast

from udict.api.dictionaries.partial_copies import DEFAULT_NAME
from udict.api.home.home import Home
from udict.api.ingest.built_in import Dinu, Panlex, WordVectors
from udict.api.ingest.outcomes import Ingested, IngestedDictionary, IngestedVectors, IngestedVerdicts
from udict.api.ingest.pair_lists import PairList
from udict.api.ingest.reader import get_reader
from udict.api.ingest.storing import Delivery
from udict.base.limits import DEFAULT_WORDS
from udict.data.lexicon import Lexicon


def ingest(
    home: Home, kind: str, location: str | Path | Sequence[str | Path] | None = None, **options: Any
) -> Ingested:
    """What `udict ingest KIND` does, for udict's own formats and for plugins'."""
    return get_reader(kind).ingest(home, location, **options)


def ingest_lexicon(home: Home, lexicon: Lexicon, *, name: str) -> IngestedDictionary:
    """Add any dictionary's content to the dictionary `name`. The same content again changes nothing."""
    return Delivery(home, reader="", name=name, lexicons=[(lexicon, None)]).store_dictionary()


def ingest_pairs(
    home: Home,
    file: str | Path | Sequence[str | Path],
    *,
    name: str,
    langs: str | Iterable[str] | None = None,
    columns: str | Sequence[str | int] | None = None,
    sheet: str | None = None,
    as_written: bool = False,
    split: str = "train",
    licence: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
) -> IngestedDictionary | IngestedVerdicts:
    """Add one or more word lists to the dictionary `name`, each in place of what the same file gave before.

    Rows that have a `verdict` are stored as verdicts.
    """
    result = PairList().ingest(
        home,
        file,
        name=name,
        langs=langs if langs is None or isinstance(langs, str) else list(langs),
        columns=columns,
        sheet=sheet,
        as_written=as_written,
        split=split,
        licence=licence,
        encoding=encoding,
        skip_bad=skip_bad,
    )
    return cast(IngestedDictionary | IngestedVerdicts, result)


def ingest_dinu(
    home: Home, location: str | Path | None = None, *, limit: int | None = DEFAULT_WORDS
) -> IngestedDictionary:
    """Add Dinu's training and test dictionaries and, where the folder or archive has them, its vectors."""
    return cast(IngestedDictionary, Dinu().ingest(home, location, limit=limit))


def ingest_panlex(
    home: Home,
    location: str | Path | None = None,
    *,
    langs: str | Iterable[str] | None = None,
    name: str = DEFAULT_NAME,
    replace: bool = False,
) -> IngestedDictionary:
    """Load every language of a copy of PanLex, or only add `langs` to those that are loaded.

    With no `location`, this is the copy that is already remembered, or else the public one.
    """
    return cast(IngestedDictionary, Panlex().ingest(home, location, langs=langs, name=name, replace=replace))


def ingest_vectors(
    home: Home,
    location: str | Path | None = None,
    *,
    lang: str,
    name: str | None = None,
    source: str | None = None,
    from_text: str | None = None,
    limit: int | None = DEFAULT_WORDS,
    words: str | Path | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
    default: bool = False,
    replace: bool = False,
) -> IngestedVectors:
    """Read the first `limit` vectors of a file or URL; with neither, fastText's `wiki` or `cc` vectors.

    Without `source`, that is `cc` for the languages whose Wikipedia text is not divided into words, and else `wiki`.
    With `from_text`, they are learnt from the text of that name instead.
    A language's first set is its default, unless a later one is given with `default`. With `replace`, a set of the
    same `name` gives way; runs that were trained on it keep it.
    """
    result = WordVectors().ingest(
        home,
        location,
        lang=lang,
        name=name,
        source=source,
        from_text=from_text,
        limit=limit,
        words=words,
        encoding=encoding,
        skip_bad=skip_bad,
        default=default,
        replace=replace,
    )
    return cast(IngestedVectors, result)
