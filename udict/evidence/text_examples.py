"""The explanation of the evidence `text`: sentences in which both words are marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from udict.evidence.text_search import TextSearch
from udict.parallel.corpus import Passage
from udict.parallel.links import Links
from udict.parallel.tally import Tally


@dataclass(frozen=True)
class _Link:
    links: Links
    word: int
    translation: int

    @property
    def count(self) -> float:
        return self.links.count(self.word, self.translation)

    def __str__(self) -> str:
        occurrences = int(self.links.source_totals[0][self.word])
        word = self.links.source.words[self.word]
        translation = self.links.target.words[self.translation]
        return f"{word} is aligned with {translation} in {round(self.count, 1) or 0.1:,g} of its {occurrences:,} places"


def explanation(search: TextSearch, query: int, candidate: str) -> dict[str, Any]:
    """By the pair's own links; failing those, by a related form's, or through a third language."""
    translation = int(search.links.target.find([candidate])[0])
    chain = next(_chains(search, query, translation), [])
    examples = [
        described_example(link.links, *pair)
        for link in chain
        for pair in link.links.examples(link.word, link.translation)
    ]
    because = ", and ".join(map(str, chain)) or "it is a part of a word that a related word is aligned with"
    return {"because": because, "examples": examples}


def _chains(search: TextSearch, query: int, translation: int) -> Iterator[list[_Link]]:
    asked = search.asked.columns[search.asked.rows == query].tolist()
    kin = search.kin.columns[search.kin.rows == query].tolist()
    forms = search.links.target.forms
    likely = search.pooled.columns[search.pooled.rows == query].tolist()
    longer = [word for word in likely if word != translation and forms[translation] in forms[word]]
    for translations in ([translation], longer):
        for words in (asked, kin):
            direct = [_Link(search.links, word, other) for word in words for other in translations]
            if (best := max(direct, key=lambda link: link.count, default=None)) and best.count:
                yield [best]
        bridges = [chain for word in asked for other in translations for chain in _bridges(search, word, other)]
        if bridges:
            yield max(bridges, key=lambda chain: min(link.count for link in chain))


def _bridges(search: TextSearch, word: int, translation: int) -> Iterator[list[_Link]]:
    for outward, onward in search.routes:
        for pivot in outward.counts(Tally(np.array([word]), np.ones(1))).columns.tolist():
            if onward.count(pivot, translation):
                yield [_Link(outward, word, pivot), _Link(onward, pivot, translation)]


def described_example(links: Links, ours: Passage, theirs: Passage) -> dict[str, Any]:
    """`start` and `end` count the characters before the word, and up to its end."""
    sides = {"source": (links.source.lang, ours), "target": (links.target.lang, theirs)}
    described: dict[str, Any] = {"text": ours.text, "id": ours.id}
    for side, (lang, passage) in sides.items():
        described[side] = {"language": lang, "sentence": passage.sentence, "start": passage.start, "end": passage.end}
    return described
