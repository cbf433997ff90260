"""The closed form when some languages' maps must stay as they are.

A free language is whitened, rotated onto the whitened shared vectors T of its translations, and given their scatter:
with C^-1/2 XᵀT (TᵀT)^-1/2 = U Σ Vᵀ, its map is C^-1/2 U Σ^γ Vᵀ (TᵀT)^1/2.
"""

from collections.abc import Mapping

import numpy as np

from udict.base.languages import LanguagePair
from udict.methods.base import Job, Maps
from udict.methods.linear import Moments, matrix_power, with_ridge

_TRUST = 0.5  # γ: directions that the pairs hardly support count for less
_SWEEPS = 2  # free languages also learn from each other


def solve(job: Job, moments: Mapping[LanguagePair, Moments], ridge: float) -> Maps:
    seen = dict(moments) | {(b, a): Moments(m.second, m.first, m.cross.T) for (a, b), m in moments.items()}
    maps = dict(job.frozen)
    order = list(job.frozen)
    for placed in order:
        order += [lang for other, lang in seen if other == placed and lang not in order]
    for lang in order[len(job.frozen) :] * _SWEEPS:
        partners = [(moment, maps[other]) for (own, other), moment in seen.items() if own == lang and other in maps]
        whitener = matrix_power(job.backend, with_ridge(np.sum([m.first for m, _ in partners], axis=0), ridge), -0.5)
        scatter = np.sum([matrix.T @ with_ridge(m.second, ridge) @ matrix for m, matrix in partners], axis=0)
        cross = np.sum([m.cross @ matrix for m, matrix in partners], axis=0)
        u, correlations, vt = job.backend.svd(whitener @ cross @ matrix_power(job.backend, scatter, -0.5))
        weights = (correlations / (correlations[0] or 1)) ** _TRUST
        maps[lang] = whitener @ (u * weights) @ vt @ matrix_power(job.backend, scatter, 0.5)
    return {lang: maps[lang] for lang in job.spaces}
