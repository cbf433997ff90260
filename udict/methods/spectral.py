"""The closed form for any number of languages.

It maximises the weighted inner product of translation pairs in the shared space, while the mapped training words
keep a fixed scatter, which rules out collapse. With A holding each language pair's cross-product in its block, and
C each language's regularised scatter on the diagonal, the stacked maps are C^-1/2 V Λ^power for the top eigenpairs
(Λ, V) of C^-1/2 A C^-1/2.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import ClassVar

import numpy as np

from udict.base.languages import LanguagePair
from udict.base.settings import setting
from udict.data.pairs import Pairs
from udict.data.vectors import Floats
from udict.methods import anchored
from udict.methods.base import Job, Maps, Method, Solution
from udict.methods.eigen import top_eigenpairs
from udict.methods.linear import Moments, matrix_power, orthogonal, with_ridge
from udict.operations import TINY
from udict.operations.contract import Backend

MOST_WEIGHT = 20_000  # of one language pair, so that a large dictionary does not drown the small ones
WeightedPairs = Mapping[LanguagePair, tuple[Pairs, Floats]]


@dataclass(frozen=True)
class Spectral(Method):
    """The closed form: one eigendecomposition for all languages."""

    takes_frozen: ClassVar[bool] = True

    ridge: float = setting(1.0, "added to each language's scatter, in units of its mean eigenvalue")
    power: float = setting(0.5, "of the eigenvalues, which scales the shared directions")
    width: int = setting(0, "of the shared space; 0 takes the most that two linked languages have")

    def fit(self, job: Job) -> Solution:
        weighted = {link: (pairs, capped(pairs.weights())) for link, pairs in job.pairs.items()}
        return Solution(solve(job, weighted, self.ridge, self.power, self.width))


def capped(weights: Floats) -> Floats:
    return weights * min(MOST_WEIGHT / max(float(weights.sum()), 1), 1)


def solve(job: Job, weighted: WeightedPairs, ridge: float, power: float, width: int = 0) -> Maps:
    if job.frozen:
        return anchored.solve(
            job, {(a, b): Moments.of(job.spaces[a], job.spaces[b], *weighted[a, b]) for a, b in weighted}, ridge
        )
    widths = {lang: space.width for lang, space in job.spaces.items()}
    ends = list(accumulate(widths.values()))
    place = {lang: slice(end - size, end) for (lang, size), end in zip(widths.items(), ends, strict=True)}
    agreement, whiteners = _whitened_agreement(job, weighted, place, ridge)

    graph = {link: float(weights.sum()) for link, (_, weights) in weighted.items()}
    shift, consensus = _consensus(job.backend, agreement, place, graph)
    if shift:
        for rows in place.values():
            agreement[rows] += shift * consensus[rows] @ consensus.T
    # Along a chain, directions past the lifted ones are those on which its ends disagree.
    width = width or consensus.shape[1] or job.shared_width(weighted)
    values, vectors = top_eigenpairs(job.backend, agreement, width, job.random())
    values = values - shift * np.sum((consensus.T @ vectors) ** 2, axis=0)
    stacked = vectors * np.maximum(values, 0) ** power
    return {lang: whiteners[lang] @ stacked[place[lang]] for lang in widths}


def _whitened_agreement(
    job: Job, weighted: WeightedPairs, place: Mapping[str, slice], ridge: float
) -> tuple[Floats, Maps]:
    """C^-1/2 A C^-1/2, in which each language has its `place`, and each language's block of C^-1/2."""
    widths = {lang: space.width for lang, space in job.spaces.items()}
    total = sum(widths.values())
    scatters = {lang: np.zeros((size, size)) for lang, size in widths.items()}
    agreement = np.zeros((total, total), np.float32)
    for (a, b), (pairs, weights) in weighted.items():
        moments = Moments.of(job.spaces[a], job.spaces[b], pairs, weights)
        scatters[a] += moments.first
        scatters[b] += moments.second
        agreement[place[a], place[b]] = moments.cross
    whiteners = {lang: matrix_power(job.backend, with_ridge(s, ridge), -0.5) for lang, s in scatters.items()}
    for a, b in weighted:
        agreement[place[a], place[b]] = whiteners[a] @ agreement[place[a], place[b]] @ whiteners[b]
        agreement[place[b], place[a]] = agreement[place[a], place[b]].T
    return agreement, whiteners


def _consensus(
    backend: Backend, agreement: Floats, place: Mapping[str, slice], graph: Mapping[LanguagePair, float]
) -> tuple[float, Floats]:
    """A lift for the eigenvectors on which all languages agree, and an orthonormal basis of where those lie.

    Along a chain of dictionaries, an eigenvector can favour a direction at one end and oppose it at the other, and
    still come out on top. Its eigenvalue is at most about the second of the graph of dictionaries, so that is the
    lift. It is zero for two or three languages, for a star, and where every pair has a like dictionary.
    """
    languages = list(place)
    adjacency = np.array([[graph.get((a, b), 0) + graph.get((b, a), 0) for b in languages] for a in languages])
    roots = np.sqrt(adjacency.sum(axis=1) + TINY)
    shift = float(np.linalg.eigvalsh(adjacency / np.outer(roots, roots))[-2])
    if shift < 1e-3:
        return 0, np.zeros((len(agreement), 0), np.float32)
    # Rotate each language onto those before it, always taking next the one with the most pairs to them.
    widths = [rows.stop - rows.start for rows in place.values()]
    basis = np.zeros((len(agreement), min(widths)), np.float32)
    order = [int(np.argmin(widths))]
    basis[place[languages[order[0]]]] = roots[order[0]] * np.eye(min(widths))
    while len(order) < len(languages):
        order.append(
            max(sorted(set(range(len(languages))) - set(order)), key=lambda other: adjacency[other, order].sum())
        )
        rows = place[languages[order[-1]]]
        basis[rows] = roots[order[-1]] * orthogonal(backend, (agreement[rows] @ basis).astype(float))
    return shift, basis / np.float32(np.linalg.norm(roots))
