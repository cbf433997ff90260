"""Listing and searching the languages of a home."""

from dataclasses import dataclass

from anyascii import anyascii

from udict.api.answers.witnesses import Witnesses
from udict.api.home.home import Home
from udict.api.home.stored_texts import list_texts
from udict.base.errors import UdictError
from udict.base.languages import english_name, language, own_name
from udict_db import vectors as vector_sets


@dataclass(frozen=True)
class Language:
    code: str
    name: str  # in English, where ISO 639-3 has one
    own_name: str | None  # what a dictionary calls it
    words: int  # in the dictionaries or its largest text, or else in its vectors
    vectors: int  # the words of its default set
    evidence: list[str]  # the kinds that know it


def list_languages(home: Home, search: str = "") -> list[Language]:
    """Those whose code or name holds `search`, or all: the one that it names first, and then the largest."""
    return languages_of(Witnesses(home), search)


def languages_of(witnesses: Witnesses, search: str = "") -> list[Language]:
    home = witnesses.home
    with home.read() as connection:
        vectors = {found.language: found.words for found in vector_sets.every(connection) if found.is_default}
    sizes = witnesses.network.vocabulary_sizes()
    own_names = witnesses.network.language_names()
    written = {own_name(text.language): text.words for text in sorted(list_texts(home), key=lambda text: text.words)}
    with_vectors = {*vectors, *witnesses.languages_of_runs}
    codes = with_vectors | {*sizes, *written} - set(map(own_name, with_vectors))
    meant = _named_by(search, codes)
    wanted = _plain(search)

    found = []
    for code in codes:
        name = english_name(code)
        native = own_names.get(own_name(code))
        if code == meant or wanted in _plain(f"{code} {name or ''} {native or ''}"):
            kinds = [kind.name for kind in witnesses.predictor(code, code).kinds if kind.knows(code)]
            words = max(sizes[own_name(code)], written.get(own_name(code), 0)) or vectors.get(code, 0)
            found.append(Language(code, name or native or code, native, words, vectors.get(code, 0), kinds))
    return sorted(found, key=lambda entry: (entry.code != meant, -entry.words, entry.code))


def _named_by(search: str, codes: set[str]) -> str | None:
    try:
        return language(search, codes) if search else None
    except UdictError:  # it is a part of a name
        return None


def _plain(text: str) -> str:
    return anyascii(text).lower().strip()
