"""What the pairs say about the vectors before any training: which pairs are unusable, and whose fault that is."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.vectors import MISSING, Rows, Vectors

_COMMON_WORDS = 5000
_COMMONEST_WORDS = 500
_FEWEST_WORDS = 50
# Italian vectors have a translation for 97% of common English words, and a dictionary of 1,000 pairs lists 30% of
# their commonest words. Spanish vectors in their place reach about 20% and 10%.
_LEAST_REACH = 1 / 3
_LEAST_LISTED = 0.2


@dataclass(frozen=True)
class Column:
    """One side of a list of pairs."""

    words: Sequence[str]  # distinct
    places: Rows  # of each pair's word among them
    rows: Rows  # of each pair's word in the vectors, or MISSING

    @classmethod
    def of(cls, words: Sequence[str], vectors: Vectors, places: Rows | None = None) -> "Column":
        places = np.arange(len(words)) if places is None else places
        return cls(words, places, vectors.find(words)[places])

    @property
    def phrases(self) -> np.ndarray:
        return np.array([" " in word for word in self.words], bool)[self.places]


@dataclass
class _Side:
    """How well one language's vectors cover its side of the pairs."""

    asked: set[int] = field(default_factory=set)  # the other language's common words that have a translation here
    reached: set[int] = field(default_factory=set)  # and one that has a vector
    listed: set[int] = field(default_factory=set)  # this language's commonest words that are in some pair

    def add(self, own: Column, other: Column) -> None:
        for place in np.flatnonzero((other.rows != MISSING) & (other.rows < _COMMON_WORDS) & ~own.phrases).tolist():
            # A name that is spelt the same in both has a vector in nearly any language.
            if own.words[own.places[place]].lower() != other.words[other.places[place]].lower():
                self.asked.add(other.rows[place])
                if own.rows[place] != MISSING:
                    self.reached.add(other.rows[place])
                    if own.rows[place] < _COMMONEST_WORDS:
                        self.listed.add(own.rows[place])


@dataclass
class LinkSurvey:
    """Of one language pair."""

    link: LanguagePair
    unusable: Counter[str] = field(default_factory=Counter)  # pairs, by what they lack
    sides: defaultdict[str, _Side] = field(default_factory=lambda: defaultdict(_Side))

    def add(self, first: Column, second: Column, scored: np.ndarray | bool = True) -> None:
        """`scored` marks the pairs whose score is above zero."""
        a, b = self.link
        self.sides[a].add(first, second)
        self.sides[b].add(second, first)
        lacks_first = first.rows == MISSING
        lacks_second = second.rows == MISSING
        phrases = (lacks_first & first.phrases) | (lacks_second & second.phrases)
        reasons = {
            f"no vector in {a}": lacks_first & ~lacks_second & ~phrases,
            f"no vector in {b}": lacks_second & ~lacks_first & ~phrases,
            "no vector in either": lacks_first & lacks_second & ~phrases,
            "a phrase": phrases,
            "a score of 0 or less": ~lacks_first & ~lacks_second & np.logical_not(scored),
        }
        self.unusable += Counter({reason: int(which.sum()) for reason, which in reasons.items()})


@dataclass
class Survey:
    """Of all the pairs that a run is offered."""

    links: dict[LanguagePair, LinkSurvey] = field(default_factory=dict)

    def of(self, link: LanguagePair) -> LinkSurvey:
        return self.links.setdefault(link, LinkSurvey(link))

    def unusable(self) -> dict[str, dict[str, int]]:
        return {",".join(link): dict(found.unusable) for link, found in self.links.items() if found.unusable}

    def doubts(self, vectors: Mapping[str, Vectors]) -> dict[str, str]:
        """The languages whose vectors no dictionary bears out, each with the reason."""
        return {lang: doubt for lang, own in vectors.items() if (doubt := self._doubt(lang, own))}

    def _doubt(self, lang: str, vectors: Vectors) -> str | None:
        sides = [found.sides[lang] for link, found in self.links.items() if lang in link]
        telling = [side for side in sides if len(side.asked) >= _FEWEST_WORDS]
        if not telling:
            return None
        reach = max(len(side.reached) / len(side.asked) for side in telling)
        listed = max(len(side.listed) for side in sides) / min(len(vectors), _COMMONEST_WORDS)
        if reach >= _LEAST_REACH or listed >= _LEAST_LISTED:
            return None
        return (
            f"its vectors lack the translations of {1 - reach:.0%} of common words, so they seem to be of another "
            f"language or spelling than its dictionary; ingest vectors of {lang} with --default"
        )
