"""A dictionary as it is published."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from udict.base.languages import LanguagePair, two_letter_code

PREDICTED = "predicted"
AS_WRITTEN = "udict"  # marks an entry whose texts are each one word, whatever commas and brackets they have
CREDITS_HEADING = "Sources:"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Equivalent(NamedTuple):
    word: str
    confidence: float | None = None  # of a prediction, where it has one
    sources: tuple[str, ...] = ()


class Sense(NamedTuple):
    equivalents: Sequence[Equivalent]
    gloss: str | None = None
    part: str | None = None
    is_predicted: bool = False  # no dictionary and no person vouches for its words


class Example(NamedTuple):
    sentence: str
    translation: str


class Article(NamedTuple):
    headword: str
    senses: Sequence[Sense]
    example: Example | None = None


class Credit(NamedTuple):
    name: str
    sources: Sequence[str]
    licences: Sequence[str]
    citation: str | None = None

    def __str__(self) -> str:
        sources = f" ({', '.join(self.sources)})" if self.sources and list(self.sources) != [self.name] else ""
        licence = "; ".join(self.licences).rstrip(".") or "no licence stated"
        return f"{self.name}{sources}: {licence}." + (f" {self.citation}" if self.citation else "")


class Book(NamedTuple):
    title: str
    languages: LanguagePair
    articles: Sequence[Article]
    credits: Sequence[Credit]

    @property
    def tags(self) -> list[str]:
        """The two languages, as BCP 47 names them."""
        return [two_letter_code(lang) or lang for lang in self.languages]

    @property
    def acknowledgement(self) -> str:
        return " ".join([CREDITS_HEADING, *map(str, self.credits)])


def writable(text: str) -> str:
    """Without the control codes that XML cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", text)
