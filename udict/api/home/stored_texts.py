"""Opening the texts that a home has."""

from collections.abc import Sequence
from functools import partial

from udict.api.home.home import Home
from udict.base.errors import UdictError, unknown
from udict.base.languages import own_name
from udict.model.cache import ArrayCache
from udict.parallel.library import Edition, Library
from udict.parallel.text import Text
from udict_db import texts
from udict_db.texts import StoredText


def list_texts(home: Home) -> list[StoredText]:
    """By name, and then by language."""
    with home.read() as connection:
        return texts.every(connection)


def open_library(home: Home) -> Library:
    """No text is read before it is needed, and alignments are kept in the cache."""
    editions = [
        Edition(found.name, found.language, found.checksum, found.tokens, partial(open_text, home, found))
        for found in list_texts(home)
    ]
    return Library(editions, ArrayCache(home.cache / "arrays", "texts").get, home.reporter)


def open_text(home: Home, stored: StoredText) -> Text:
    return Text.open(home.checked_folder("texts", stored.checksum))


def choose_texts(stored: Sequence[StoredText], name: str, lang: str | None) -> list[StoredText]:
    """Those of a name: in one language, or in all."""
    named = [found for found in stored if found.name == name]
    if not named:
        raise unknown("text", name, dict.fromkeys(found.name for found in stored), "add it with `udict ingest text`")
    chosen = [found for found in named if lang is None or own_name(found.language) == own_name(lang)]
    if not chosen:
        raise UdictError(f"The text '{name}' is not in {lang}, only in {', '.join(found.language for found in named)}.")
    return chosen
