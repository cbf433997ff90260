"""How far the ranker is to trust a kind of evidence that was trained elsewhere, and may not know a language at all."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.spelling import in_latin, likeness
from udict.data.words import fold
from udict.evidence.base import Evidence, Question

Pairs = Sequence[tuple[str, str]]

_ALL_DIRECTIONS_UP_TO = 4  # languages
_MOST_WORDS = 500
_FEWEST_WORDS = 20
_UNMEASURED = 0.5
_ACCURACIES = (0.06, 0.22)  # at which trust begins, and at which it is full


def measure_trust(
    kind: Evidence, languages: Sequence[str], known: Callable[[LanguagePair], Pairs]
) -> dict[LanguagePair, float]:
    """From 0 to 1 for each direction that it covers. `known` gives translations that it has had no part in."""
    links = [link for link in permutations(languages, 2) if kind.covers(*link)]
    tried = [link for link in links if len(languages) <= _ALL_DIRECTIONS_UP_TO or links[0][0] in link]
    accuracies = {link: _accuracy(kind, link, known(link)) for link in tried}
    measured = {link: np.interp(share, _ACCURACIES, (0, 1)) for link, share in accuracies.items() if share is not None}
    best: dict[str, float] = {}
    for link, trust in measured.items():
        for lang in link:
            best[lang] = max(best.get(lang, 0), trust)
    # A direction that cannot be measured is as good as its weaker language.
    inferred = {link: min(best.get(lang, _UNMEASURED) for lang in link) for link in links}
    return {link: round(float(trust), 2) for link, trust in (inferred | measured).items()}


def _accuracy(kind: Evidence, link: LanguagePair, pairs: Pairs) -> float | None:
    """On the words whose translations are spelt otherwise, since it takes no knowledge to match a name."""
    if not pairs:
        return None
    alike = likeness(*np.array([(in_latin(word), in_latin(other)) for word, other in pairs], object).T) >= 0.5
    cognates = {word for (word, _), is_alike in zip(pairs, alike, strict=True) if is_alike}
    answers = defaultdict(set)
    for word, translation in pairs:
        if word not in cognates:
            answers[word].add(fold(translation, link[1]))
    if len(answers) < _FEWEST_WORDS:
        return None
    words = list(answers)[:: -(-len(answers) // _MOST_WORDS)]
    proposals = zip(words, kind.propose(Question(words, *link)), strict=True)
    return float(np.mean([bool(own) and fold(own[0], link[1]) in answers[word] for word, own in proposals]))
