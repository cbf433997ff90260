"""The words in a vector file's keys, which may be marked with a language, a part of speech or a word's beginning."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from udict.base.languages import tagged_language

_WITH_LANGUAGE = re.compile(r"(?:/c/([a-z]{2,3})/|([a-z]{2,3}):)(.+)")
_ROW_WITH_LANGUAGE = re.compile(rb"^(?:/c/[a-z]{2,3}/|[a-z]{2,3}:)\S", re.MULTILINE)
_WITH_PART = re.compile(r"(.+)[_|]([A-Z]{1,6}\$?)")
_WORD_START = "▁"
_SAMPLE = 1000


class Marks(NamedTuple):
    remove: Callable[[str], str | None]  # None for a key that is no word of the language
    others: str = ""  # what those keys are


def has_many_languages(start: bytes) -> bool:
    """Whether a file's first rows name their language, so that the wanted one may lie anywhere in it."""
    first_row = start.partition(b"\n")[2]
    return first_row.startswith(b"/c/") or 2 * len(_ROW_WITH_LANGUAGE.findall(start)) > start.count(b"\n")


def find_marks(keys: Sequence[str], lang: str | None) -> Marks | None:
    """Those that a file's first `keys` have."""
    sample = keys[:_SAMPLE]

    def share(has_mark: Callable[[str], object]) -> float:
        return sum(map(bool, map(has_mark, sample))) / max(len(sample), 1)

    if lang and share(_WITH_LANGUAGE.fullmatch) > 0.8:
        return Marks(lambda key: _of_language(key, lang), "of other languages")
    tags = Counter(found[2] for found in map(_WITH_PART.fullmatch, sample) if found)
    if tags.total() > 0.8 * len(sample) and len(tags) < 60:
        return Marks(_without_part)
    if share(lambda key: key.startswith(_WORD_START)) > 0.15:
        return Marks(lambda key: key[1:] if key.startswith(_WORD_START) else None, "pieces within words")
    return None


def _of_language(key: str, lang: str) -> str | None:
    found = _WITH_LANGUAGE.fullmatch(key)
    return found[3] if found and tagged_language(found[1] or found[2]) == lang else None


def _without_part(key: str) -> str:
    found = _WITH_PART.fullmatch(key)
    return found[1].replace("::", "_") if found else key  # NLPL joins the words of a name by ::
