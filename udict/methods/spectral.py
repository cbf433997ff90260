"""The closed form for any number of languages.

It maximises the weighted inner product of translation pairs in the shared space, while the mapped training words
keep a fixed scatter, which rules out collapse. With A holding each language pair's cross-product in its block, and
C each language's regularised scatter on the diagonal, the stacked maps are C^-1/2 V Λ^1/2 for the top eigenpairs
(Λ, V) of C^-1/2 A C^-1/2.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from udict.datasets.pairs import Pairs
from udict.languages import LanguagePair
from udict.methods.base import Job, Maps, Method, Solution
from udict.methods.linear import Moments, matrix_power, with_ridge
from udict.settings import setting


@dataclass(frozen=True)
class Spectral(Method):
    """One eigendecomposition for all languages."""

    ridge: float = setting(1.0, "added to each language's scatter, in units of its mean eigenvalue")
    width: int = setting(0, "of the shared space; 0 takes the narrowest language's")

    def fit(self, job: Job) -> Solution:
        return Solution(solve(job, weighted_moments(job, job.pairs), self.ridge, self.width))


def weighted_moments(job: Job, pairs: Mapping[LanguagePair, Pairs]) -> dict[LanguagePair, Moments]:
    return {(a, b): Moments.of(job.spaces[a], job.spaces[b], rows, rows.weights()) for (a, b), rows in pairs.items()}


def solve(job: Job, moments: Mapping[LanguagePair, Moments], ridge: float, width: int = 0) -> Maps:
    widths = {lang: space.width for lang, space in job.spaces.items()}
    scatters = {lang: np.zeros((size, size)) for lang, size in widths.items()}
    for (a, b), moment in moments.items():
        scatters[a] += moment.first
        scatters[b] += moment.second
    whiteners = {lang: matrix_power(job.backend, with_ridge(s, ridge), -0.5) for lang, s in scatters.items()}

    ends = list(accumulate(widths.values()))
    place = {lang: slice(end - size, end) for (lang, size), end in zip(widths.items(), ends, strict=True)}
    agreement = np.zeros((ends[-1], ends[-1]))
    for (a, b), moment in moments.items():
        agreement[place[a], place[b]] = whiteners[a] @ moment.cross @ whiteners[b]
    values, vectors = job.backend.eigh(agreement + agreement.T)
    best = slice(-1, -1 - (width or min(widths.values())), -1)
    stacked = vectors[:, best] * np.sqrt(np.maximum(values[best], 0))
    return {lang: whiteners[lang] @ stacked[place[lang]] for lang in widths}
