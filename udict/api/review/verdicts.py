"""Giving, undoing and listing verdicts. Each function has committed its change by the time that it returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from udict.api.home.home import Home
from udict.api.home.stored_languages import stored_languages
from udict.base import limits
from udict.base.errors import UdictError, excerpt
from udict.base.languages import LanguagePair, language_pair, own_name
from udict.base.text import UNPRINTABLE
from udict.data.words import fold
from udict_db import verdicts
from udict_db.verdicts import Pair, StoredVerdict

Names = str | Iterable[str]
_COLUMNS = dict.fromkeys(("source language", "word", "target language", "translation", "verdict", "date"), str)


class Judgement(NamedTuple):
    word: str
    translation: str
    is_accepted: bool


@dataclass(frozen=True)
class Verdict:
    source: str
    word: str
    target: str
    translation: str
    verdict: str  # accepted or rejected
    created: str  # UTC, in ISO 8601


def accept(home: Home, word: str, translation: str, langs: Names, *, instead_of: str | None = None) -> None:
    """Accept a pair, exactly as it is written. With `instead_of`, that translation is rejected in the same step."""
    wrong = [Judgement(word, instead_of, False)] if instead_of and instead_of != translation else []
    _judge(home, langs, [*wrong, Judgement(word, translation, True)])


def reject(home: Home, word: str, translation: str, langs: Names) -> None:
    """Reject a pair, whichever dictionary or evidence gives it."""
    _judge(home, langs, [Judgement(word, translation, False)])


def undo(home: Home, word: str, translation: str, langs: Names) -> Verdict | None:
    """Take back a pair's latest verdict. Returns the earlier one that then holds, if there is one."""
    link = language_pair(langs, stored_languages(home))
    pair = _pair(link, word, translation)
    with home.write() as connection:
        standing = verdicts.current(connection)
        alike = [found for found in standing.values() if _form(found.pair) == _form(pair)]
        if not alike:
            raise UdictError(
                f"There is no verdict on {excerpt(word)} = {excerpt(translation)}; see `udict review list`."
            )
        undone = standing.get(pair, alike[-1])
        verdicts.undo(connection, undone)
        earlier = verdicts.current(connection).get(undone.pair)
    return _shown(earlier, link[0]) if earlier else None


def list_verdicts(home: Home, langs: Names | None = None) -> list[Verdict]:
    """Those that hold, oldest first: all, or those between two languages, turned as these are."""
    link = language_pair(langs, stored_languages(home)) if langs else None
    with home.read() as connection:
        standing = verdicts.current(connection).values()
    wanted = set(map(own_name, link or ()))
    chosen = (found for found in standing if not link or set(map(own_name, found.pair[::2])) == wanted)
    return [_shown(found, link[0] if link else found.pair[0]) for found in chosen]


def export_verdicts(home: Home, output: str | Path, langs: Names | None = None) -> int:
    """Write them as a table that `ingest pairs` takes back. Returns their number."""
    from udict.formats.writers.tables import write_table

    return write_table(Path(output), _COLUMNS, (list(vars(found).values()) for found in list_verdicts(home, langs)))


def store_judgements(connection: Connection, link: LanguagePair, judgements: Sequence[Judgement]) -> int:
    """Returns how many changed anything. Of several on one pair, the last counts."""
    standing = verdicts.current(connection)
    wanted = {_pair(link, one.word, one.translation): one.is_accepted for one in judgements}
    fresh = [
        (pair, is_accepted)
        for pair, is_accepted in wanted.items()
        if pair not in standing or standing[pair].is_accepted != is_accepted
    ]
    verdicts.add(connection, fresh)
    return len(fresh)


def _judge(home: Home, langs: Names, judgements: Sequence[Judgement]) -> None:
    link = language_pair(langs, stored_languages(home))
    with home.write() as connection:
        store_judgements(connection, link, judgements)


def _pair(link: LanguagePair, word: str, translation: str) -> Pair:
    for text in (word, translation):
        if not text.strip() or UNPRINTABLE.search(text) or len(text.encode()) > limits.WORD_BYTES:
            raise UdictError(
                f"{excerpt(text)} cannot be a word: it needs 1 to {limits.WORD_BYTES:,} bytes on one line."
            )
    if own_name(link[0]) == own_name(link[1]):
        raise UdictError(f"{link[0]} and {link[1]} are one language; name two.")
    first, second = sorted(zip(link, (word, translation), strict=True))
    return *first, *second


def _form(pair: Pair) -> Pair:
    return pair[0], fold(pair[1], pair[0]), pair[2], fold(pair[3], pair[2])


def _shown(stored: StoredVerdict, source: str) -> Verdict:
    ours, theirs = stored.pair[:2], stored.pair[2:]
    if own_name(ours[0]) != own_name(source):
        ours, theirs = theirs, ours
    return Verdict(
        *ours, *theirs, "accepted" if stored.is_accepted else "rejected", f"{stored.created:%Y-%m-%dT%H:%M:%SZ}"
    )
