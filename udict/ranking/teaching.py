"""Fitting the combined ranker to a run, on words that its maps had not seen."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.words import fold
from udict.evidence.base import Evidence, Question
from udict.graph.walks import best_of_each
from udict.operations import spans
from udict.ranking.combiner import Combiner
from udict.ranking.fitting import Lesson, fit_combiner
from udict.ranking.pool import Pool

Exercises = Mapping[LanguagePair, Sequence[tuple[str, str]]]  # by direction: words with their translations

_MOST_DIRECTIONS = 8
_MOST_WORDS = 400  # of a direction
MOST_TRIED_WORDS = 1500  # the same, where they must also show a gain
_CLEARLY = 2  # standard errors
_WORDS_PER_LESSON = 200
# The default weights have seen far more words than a run holds out, so they are left only as far as those insist.
_FIRMNESS = 100
_PASSES = 15
_RATE = 0.004


def taught(start: Combiner, kinds: Sequence[Evidence], exercises: Exercises) -> Combiner:
    """The `start` itself where there is nothing to learn from."""
    return _fitted(start, _course(start, kinds, exercises, _MOST_WORDS))


def taught_if_better(start: Combiner, kinds: Sequence[Evidence], exercises: Exercises) -> Combiner:
    """The same, but only if weights from each half of the words clearly answer more of the other half."""
    found = _course(start, kinds, exercises, MOST_TRIED_WORDS)
    gains = [np.empty(0)]
    for half in (0, 1):
        trial = _fitted(start, found[half::2])
        gains += [_hits(trial, lesson) - _hits(start, lesson) for lesson in found[1 - half :: 2]]
    changes = np.concatenate(gains)
    is_better = changes.sum() > _CLEARLY * np.sqrt(np.count_nonzero(changes))  # the sign test
    return _fitted(start, found) if is_better else start


def _course(start: Combiner, kinds: Sequence[Evidence], exercises: Exercises, most_words: int) -> list[Lesson]:
    largest = sorted(exercises, key=lambda link: -len(exercises[link]))[:_MOST_DIRECTIONS]
    by_link = (lessons(kinds, link, exercises[link], most_words, start.trust_in(*link)) for link in largest)
    return list(chain.from_iterable(by_link))


def _fitted(start: Combiner, found: Sequence[Lesson]) -> Combiner:
    return fit_combiner(start, found, firmness=_FIRMNESS, passes=_PASSES, rate=_RATE) if found else start


def _hits(combiner: Combiner, lesson: Lesson) -> np.ndarray:
    """For each word, 1 if its first answer is right."""
    best = best_of_each(lesson.pool.candidates.queries, combiner.probabilities(lesson.pool), 1)
    return lesson.right[best].astype(float)


def lessons(
    kinds: Sequence[Evidence],
    link: LanguagePair,
    pairs: Iterable[tuple[str, str]],
    most_words: int,
    trust: Mapping[str, float] | None = None,
) -> Iterator[Lesson]:
    """From some of the first words of the `pairs`, spread evenly over them."""
    answers = defaultdict(set)
    for word, translation in pairs:
        answers[word].add(fold(translation, link[1]))
    every = list(answers)
    words = [every[place] for place in np.linspace(0, len(every) - 1, min(len(every), most_words)).astype(int)]
    covering = [kind for kind in kinds if kind.covers(*link)]
    for span in spans(len(words), _WORDS_PER_LESSON) if covering else ():
        pool = Pool.gather(covering, Question(words[span], *link), trust)
        if len(pool.candidates):
            yield Lesson.of(pool, [answers[word] for word in words[span]], link[1])
