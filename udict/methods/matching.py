"""One round's matches of two languages: the common words that are each other's first choice."""

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.pairs import Pairs
from udict.data.spelling import SpellingEvidence, similarity, spellings_of
from udict.data.vectors import Floats, Rows
from udict.methods.base import Job, Maps
from udict.operations import Array
from udict.operations.hubness import NEIGHBOURS, hubness_of
from udict.retrieval.features import frequency_gap

_CANDIDATES = 32
_FINALISTS = 8  # of those, whose affixes are weighed
_SCATTER_KEPT = 0.9  # by the shared directions that are searched; the weak ones are mostly noise
_SCATTER_SAMPLE = 1000
# What one unit of each log-likelihood ratio is worth, in units of CSLS.
_LIKENESS = 0.07
_ENDINGS = 0.06
_BEGINNINGS = 0.03
_FREQUENCY_GAP = 0.03
_IMPLIED = 0.1  # and what it is worth that a third language links the two words


def match(
    job: Job, maps: Maps, link: LanguagePair, words: int, known: Pairs, implied: Pairs, *, spelling: bool
) -> tuple[Pairs, SpellingEvidence | None]:
    """The best half, at most, of the matches among the commonest `words`."""
    scores, right = _candidates(job, maps, link, words)
    left = np.arange(len(right))[:, None]
    scores -= _FREQUENCY_GAP * np.abs(frequency_gap(left, right))
    if len(implied):
        scores += _IMPLIED * implied.lists(left, right)
    if not spelling:
        return mutual_best(scores, right, words // 2), None

    spellings = spellings_of(job.spaces[link[0]].vectors), spellings_of(job.spaces[link[1]].vectors)
    alike = similarity(*spellings, left, right)
    evidence = SpellingEvidence.fit(*spellings, known.first, known.second, alike)
    scores += _LIKENESS * evidence.of_likeness(alike)
    finalists = np.argsort(-scores, axis=1)[:, :_FINALISTS]
    right = np.take_along_axis(right, finalists, 1)
    endings, beginnings = evidence.of_affixes(*spellings, left, right, known.lists(left, right))
    scores = np.take_along_axis(scores, finalists, 1) + _ENDINGS * endings + _BEGINNINGS * beginnings
    return mutual_best(scores, right, words // 2), evidence


def _candidates(job: Job, maps: Maps, link: LanguagePair, words: int) -> tuple[Floats, Rows]:
    """For each of the first language's words, its best of the second's by a rough CSLS, with their scores."""
    backend = job.backend.hasty()
    columns = _strongest_directions(job, maps, link)
    x, y = (job.spaces[lang].project(maps[lang][:, columns], words) for lang in link)
    y_hubness = _rough_hubness(job, y, x)
    scores, right = backend.top_k(x, y, min(_CANDIDATES, y.shape[0]), backend.to_device(-y_hubness / 2))
    cosines = scores + y_hubness[right] / 2
    x_hubness = np.sort(cosines, axis=1)[:, -NEIGHBOURS:].mean(axis=1, keepdims=True)
    return 2 * scores - x_hubness, right


def _strongest_directions(job: Job, maps: Maps, link: LanguagePair) -> Rows:
    """The fewest columns of the maps that hold most of the common words' scatter."""
    samples = (job.backend.to_host(job.spaces[lang].project(maps[lang], _SCATTER_SAMPLE)) for lang in link)
    scatter = np.square(np.vstack(list(samples))).mean(axis=0)
    order = np.argsort(-scatter)
    return order[: np.searchsorted(np.cumsum(scatter[order]), _SCATTER_KEPT) + 1]


def _rough_hubness(job: Job, words: Array, others: Array) -> Floats:
    """About the mean cosine to the 10 nearest `others`, from a share of them that falls as they grow."""
    count = others.shape[0]
    step, neighbours = (8, 3) if count > 8000 else (4, 4) if count > 2000 else (1, 4)
    return hubness_of(job.backend.hasty(), words, others[::step, :], neighbours)


def mutual_best(scores: Floats, candidates: Rows, most: int) -> Pairs:
    """Rows whose best candidate has no better score in any other row; the `most` highest. Both are (rows, c)."""
    best = scores.max(axis=1)
    chosen = candidates[np.arange(len(scores)), scores.argmax(axis=1)]
    offers = np.full(candidates.max() + 1, -np.inf, scores.dtype)
    np.maximum.at(offers, candidates.ravel(), scores.ravel())
    rows = np.flatnonzero(best >= offers[chosen])
    rows = rows[np.argsort(-best[rows], kind="stable")[: max(most, 1)]]
    return Pairs.of(rows, chosen[rows])
