"""Whole dictionaries out of a model: bilingual entries, and concepts across languages."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.vectors import MISSING, fold
from udict.model.model import Model
from udict.model.searcher import Candidate
from udict.operations import spans

CONCEPT_WORDS = 20_000
_WORDS_AT_ONCE = 262_144


class Entry(NamedTuple):
    word: str
    translation: str
    kind: str  # attested, two-hop or predicted
    confidence: float | None  # the ranker's probability, where the model has one and proposes this pair
    score: float | None  # the dictionaries'; for a prediction without a ranker, CSLS


Known = Mapping[str, Sequence[Entry]]  # attested and two-hop entries, by word


@dataclass(frozen=True)
class Choice:
    """Which predictions go in. Attested and two-hop pairs are never dropped for the model's opinion."""

    k: int = 1
    min_confidence: float = 0
    mutual: bool = False  # only where the word is also its translation's best translation
    all_words: bool = False  # also numbers and punctuation

    def admits(self, word: str) -> bool:
        return self.all_words or any(map(str.isalpha, word))


def entries(model: Model, link: LanguagePair, words: Sequence[str], known: Known, choice: Choice) -> Iterator[Entry]:
    """Each word's known translations, then the predicted ones that they lack."""
    words = list(filter(choice.admits, words))
    for span in spans(len(words), _WORDS_AT_ONCE):
        for word, guesses in zip(words[span], _predict(model, link, words[span], choice), strict=True):
            unclaimed = {fold(guess.word): guess for guess in reversed(guesses)}
            for entry in known.get(word, ()):
                guess = unclaimed.pop(fold(entry.translation), None)
                if choice.admits(entry.translation):
                    yield entry._replace(confidence=round(guess.score, 4)) if guess and model.ranker else entry
            for guess in guesses:
                if unclaimed.get(fold(guess.word)) is guess:
                    score = round(guess.score, 4)
                    if model.ranker:
                        yield Entry(word, guess.word, "predicted", confidence=score, score=None)
                    else:
                        yield Entry(word, guess.word, "predicted", confidence=None, score=score)


def _predict(model: Model, link: LanguagePair, words: Sequence[str], choice: Choice) -> list[list[Candidate]]:
    if model.verdict.refusal(*link):
        return [[] for _ in words]
    lowest = choice.min_confidence if model.ranker else -np.inf
    found = [
        [guess for guess in guesses if guess.score >= lowest and choice.admits(guess.word)]
        for guesses in model.translate(words, *link, choice.k, subwords=False)
    ]
    if not choice.mutual:
        return found
    targets = sorted({guess.word for guesses in found for guess in guesses})
    back = dict(zip(targets, model.translate(targets, link[1], link[0], 1), strict=True))
    return [
        [g for g in guesses if fold(back[g.word][0].word) == fold(word)]
        for word, guesses in zip(words, found, strict=True)
    ]


def is_attested(concept: Mapping[str, str], attested: Container[tuple[str, str, str, str]]) -> bool:
    """Whether a dictionary joins every two of its words. `attested` has (language, word, language, word)."""
    return all((*a, *b) in attested or (*b, *a) in attested for a, b in combinations(concept.items(), 2))


def concepts(model: Model, links: Mapping[LanguagePair, Iterable[Entry]]) -> list[dict[str, str]]:
    """Clusters of words that translate each other, commonest first, as in MultiCluster (Ammar et al. 2016).

    Plain connected components would chain through ambiguous words into one giant. So links are taken strongest
    first, and never put two words of one language together.
    """
    edges = [
        (
            entry.kind != "attested",
            -(entry.confidence or 0),
            -(entry.score or 0),
            (a, entry.word),
            (b, entry.translation),
        )
        for (a, b), found in links.items()
        for entry in found
    ]
    clusters: dict[tuple[str, str], dict[str, str]] = {}
    for *_, first, second in sorted(edges):
        ours, theirs = (clusters.setdefault(word, dict([word])) for word in (first, second))
        if not ours.keys() & theirs.keys():
            ours |= theirs
            clusters |= dict.fromkeys(theirs.items(), ours)

    def commonness(cluster: dict[str, str]) -> int:
        rows = (int(model.vectors[lang].find([word])[0]) for lang, word in cluster.items())
        return min((row for row in rows if row != MISSING), default=2**62)

    return sorted({id(cluster): cluster for cluster in clusters.values() if len(cluster) > 1}.values(), key=commonness)


def concepts_seen(model: Model) -> list[dict[str, str]]:
    """The concepts of a model's own training pairs and predictions. No test pair is among those."""
    links = {}
    for link in combinations(model.languages, 2):
        words, translations = (model.vectors[lang].words for lang in link)
        known = defaultdict(list)
        for first, second in model.seen.between(*link).tolist():
            known[words[first]].append(Entry(words[first], translations[second], "attested", None, None))
        links[link] = entries(model, link, words[:CONCEPT_WORDS], known, Choice(mutual=True))
    return concepts(model, links)
