"""Artetxe, Labaka and Agirre (2018), supervised: whiten, rotate, re-weight, and undo each side's whitening.

With A = (XᵀX)^1/2, B = (YᵀY)^1/2 and A⁻¹XᵀY B⁻¹ = U Σ Vᵀ, the maps are A⁻¹U Σ^1/2 UᵀA U and B⁻¹V Σ^1/2 VᵀB V.
"""

from dataclasses import dataclass

from udict.base.settings import setting
from udict.data.vectors import Floats
from udict.methods.base import Job, Method, Solution
from udict.methods.linear import Moments, canonical, matrix_power
from udict.methods.pivot import check_two


@dataclass(frozen=True)
class Vecmap(Method):
    """Artetxe et al. 2018, supervised: whiten, rotate, re-weight, de-whiten."""

    reweight: float = setting(0.5, "the power of the canonical correlations that scales each side")

    def check(self, languages: list[str]) -> None:
        check_two(languages, "vecmap moves both of its languages into a space made for the two")

    def fit(self, job: Job) -> Solution:
        (((a, b), pairs),) = job.pairs.items()
        moments = Moments.of(job.spaces[a], job.spaces[b], pairs)
        first, correlations, second = canonical(job.backend, moments)

        def finish(whitening: Floats, scatter: Floats) -> Floats:
            # For P = A⁻¹U, the de-whitening UᵀA U is PᵀA³P.
            weighted = whitening * correlations**self.reweight
            return weighted @ whitening.T @ matrix_power(job.backend, scatter, 1.5) @ whitening

        return Solution({a: finish(first, moments.first), b: finish(second, moments.second)})
