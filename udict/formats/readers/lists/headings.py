"""What a column's heading says that it holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from udict.base.facts import read_facts
from udict.base.languages import labels, named_language

_LONGEST = 60
_LONGEST_NAME = 3  # words
_UNNAMED = re.compile(r"(column|col|field|unnamed|var|v) ?[0-9]+")


@dataclass(frozen=True)
class Heading:
    text: str = ""
    language: str | None = None
    role: str | None = None  # a key of headings.toml's roles, or `unnamed`
    is_plain: bool = False  # it names a language, and says nothing more
    is_code: bool = False  # by so few letters that they may mean something else


NO_HEADING = Heading()


class HeadingReader:
    def __init__(self, languages: Sequence[str] = ()) -> None:
        """Of the `languages` that are asked for, every code and name counts. With none, any language's does."""
        names = {lang: labels(lang, languages) for lang in languages}
        self._asked = {
            label: lang
            for lang, own in names.items()
            for label in own
            if label == lang or sum(label in other for other in names.values()) == 1
        }

    def __call__(self, text: str) -> Heading:
        if len(text) > _LONGEST:
            return Heading(text)
        bare = text.strip("*_: ")
        words = re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", bare).lower())
        role = _roles().get(" ".join(words)) or ("unnamed" if _UNNAMED.fullmatch(" ".join(words)) else None)
        is_ambiguous = role and bare.lower() not in ("id", "no")  # these two are left to the column's content
        if not (is_ambiguous and bare.lower() not in self._asked) and (lang := self._language(bare.lower())):
            return Heading(text, lang, role, is_plain=True, is_code=len(bare) <= 3)
        return Heading(text, role=role) if role else self._compound(text, words)

    def _compound(self, text: str, words: list[str]) -> Heading:
        """Such as `Italian (pronunciation)`, `gloss_en` or `Notes 2`."""
        for length in range(min(len(words), _LONGEST_NAME), 0, -1):
            for start in range(len(words) - length + 1):
                name = " ".join(words[start : start + length])
                if name not in _roles() and (lang := self._language(name, is_part=True)):
                    rest = _telling(words[:start] + words[start + length :])
                    return Heading(text, lang, _role_of(rest), is_plain=not rest, is_code=len(name) <= 3)
        return Heading(text, role=_roles().get(" ".join(word for word in words if not word.isdecimal())))

    def _language(self, label: str, *, is_part: bool = False) -> str | None:
        if label in self._asked or not label:
            return self._asked.get(label)
        if self._asked:  # beside those, a code or a small language's name is far more likely a word
            return named_language(label, major=True) if len(label) > 3 else None
        return named_language(label, major=is_part and len(label) > 3)


@cache
def known_words(kind: str) -> frozenset[str]:
    return frozenset(read_facts("formats/readers/lists/headings.toml")["words"][kind].split())


@cache
def _roles() -> dict[str, str]:
    roles = read_facts("formats/readers/lists/headings.toml")["roles"]
    return {heading.strip(): role for role, headings in roles.items() for heading in headings.split(",")}


def _telling(words: list[str]) -> list[str]:
    return [word for word in words if word not in known_words("fillers") and not word.isdecimal()]


def _role_of(words: list[str]) -> str | None:
    """Of a column that its heading also gives a language. It holds no words of that language if any part says so."""
    roles = [_roles().get(" ".join(words)), *map(_roles().get, words)]
    return "other" if "other" in roles else next(filter(None, roles), None)
