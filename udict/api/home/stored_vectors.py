"""Choosing among the vector sets that a home has."""

from collections.abc import Iterable, Mapping, Sequence

from udict.api.home.home import Home
from udict.base.errors import UdictError, unknown
from udict.base.languages import language
from udict_db import vectors as vector_sets
from udict_db.vectors import VectorSet

Choices = str | Iterable[str] | Mapping[str, str]


def choose_vectors(home: Home, languages: Sequence[str], choices: Choices = ()) -> dict[str, VectorSet]:
    """The sets of the languages that have any: the default, or what `choices` names as NAME or LANG=NAME."""
    sets_of = _sets_by_language(home, languages)
    specific, general = _parse(choices, languages)
    names = sorted({name for own in sets_of.values() for name in own})
    for name in general:
        if name not in names:
            raise unknown("vector set", name, names, "add it with `udict ingest vectors`")
    chosen = {}
    for lang, own in sets_of.items():
        wanted = [specific[lang]] if lang in specific else general
        if found := _choose(lang, own, wanted):
            chosen[lang] = found
    return chosen


def _sets_by_language(home: Home, languages: Sequence[str]) -> dict[str, dict[str, VectorSet]]:
    """A language with no set of its own takes those under another of its names, unless that is asked for too."""
    with home.read() as connection:
        stored = vector_sets.every(connection)
    with_sets = {found.language for found in stored}
    sets_of = {}
    for lang in languages:
        stored_as = lang if lang in with_sets else language(lang, with_sets - set(languages))
        sets_of[lang] = {found.name: found for found in stored if found.language == stored_as}
    return sets_of


def _parse(choices: Choices, languages: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The names that are given for one language, by language, and those that are given for all."""
    if isinstance(choices, Mapping):
        choices = [f"{lang}={name}" for lang, name in choices.items()]
    elif isinstance(choices, str):
        choices = [choices]
    parsed = [text.rpartition("=") for text in choices]
    specific = {language(code, languages): name for code, _, name in parsed if code}
    if strangers := specific.keys() - set(languages):
        raise UdictError(f"--vectors names {min(strangers)}, which is not among the languages {', '.join(languages)}.")
    return specific, [name for code, _, name in parsed if not code]


def _choose(lang: str, own: Mapping[str, VectorSet], wanted: Sequence[str]) -> VectorSet | None:
    if not wanted:
        return next((found for found in own.values() if found.is_default), None)
    for name in wanted:
        if name in own:
            return own[name]
    remedy = f"choose its set with --vectors {lang}=NAME from {', '.join(own)}" if own else "ingest it first"
    raise UdictError(f"{lang} has no vector set '{wanted[0]}'; {remedy}.")
