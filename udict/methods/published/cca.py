"""Faruqui and Dyer (2014): both languages are projected onto their canonical directions, A and B.

With more languages this is MultiCCA (Ammar et al. 2016): each goes on into the pivot's space, by A B⁻¹.
"""

from dataclasses import dataclass

from udict.base.settings import setting
from udict.data.pairs import Pairs
from udict.data.vectors import Floats
from udict.methods.base import Job, Recipe, Solution, normalisation
from udict.methods.linear import Moments, canonical
from udict.methods.pivot import Bilingual


@dataclass(frozen=True)
class Cca(Bilingual):
    """Faruqui and Dyer 2014: canonical correlation; MultiCCA for more languages."""

    normalise: Recipe = normalisation("unit,centre")
    keep: float = setting(0.5, "the share of directions to keep, best correlated first", most=1)

    def check(self, languages: list[str]) -> None:
        super().check(languages)
        if len(languages) == 2:
            self.refuse_pivot("Between two languages cca")

    def fit(self, job: Job) -> Solution:
        if len(job.spaces) > 2:
            return super().fit(job)
        (((a, b), pairs),) = job.pairs.items()
        first, second = self.directions(job, Moments.of(job.spaces[a], job.spaces[b], pairs))
        return Solution({a: first, b: second})

    def align(self, job: Job, source: str, target: str, pairs: Pairs) -> Floats:
        moments = Moments.of(job.spaces[source], job.spaces[target], pairs)
        first, second = self.directions(job, moments)
        return first @ second.T @ moments.second  # B whitens, so BᵀYᵀYB = I, and BᵀYᵀY is its inverse

    def directions(self, job: Job, moments: Moments) -> tuple[Floats, Floats]:
        first, correlations, second = canonical(job.backend, moments)
        kept = max(round(self.keep * len(correlations)), 1)
        return first[:, :kept], second[:, :kept]
