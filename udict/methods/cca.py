"""Faruqui and Dyer (2014): both languages are projected onto their canonical directions, A and B.

With more languages this is MultiCCA (Ammar et al. 2016): each goes on into the pivot's space, by A B⁻¹.
"""

from dataclasses import dataclass

from udict.datasets.pairs import Pairs
from udict.methods.base import Job, Recipe, Solution, normalisation
from udict.methods.linear import Moments, canonical
from udict.methods.pivot import Bilingual
from udict.settings import setting
from udict.vectors import Floats


@dataclass(frozen=True)
class Cca(Bilingual):
    """Faruqui and Dyer 2014: canonical correlation; MultiCCA for more languages."""

    normalise: Recipe = normalisation("unit,centre")
    width: int = setting(0, "the best correlated directions to keep; 0 keeps all")

    def fit(self, job: Job) -> Solution:
        if len(job.spaces) > 2:
            return super().fit(job)
        (((a, b), pairs),) = job.pairs.items()
        first, _, second = canonical(job.backend, Moments.of(job.spaces[a], job.spaces[b], pairs))
        return Solution({a: first[:, : self.width or None], b: second[:, : self.width or None]})

    def align(self, job: Job, source: str, target: str, pairs: Pairs) -> Floats:
        moments = Moments.of(job.spaces[source], job.spaces[target], pairs)
        first, _, second = canonical(job.backend, moments)
        # B whitens, so BᵀYᵀYB = I, and BᵀYᵀY is its inverse.
        return first[:, : self.width or None] @ second[:, : self.width or None].T @ moments.second
