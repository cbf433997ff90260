"""The evidence `text`: a word and its translation stand in the same places of the same sentences."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from udict.data.vectors import MISSING
from udict.evidence.base import Candidates, Evidence, Guesses, Knowledge, Question
from udict.evidence.text_examples import explanation
from udict.evidence.text_features import text_features
from udict.evidence.text_search import TextSearch, find_in_corpus
from udict.parallel.forms import Forms

_GUESSES = 4
_LEAST_GUESS = 0.02


class TextEvidence(Evidence):
    """Word alignment of parallel texts, with the texts of third languages as further witnesses."""

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self._forms = cache(lambda lang: Forms(knowledge.texts.corpus(lang)))

    def covers(self, source: str, target: str) -> bool:
        texts = self.knowledge.texts
        return texts.are_parallel(source, target) or bool(texts.witnesses(source, target))

    def knows(self, lang: str) -> bool:
        return self.knowledge.texts.has(lang)

    def lacks(self, source: str, target: str) -> str:
        return "no text is in both: add one and its translation, under one --name, with `udict ingest text`"

    def propose(self, question: Question) -> list[list[str]]:
        return question.once(self._search).proposals()

    def features(self, question: Question, candidates: Candidates) -> Mapping[str, np.ndarray]:
        return text_features(question.once(self._search), candidates)

    def explain(self, question: Question, query: int, candidate: str) -> dict[str, Any]:
        return explanation(question.once(self._search), query, candidate)

    def guessed_languages(self, lang: str) -> list[str]:
        return self.knowledge.texts.parallel_to(lang)

    def guess(self, words: Sequence[str], source: str, target: str) -> Guesses:
        texts = self.knowledge.texts
        numbers = find_in_corpus(texts.corpus(source), words)
        known = np.flatnonzero(numbers != MISSING)
        guesses: Guesses = [[] for _ in words]
        if len(known):
            links = texts.links(source, target)
            found = links.strengths(numbers[known]).listed(len(known), _GUESSES)
            for query, own in zip(known.tolist(), found, strict=True):
                guesses[query] = [(links.target.words[word], chance) for word, chance in own if chance >= _LEAST_GUESS]
        return guesses

    def _search(self, question: Question) -> TextSearch:
        return TextSearch(self.knowledge, question, self._forms(question.source), self._forms(question.target))
