"""Fitting the combined ranker to a run, on words that its maps had not seen."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.words import fold
from udict.evidence.base import Evidence, Question
from udict.operations import spans
from udict.ranking.combiner import Combiner
from udict.ranking.fitting import Lesson, fit_combiner
from udict.ranking.pool import Pool

Exercises = Mapping[LanguagePair, Sequence[tuple[str, str]]]  # by direction: words with their translations

_MOST_DIRECTIONS = 8
_MOST_WORDS = 400  # of a direction
_MOST_WORDS_IN_ALL = 1200
_WORDS_PER_LESSON = 200
# The default weights have seen far more words than a run holds out, so they are left only as far as those insist.
_FIRMNESS = 100
_PASSES = 15
_RATE = 0.004


def taught(start: Combiner, kinds: Sequence[Evidence], exercises: Exercises) -> Combiner | None:
    """None where there is nothing to learn from."""
    found: list[Lesson] = []
    links = sorted(exercises, key=lambda link: -len(exercises[link]))[:_MOST_DIRECTIONS]
    for link in links:
        most_words = min(_MOST_WORDS, _MOST_WORDS_IN_ALL // len(links))
        found += lessons(kinds, link, exercises[link], most_words, start.trust_in(*link))
    if not found:
        return start if start.trust else None
    return fit_combiner(start, found, firmness=_FIRMNESS, passes=_PASSES, rate=_RATE)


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
