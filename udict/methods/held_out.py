"""Words that are kept from the maps for a while: to choose among maps, to fit the ranker, and to judge the result."""

from collections.abc import Sequence

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.pairs import NO_PAIRS, Pairs
from udict.data.seen import Directions, Seen, Words, unrevealed, without, words_to_hide
from udict.data.vectors import Rows
from udict.methods.base import Job, between
from udict.methods.validation import QUICK_VOCABULARY

SHARE = 0.12  # of each language's words
MOST_WORDS = 1000
FEWEST_PAIRS = 60  # below this, every pair is needed to start from
FOLDS = 8
_WORDS_PER_FOLD = 300


def hold_out(job: Job) -> tuple[Directions, Directions]:
    """The pairs to train on, and for each direction the answers to its held-out words.

    A data set's own validation split serves as it is.
    """
    if job.validation:
        return dict(job.pairs), given_answers(job)
    rng = job.random(2)
    gold = _gold(job)
    held = {}
    for lang in job.spaces:
        words = _words_of(gold, lang)
        # The rarer a word, the likelier: those that users look up are rarer than a dictionary's first.
        chances = min(SHARE, MOST_WORDS / max(len(words), 1)) * np.linspace(0.4, 1.6, len(words))
        held[lang] = words[rng.random(len(words)) < chances]
    held = _sparing(job, held, FEWEST_PAIRS)
    answers = {}
    for (a, b), pairs in gold.items():
        answers[a, b] = pairs[np.isin(pairs.first, held[a])]
        answers[b, a] = pairs[np.isin(pairs.second, held[b])].reversed()
    return _apart(job, answers)


def fold(job: Job, number: int, links: Sequence[LanguagePair]) -> tuple[Directions, Directions]:
    """As `hold_out`, for one of `FOLDS` parts of the first words of the `links`, however few their pairs are."""
    rng = job.random(3)
    gold = _gold(job)
    held: dict[str, np.ndarray] = {}
    for lang in job.spaces:
        words = np.unique(np.concatenate([NO_PAIRS.first, *(gold[a, b].first for a, b in links if a == lang)]))
        lots = rng.permutation(min(len(job.spaces[lang]), QUICK_VOCABULARY)) % FOLDS
        held[lang] = np.intersect1d(words, np.flatnonzero(lots == number))
    held = _sparing(job, held, FOLDS)
    answers = {(a, b): _thinned(gold[a, b][np.isin(gold[a, b].first, held[a])]) for a, b in links}
    training, answers = _apart(job, answers)
    if not answers or not all(map(len, training.values())):
        return training, {}
    return training, _both_ways(answers)


def given_answers(job: Job) -> Directions:
    """A data set's validation split."""
    return _both_ways(job.validation)


def sample_of_training(job: Job) -> Directions:
    return _both_ways({link: _thinned(pairs[pairs.first < QUICK_VOCABULARY]) for link, pairs in job.pairs.items()})


def is_judged_by_two_hops(job: Job, link: LanguagePair) -> bool:
    """Two-hop pairs are guesses. They are answers only for a language that has no dictionary to be judged by."""
    judged = {lang for own, pairs in job.pairs.items() if np.sum(~pairs.derived) >= FEWEST_PAIRS for lang in own}
    return not judged.issuperset(link) and bool(between(job.pairs, *link).derived.any())


def _gold(job: Job) -> Directions:
    """The pairs that may serve as answers."""
    return {
        link: pairs if not pairs.derived.any() or is_judged_by_two_hops(job, link) else pairs[~pairs.derived]
        for link, pairs in job.pairs.items()
    }


def _words_of(pairs: Directions, lang: str) -> Rows:
    columns = [rows.first if lang == link[0] else rows.second for link, rows in pairs.items() if lang in link]
    words = np.unique(np.concatenate([NO_PAIRS.first, *columns]))
    return words[words < QUICK_VOCABULARY]


def _sparing(job: Job, held: Words, fewest_pairs: int) -> dict[str, Rows]:
    """The `held` words but for those of a dictionary so small that it could not do without them."""
    held = dict(held)
    for (a, b), pairs in job.pairs.items():
        if len(pairs) < fewest_pairs:
            held[a] = np.setdiff1d(held[a], pairs.first)
            held[b] = np.setdiff1d(held[b], pairs.second)
    return held


def _apart(job: Job, answers: Directions) -> tuple[Directions, Directions]:
    """The pairs that give none of the `answers` away, and the answers that earlier runs have not given away."""
    training = without(job.pairs, words_to_hide(answers, job.pairs, job.seen))
    if job.seen.pairs:
        answers = unrevealed(answers, job.seen | Seen.of(training))
    return training, {link: pairs for link, pairs in answers.items() if len(pairs)}


def _thinned(pairs: Pairs) -> Pairs:
    words = np.unique(pairs.first)
    return pairs[np.isin(pairs.first, words[:: -(-len(words) // _WORDS_PER_FOLD) or 1])]


def _both_ways(answers: Directions) -> Directions:
    return answers | {(b, a): pairs.reversed() for (a, b), pairs in answers.items()}
