"""Aligning without a dictionary: a start from identical strings or from geometry alone, then self-learning."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from udict.base.errors import UdictError
from udict.base.languages import LanguagePair
from udict.base.settings import setting
from udict.data.pairs import Pairs
from udict.data.vectors import Rows
from udict.methods.base import Job, Maps, Solution
from udict.methods.linear import matrix_power, orthogonal
from udict.methods.self_learning import SelfLearner, SelfLearning
from udict.operations import Array, unit
from udict.operations.contract import Backend
from udict.operations.hubness import hubness_of

_START_WORDS = 4000
_PROFILE_WORDS = (4000, 2000, 1000)  # one attempt with each, until one aligns
# The share of candidates on offer, the share of the principal directions in use, and the rounds.
_SCHEDULE = ((0.1, 1 / 3, 80), (0.2, 1 / 2, 30), (0.5, 1, 10), (1, 1, 5))
_FEWEST_DIRECTIONS = 50
LEAST_AGREEMENT = 0.3


@dataclass(frozen=True)
class _WithoutDictionary(SelfLearner):
    needs_pairs: ClassVar[bool] = False

    @abstractmethod
    def first_pairs(self, job: Job, first: str, second: str) -> Pairs: ...

    def fit(self, job: Job) -> Solution:
        learning = SelfLearning(job, self)
        hub, *others = job.spaces
        with job.reporter.task("Training"):
            start = {(hub, lang): self.first_pairs(job, hub, lang) for lang in others}
            state = replace(learning.start(start), seeds={}, matches=start)
            for later in learning.stages(state, {}, doubt=False):
                state = later
        return Solution(state.maps, {"rounds": state.rounds})


@dataclass(frozen=True)
class Identical(_WithoutDictionary):
    """Smith et al. 2017: no dictionary; self-learning starts from strings that both vocabularies have."""

    def first_pairs(self, job: Job, first: str, second: str) -> Pairs:
        rows = job.spaces[second].vectors.find(job.spaces[first].vectors.words, fold_case=False)
        pairs = Pairs.of(np.arange(len(rows)), rows)
        if not len(pairs):
            raise UdictError(f"{first} and {second} have no string in common to start from; try --method unsupervised.")
        job.reporter.say(f"{first},{second}: starting from {len(pairs):,} words that are spelt the same in both")
        return pairs


@dataclass(frozen=True)
class Unsupervised(_WithoutDictionary):
    """After Artetxe et al. 2018: no dictionary and no spelling; self-learning starts from geometry alone."""

    spelling: bool = setting(False, "whether spelling counts as evidence")

    def first_pairs(self, job: Job, first: str, second: str) -> Pairs:
        backend = job.backend
        rng = job.random()
        attempts = []
        count = min(_START_WORDS, len(job.spaces[first]), len(job.spaces[second]))
        x, y = (_by_principal_direction(backend, job.spaces[lang].head(count)) for lang in (first, second))
        for size in sorted({min(size, count) for size in _PROFILE_WORDS}, reverse=True):
            left, right = _matches(backend, profiles(backend, x[:size, :]), profiles(backend, y[:size, :]))
            left, right = _improved(backend, x, y, left, right, rng)
            found = agreement(left, right)
            attempts.append((found, Pairs.of(left, right)))
            job.reporter.say(
                f"{first},{second}: try {len(attempts)} at matching words without a dictionary; "
                f"their frequencies agree by {found:.2f}, where {LEAST_AGREEMENT} or more is a good sign"
            )
            if found > 1.5 * LEAST_AGREEMENT:
                break
        return max(attempts, key=lambda attempt: attempt[0])[1]


def _improved(
    backend: Backend, x: Array, y: Array, left: Rows, right: Rows, rng: np.random.Generator
) -> tuple[Rows, Rows]:
    """Rotate x onto y by the matches (left, right) and match again, round after round of the schedule."""
    for offered, share, rounds in _SCHEDULE:
        width = min(max(round(share * x.shape[1]), _FEWEST_DIRECTIONS), x.shape[1], y.shape[1])
        u = unit(backend.xp, x[:, :width])
        v = unit(backend.xp, y[:, :width])
        for _ in range(rounds):
            cross = _take(backend, u, left).T @ _take(backend, v, right)
            rotation = orthogonal(backend, backend.to_host(cross).astype(float))
            left, right = _matches(backend, u @ backend.to_device(rotation.astype("f")), v, offered, rng)
    return left, right


def profiles(backend: Backend, rows: Array) -> Array:
    """Each word's sorted similarities to all words, by (X Xᵀ)^1/2. No rotation or reordering changes them."""
    xp = backend.xp
    whitener = matrix_power(backend, backend.to_host(rows.T @ rows).astype(float), -0.5).astype("f")
    ordered = unit(xp, xp.sort(rows @ backend.to_device(whitener) @ rows.T, axis=1, stable=False))
    return unit(xp, ordered - xp.mean(ordered, axis=0))


def frequency_agreement(job: Job, maps: Maps, link: LanguagePair) -> float:
    """`agreement` of fresh matches of common words; those of self-learning are drawn towards equal ranks."""
    x, y = (job.spaces[lang].project(maps[lang], _START_WORDS) for lang in link)
    return agreement(*_matches(job.backend, x, y))


def agreement(left: Rows, right: Rows) -> float:
    """The correlation of matched words' log ranks. Translations are about equally common; chance matches are not."""
    ours, theirs = (logs - logs.mean() for logs in (np.log(left + 10), np.log(right + 10)))
    return float(ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-9))


def _by_principal_direction(backend: Backend, rows: Array) -> Array:
    directions = backend.eigh(backend.to_host(rows.T @ rows).astype(float))[1][:, ::-1]
    return rows @ backend.to_device(directions.astype("f"))


def _matches(
    backend: Backend, x: Array, y: Array, offered: float = 1, rng: np.random.Generator | None = None
) -> tuple[Rows, Rows]:
    """Every word's best match by CSLS, in both directions.

    Offering each word only a random share of the candidates shakes the search out of poor solutions.
    """
    forward = _choices(backend, x, y, offered, rng)
    backward = _choices(backend, y, x, offered, rng)
    return np.concatenate([np.arange(x.shape[0]), backward]), np.concatenate([forward, np.arange(y.shape[0])])


def _choices(backend: Backend, queries: Array, keys: Array, offered: float, rng: np.random.Generator | None) -> Rows:
    bias = -hubness_of(backend, keys, queries[::3, :], neighbours=3) / 2
    if rng is None or offered == 1:
        return backend.top_k(queries, keys, 1, backend.to_device(bias))[1][:, 0]
    count = queries.shape[0]
    choices = np.empty(count, np.int64)
    for group in np.array_split(rng.permutation(count), min(8, count)):
        offer = rng.permutation(len(bias))[: max(round(offered * len(bias)), 1)]
        scores = _take(backend, queries, group) @ _take(backend, keys, offer).T + backend.to_device(bias[offer])
        choices[group] = offer[backend.to_host(backend.xp.argmax(scores, axis=1))]
    return choices


def _take(backend: Backend, matrix: Array, rows: Rows) -> Array:
    return backend.xp.take(matrix, backend.to_device(rows), axis=0)
