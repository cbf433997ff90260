"""The closed form for any number of languages.

It maximises the weighted inner product of translation pairs in the shared space, while the mapped training words
keep a fixed scatter, which rules out collapse. With A holding each language pair's cross-product in its block, and
C each language's regularised scatter on the diagonal, the stacked maps are C^-1/2 V Λ^power for the top eigenpairs
(Λ, V) of C^-1/2 A C^-1/2.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from udict.datasets.pairs import Pairs
from udict.languages import LanguagePair
from udict.methods.base import Job, Maps, Method, Solution
from udict.methods.eigen import top_eigenpairs
from udict.methods.linear import Moments, matrix_power, with_ridge
from udict.settings import setting
from udict.vectors import Floats

MOST_WEIGHT = 20_000  # of one language pair, so that a large dictionary does not drown the small ones
WeightedPairs = Mapping[LanguagePair, tuple[Pairs, Floats]]


@dataclass(frozen=True)
class Spectral(Method):
    """The closed form: one eigendecomposition for all languages."""

    ridge: float = setting(1.0, "added to each language's scatter, in units of its mean eigenvalue")
    power: float = setting(0.5, "of the eigenvalues, which scales the shared directions")
    width: int = setting(0, "of the shared space; 0 takes the narrowest language's")

    def fit(self, job: Job) -> Solution:
        weighted = {link: (pairs, capped(pairs.weights())) for link, pairs in job.pairs.items()}
        return Solution(solve(job, weighted, self.ridge, self.power, self.width))


def capped(weights: Floats) -> Floats:
    return weights * min(MOST_WEIGHT / max(float(weights.sum()), 1), 1)


def solve(job: Job, weighted: WeightedPairs, ridge: float, power: float, width: int = 0) -> Maps:
    widths = {lang: space.width for lang, space in job.spaces.items()}
    ends = list(accumulate(widths.values()))
    place = {lang: slice(end - size, end) for (lang, size), end in zip(widths.items(), ends, strict=True)}
    scatters = {lang: np.zeros((size, size)) for lang, size in widths.items()}
    agreement = np.zeros((ends[-1], ends[-1]), np.float32)
    for (a, b), (pairs, weights) in weighted.items():
        moments = Moments.of(job.spaces[a], job.spaces[b], pairs, weights)
        scatters[a] += moments.first
        scatters[b] += moments.second
        agreement[place[a], place[b]] = moments.cross
    whiteners = {lang: matrix_power(job.backend, with_ridge(s, ridge), -0.5) for lang, s in scatters.items()}
    for a, b in weighted:
        agreement[place[a], place[b]] = whiteners[a] @ agreement[place[a], place[b]] @ whiteners[b]
        agreement[place[b], place[a]] = agreement[place[a], place[b]].T

    values, vectors = top_eigenpairs(job.backend, agreement, width or min(widths.values()), job.random())
    stacked = vectors * np.maximum(values, 0) ** power
    return {lang: whiteners[lang] @ stacked[place[lang]] for lang in widths}
