"""Fitting the ranker on words that the maps have not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.seen import Directions
from udict.data.spelling import SpellingEvidence, similarity, spellings_of
from udict.data.vectors import Floats
from udict.methods.base import Job
from udict.retrieval import features
from udict.retrieval.crowding import crowding, lend_crowding
from udict.retrieval.direction import Direction
from udict.retrieval.ranker import CANDIDATES, Ranker, softmax
from udict.retrieval.shared_space import SharedSpace

VOCABULARY = 60_000
HELPERS = 2
_UNLIKE_WEIGHT = 1.5  # of words whose translations are spelt otherwise, so that cognates gain little at their cost
_ALL_DIRECTIONS_UP_TO = 12
_MOST_QUERIES = 1000  # per direction
_ABSENT_SHARE = 0.1  # the weight of each query once more, with its answers taken out of the vocabulary
# Each weight's mean and spread before any data. They carry a run that has few held-out words, and were set from
# fits to validation words of several language pairs.
_PRIOR = {
    "cosine": (22, 8),
    "hubness": (-13, 5),
    "rivalry": (-4, 3),
    "rarer": (-1, 0.5),
    "commoner": (0.25, 0.2),
    "likeness": (0.45, 0.2),
    "identical": (0.7, 0.6),
    "alike and near": (-5, 4),
    "alike and rare": (0.3, 0.4),
    "endings": (0.5, 0.3),
    "beginnings": (0.5, 0.3),
    "third languages": (4, 4),
    "none": (2, 4),
    "none: crowding": (6, 4),
    "none: best": (8, 4),
    "none: rarity": (0.4, 0.15),
}
_OWN_SPREAD = 0.3  # of one direction around all, as a share of the above
_SCALE_SPREAD = 0.3
_LEAST_SCALE = 0.05
_NEWTON_STEPS = 15


@dataclass(frozen=True)
class Examples:
    table: Floats  # (queries, options, features)
    right: np.ndarray  # (queries, options)
    closed: np.ndarray  # (queries, options): not on offer
    weights: Floats  # (queries,)


def fit_ranker(
    job: Job,
    space: SharedSpace,
    final: SharedSpace | None,
    spelling: Mapping[LanguagePair, SpellingEvidence],
    answers: Directions,
    helpers: int,
) -> Ranker:
    """The maps of the `space` have not seen the `answers`.

    Crowding takes most of the time. Given the `final` space, which needs it anyway, it is measured only there.
    """
    mean, spread = np.array([_PRIOR[name] for name in features.NAMES]).T
    ranker = Ranker(mean, {}, spelling, {link: _helpers(job, link)[:helpers] for link in permutations(job.spaces, 2)})
    examples = {}
    measured = _measured(answers)
    for link in measured:  # first, because a third language's crowding is the start of one of these
        if final:
            lend_crowding(final, space, *link)
        else:
            crowding(space, *link)
    for link in measured:
        gold = answers[link]
        queries = np.unique(gold.first)
        queries = queries[queries < VOCABULARY][:: -(-len(queries) // _MOST_QUERIES)]
        if len(queries):
            table, found = features.describe(Direction(space, *link), ranker, queries, CANDIDATES)
            first, second = (spellings_of(job.spaces[lang].vectors) for lang in link)
            alike = similarity(first, second, gold.first, gold.second) >= 0.5
            unlike = ~np.isin(queries, gold.first[alike])
            examples[link] = _examples(table, gold.lists(queries[:, None], found), unlike)
    shared = maximise(list(examples.values()), mean, spread)
    own = {link: maximise([part], shared, _OWN_SPREAD * spread).astype("f") for link, part in examples.items()}
    tempered = {link: _tempered(part, shared, _OWN_SPREAD * spread) for link, part in examples.items()}
    return replace(ranker, weights=shared.astype("f"), own_weights=own, tempered=tempered)


def _tempered(part: Examples, shared: Floats, spread: Floats) -> Floats:
    """The weights that fit `part` best and keep the order of `shared`: only its scale and "none of these" are free."""
    count = len(features.OF_CANDIDATES)
    merits = part.table[..., :count] @ shared[:count, None].astype("f")
    reduced = replace(part, table=np.concatenate([merits, part.table[..., count:]], axis=-1))
    scale, *of_none = maximise([reduced], np.append(1, shared[count:]), np.append(_SCALE_SPREAD, spread[count:]))
    return np.append(max(scale, _LEAST_SCALE) * shared[:count], of_none).astype("f")


def _measured(answers: Directions) -> list[LanguagePair]:
    """The directions to fit. Of many, it is the largest out of each language and into it, which the rest borrow."""
    if len(answers) <= _ALL_DIRECTIONS_UP_TO:
        return list(answers)
    by_size = sorted(answers, key=lambda link: len(answers[link]))
    largest = {(side, link[side]): link for link in by_size for side in (0, 1)}
    return [link for link in answers if link in largest.values()]


def _helpers(job: Job, link: LanguagePair) -> list[str]:
    """The other languages, first those with the most pairs to the weaker of the two."""

    def strength(lang: str) -> int:
        return min(len(job.pairs.get((lang, end)) or job.pairs.get((end, lang), ())) for end in link)

    return sorted((lang for lang in job.spaces if lang not in link), key=strength, reverse=True)


def _examples(table: Floats, listed: np.ndarray, unlike: np.ndarray) -> Examples:
    answered = listed.any(axis=1)
    weights = np.where(unlike & answered, _UNLIKE_WEIGHT, 1.0)
    weights[answered] *= answered.sum() / max(weights[answered].sum(), 1)  # "none of these" keeps its true share
    right = np.column_stack([listed, ~answered])
    absent = np.column_stack([listed, np.zeros(len(listed), bool)])[answered]
    none = np.zeros_like(absent)
    none[:, -1] = True
    return Examples(
        np.concatenate([table, table[answered]]),
        np.concatenate([right, none]),
        np.concatenate([np.zeros_like(right), absent]),
        np.concatenate([weights, np.full(len(none), _ABSENT_SHARE)]).astype("f"),
    )


def maximise(parts: Sequence[Examples], mean: Floats, spread: Floats) -> Floats:
    """The likeliest weights under a normal prior, by Newton's method. Any right option counts."""

    def terms(weights: Floats) -> tuple[float, Floats, Floats]:
        loss = np.sum(((weights - mean) / spread) ** 2) / 2
        gradient = (weights - mean) / spread**2
        curvature = np.diag(spread**-2.0)
        for part in parts:
            chances = softmax(np.where(part.closed, -np.inf, part.table @ weights.astype("f")))
            hit = (chances * part.right).sum(axis=1, keepdims=True) + 1e-30
            flat = part.table.reshape(-1, len(weights))
            scaled = part.weights[:, None] * chances
            loss -= part.weights @ np.log(hit[:, 0])
            gradient = gradient + (scaled * (1 - part.right / hit)).ravel() @ flat
            centred = (part.table - chances[:, None, :] @ part.table).reshape(flat.shape)
            curvature = curvature + (centred * scaled.reshape(-1, 1)).T @ centred
        return float(loss), gradient, curvature

    weights = mean
    loss, gradient, curvature = terms(weights)
    length = 1.0
    for _ in range(_NEWTON_STEPS):
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 0.1:
            break
        candidate = weights - length * step
        found = terms(candidate)
        if found[0] < loss:
            weights = candidate
            loss, gradient, curvature = found
            length = 1.0
        else:
            length /= 3
    return weights
