"""Mikolov, Le and Sutskever (2013): W = argmin ‖XW - Y‖² = (XᵀX)⁺ XᵀY."""

from dataclasses import dataclass

from udict.data.pairs import Pairs
from udict.data.vectors import Floats
from udict.methods.base import Job, Recipe, normalisation
from udict.methods.linear import Moments, matrix_power
from udict.methods.pivot import Bilingual


@dataclass(frozen=True)
class Mikolov(Bilingual):
    """Mikolov et al. 2013: least squares."""

    normalise: Recipe = normalisation("none")

    def align(self, job: Job, source: str, target: str, pairs: Pairs) -> Floats:
        moments = Moments.of(job.spaces[source], job.spaces[target], pairs)
        return matrix_power(job.backend, moments.first, -1) @ moments.cross
