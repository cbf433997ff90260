"""What the aligned texts say of a question's words. Findings are `Tally`s, with a row for each query.

A word's kin are the other words with its stem.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from udict.data.vectors import MISSING
from udict.data.words import folding
from udict.evidence.base import Knowledge, Question
from udict.graph.headwords import find_headwords, spellings
from udict.graph.walks import Front, Walker, best_of_each, flattened
from udict.parallel.corpus import Corpus
from udict.parallel.forms import Forms
from udict.parallel.links import Links
from udict.parallel.tally import Tally

_PROPOSED = 14
_PROPOSED_FROM_LISTS = 3
_FOLLOWED = 8  # of a word's links, onward
_FAINT = 0.002  # a share of a word's occurrences that is not worth proposing

Listed = dict[tuple[int, str], float]  # by query and translation


class TextSearch:
    def __init__(self, knowledge: Knowledge, question: Question, source_forms: Forms, target_forms: Forms) -> None:
        self.question = question
        self.target_forms = target_forms
        self._network = knowledge.dictionaries
        texts = knowledge.texts
        self.links = texts.links(question.source, question.target)
        self.numbers = find_in_corpus(self.links.source, question.words)
        known = np.flatnonzero(self.numbers != MISSING)
        self.asked = Tally.of(known, self.numbers[known], np.ones(len(known)))
        self.kin = source_forms.kin(list(map(folding(question.source), self._as_written())))
        self.shorter_kin = self._shorter(self.kin)  # which may be its lemma

        self.occurrences = self._occurrences(self.asked)
        self.kin_occurrences = self._occurrences(self.kin)
        self.own = self.links.counts(self.asked)
        self.of_kin = self.links.counts(self.kin)
        self.routes = [
            (texts.links(question.source, lang), texts.links(lang, question.target))
            for lang in texts.witnesses(question.source, question.target)
        ]
        self.bridged = self._mean([self._bridge(*route) for route in self.routes])
        self.pooled = self._pooled()
        self.of_longer = target_forms.of_roots(self.pooled.best(_FOLLOWED))

        self.walker = self._walker()
        self.listed_for_kin = self._listed(self.kin)
        # A rival is aligned with the word's own candidates, and a synonym with its translations in a third language.
        back = texts.links(question.target, question.source)
        self.listed_for_rivals = self._listed(back.shares(self.pooled.best(_FOLLOWED)))
        returns = [(outward, texts.links(outward.target.lang, question.source)) for outward, _ in self.routes]
        self.listed_for_synonyms = self._listed(self._mean([self._bridge(*route) for route in returns]))

    def proposals(self) -> list[list[str]]:
        likely = self.pooled + self.of_longer * 0.5
        likely = likely[likely.amounts >= _FAINT]
        words = self.links.target.words
        found = likely.listed(len(self.question.words), max(_PROPOSED, self.question.k))
        proposals = [[words[word] for word, _ in own] for own in found]
        for listed in (self.listed_for_kin, self.listed_for_synonyms):
            pairs = list(listed)
            queries = np.array([query for query, _ in pairs], np.int64)
            for place in best_of_each(queries, np.array(list(listed.values())), _PROPOSED_FROM_LISTS).tolist():
                proposals[pairs[place][0]].append(pairs[place][1])
        return proposals

    def _as_written(self) -> list[str]:
        """Each word as the text has it, or else as it was typed."""
        numbered = zip(self.question.words, self.numbers.tolist(), strict=True)
        return [typed if word == MISSING else self.links.source.words[word] for typed, word in numbered]

    def _shorter(self, kin: Tally) -> Tally:
        typed = np.array(list(map(len, self.question.words)), int)
        lengths = np.array([len(self.links.source.forms[word]) for word in kin.columns.tolist()], int)
        return kin[lengths < typed[kin.rows]]

    def _occurrences(self, words: Tally) -> np.ndarray:
        """In the sentences that have translations."""
        return (words * self.links.source_totals[0][words.columns]).totals(len(self.question.words))

    def _bridge(self, outward: Links, onward: Links) -> Tally:
        """Σ P(p | e) · P(f | p), over the words p of a third language."""
        return onward.shares(outward.shares(self.asked).best(_FOLLOWED))

    def _mean(self, tallies: Sequence[Tally]) -> Tally:
        return sum(tallies, Tally()) * (1 / max(len(tallies), 1))

    def _pooled(self) -> Tally:
        """P(f | e) from all witnesses. The rarer a word, the more it leans on its kin and on third languages."""
        own = self.own * (1 / (self.occurrences[self.own.rows] + 2))
        doubt = 0.2 + 1 / (self.occurrences + 2)
        kin = self.of_kin * (doubt / (self.kin_occurrences + 1))[self.of_kin.rows]
        return (own + kin + self.bridged * doubt[self.bridged.rows]) * (1 / 1.5)

    def _walker(self) -> Walker:
        headwords = find_headwords(self._network, self.question.words, self.question.source)
        queries, words = flattened([list(chain(*spelt)) for spelt in headwords])
        return Walker(self._network, queries, words, self.question.target)

    def _listed(self, relatives: Tally) -> Listed:
        """What the dictionaries give for weighted source words. The walker hides each query's own entries."""
        network = self._network
        relatives = relatives[relatives.columns != self.numbers[relatives.rows]].best(_FOLLOWED)
        relatives = relatives[relatives.amounts >= _FAINT]
        words = self.links.source.words
        found = network.find(self.question.source, [words[word] for word in relatives.columns.tolist()])
        places, starts = flattened(found)
        start = Front.start(relatives.rows[places], starts, relatives.amounts[places])
        ends = self.walker.step(start, np.arange(len(start)), self.question.target)
        keys = zip(ends.queries.tolist(), network.texts(ends.words), strict=True)
        return dict(zip(keys, ends.mass.tolist(), strict=True))

    def degrees(self, queries: np.ndarray, texts: Sequence[str]) -> np.ndarray:
        """How many meanings the dictionaries have of each target word, apart from its query's own entries."""
        places, words = flattened(self._network.find(self.question.target, texts))
        return np.bincount(places, self.walker.degrees(queries[places], words), len(texts))


def find_in_corpus(corpus: Corpus, words: Sequence[str]) -> np.ndarray:
    """Each word's number, by the first of its `spellings` that has one."""
    numbers = corpus.find(words)
    for place in np.flatnonzero(numbers == MISSING).tolist():
        found = corpus.find(spellings(words[place], corpus.lang))
        numbers[place] = found[np.argmax(found != MISSING)]
    return numbers
