"""Which word of a sentence gave rise to each word of its translation, under two models of word order.

Both take `emissions` t(fⱼ | eᵢ) shaped (j, i, sentences), and `unlinked` (j, sentences), the weight of fⱼ's having no
source. Both return P(aⱼ = i | e, f) in the shape of `emissions`. Padding has emissions of 0, and `unlinked` of 1.
"""

from functools import cache

import numpy as np

from udict.data.vectors import Floats

_DIAGONAL = 3  # how fast a link's prior falls with the distance between the words' relative positions
_FADING = 0.8  # of a jump's weight with each word
_BACKWARDS = 0.5  # the weight of staying or going back, beside going on
_ANYWHERE = 0.1  # the share of jumps whose length means nothing


def nearness(first: Floats, second: Floats) -> Floats:
    """exp(-λ·|i/I - j/J|) of relative positions (i, sentences) and (j, sentences); shaped (i, j, sentences)."""
    return np.exp(np.float32(-_DIAGONAL) * np.abs(first[:, None] - second[None]))


def by_position(emissions: Floats, unlinked: Floats, prior: Floats) -> Floats:
    """IBM model 1 with a `prior` for the diagonal (Dyer et al. 2013): each word chooses its source alone."""
    weights = emissions * prior
    return weights / (weights.sum(axis=1) + unlinked * (prior.sum(axis=1) + np.float32(1e-6)))[:, None]


def by_jumps(emissions: Floats, unlinked: Floats) -> Floats:
    """A hidden Markov model (Vogel et al. 1996), whose state is the position that was last linked.

    With jumps T and emissions E:  αⱼ = (T·αⱼ₋₁)∘Eⱼ + uⱼ·αⱼ₋₁,  βⱼ₋₁ = Tᵀ·(Eⱼ∘βⱼ) + uⱼ·βⱼ,  and the result is
    (T·αⱼ₋₁)∘Eⱼ∘βⱼ. Each α is scaled to sum to 1, and β by the same factors.
    """
    steps, positions, sentences = emissions.shape
    opening, jumps = _jumps(positions)
    linked = np.empty(emissions.shape, np.float32)
    scales = np.empty((steps, sentences), np.float32)
    forward = opening
    for step in range(steps):
        np.multiply(jumps @ forward if step else opening, emissions[step], out=linked[step])
        forward = linked[step] + unlinked[step] * forward
        scales[step] = 1 / forward.sum(axis=0)
        forward *= scales[step]
    backward = np.ones((positions, sentences), np.float32)
    for step in reversed(range(steps)):
        backward *= scales[step]
        linked[step] *= backward
        backward = jumps.T @ (emissions[step] * backward) + unlinked[step] * backward
    return linked


@cache
def _jumps(positions: int) -> tuple[Floats, Floats]:
    """The weights of the first link (positions, 1), and of each jump (to, from)."""
    distances = np.arange(positions)[:, None] - np.arange(-1, positions)
    surprise = np.abs(distances - 1)
    weights = np.where(distances > 0, 1, _BACKWARDS / _FADING) * _FADING**surprise / (1 + surprise)
    weights = (1 - _ANYWHERE) * weights / weights[:, positions // 2].sum() + _ANYWHERE / positions
    return weights[:, :1].astype(np.float32), weights[:, 1:].astype(np.float32)
