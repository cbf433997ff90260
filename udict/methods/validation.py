"""Measuring maps while they are trained. Every method, and the check of the alignment, ranks answers here."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from udict.base.errors import UdictError
from udict.base.languages import LanguagePair
from udict.data.pairs import Pairs
from udict.data.seen import Directions
from udict.data.vectors import Rows
from udict.evaluation.scores import gold_ranks
from udict.methods.base import Job, Maps, Metric
from udict.operations import Array
from udict.operations.contract import Backend
from udict.operations.hubness import NEIGHBOURS, hubness_of
from udict.retrieval.rules import SearchableDirection
from udict.retrieval.shared_space import SharedSpace

SMALL_SINGULAR_VALUE = 0.1
QUICK_VOCABULARY = 30_000
_HUBNESS_SAMPLE = 3000
_DEPTH = 10

Rule = Literal["quick", "nn", "csls"]
"""`quick` is CSLS among the commonest words, with hubness from a sample. The others search whole vocabularies."""


@dataclass(frozen=True)
class Ranking:
    """The rank of each held-out word's answer, by direction; infinite past 10."""

    ranks: Mapping[LanguagePair, np.ndarray]

    @property
    def merits(self) -> np.ndarray:
        """Reciprocal ranks, which tell two models apart on fewer words than P@1 does."""
        return 1 / np.concatenate([np.empty(0), *self.ranks.values()])

    def precision(self, direction: LanguagePair, k: int) -> float:
        return float(np.mean(self.ranks[direction] <= k))

    def mean_p1(self) -> float | None:
        """Over the directions, if there are any."""
        return float(np.mean([self.precision(direction, 1) for direction in self.ranks])) if self.ranks else None

    def gain_over(self, other: "Ranking") -> float:
        """The mean gain on the same words, in standard errors."""
        gains = self.merits - other.merits
        return float(gains.sum() / np.sqrt(gains @ gains)) if gains.any() else 0

    def announcement(self, step: str) -> str:
        """A line of progress: what has been done, and how well the maps do after it."""
        words = len(self.merits)
        if not words:
            return step
        right = int(np.sum(self.merits == 1))
        return f"{step}: {right:,} of {words:,} held-back words right ({right / words:.0%})"


class Validator:
    """Tries one set of maps on a job's vocabularies."""

    def __init__(self, job: Job, maps: Maps) -> None:
        self._job = job
        self._maps = maps
        self._common_targets: dict[str, Array] = {}  # of the last target language alone

    @cached_property
    def space(self) -> SharedSpace:
        return shared_space(self._job, self._maps)

    def rank(self, answers: Directions, rule: Rule = "quick") -> Ranking:
        """By `quick`, a word whose answers are all too rare to be searched is passed over."""
        order = list(answers)
        if rule == "quick":
            answers = _among_common_words(answers)
            order = sorted(answers, key=lambda direction: direction[1])  # so that each target is mapped once
        ranks = {}
        for source, target in order:
            gold = answers[source, target]
            queries = np.unique(gold.first)
            ranks[source, target] = gold_ranks(queries, self.best(source, target, queries, _DEPTH, rule), gold)
        return Ranking({direction: ranks[direction] for direction in answers})

    def best(self, source: str, target: str, queries: Rows, k: int, rule: Rule) -> Rows:
        """(queries, k): the rows of the best targets."""
        if rule == "quick":
            return self._quickly_best(source, target, queries, k)
        return SearchableDirection(self.space, source, target).search(queries, k, rule, scored=False)[1]

    def mean_cosine(self, link: LanguagePair, pairs: Pairs) -> float:
        backend = self._job.backend
        x = self.space.rows(link[0], pairs.first)
        y = self.space.rows(link[1], pairs.second)
        return float(backend.to_host(backend.xp.vecdot(x, y)).mean(dtype=float))

    def _quickly_best(self, source: str, target: str, queries: Rows, k: int) -> Rows:
        backend = self._job.backend.hasty()
        if target not in self._common_targets:
            self._common_targets = {target: self._job.spaces[target].project(self._maps[target], QUICK_VOCABULARY)}
        targets = self._common_targets[target]
        space = self._job.spaces[source]
        size = min(len(space), QUICK_VOCABULARY)
        step = -(-size // _HUBNESS_SAMPLE)
        sample = space.project_rows(self._maps[source], np.arange(0, size, step))
        hubness = hubness_of(backend, targets, sample, max(NEIGHBOURS // step, 3))
        mapped = space.project_rows(self._maps[source], queries)
        return backend.top_k(mapped, targets, min(k, targets.shape[0]), backend.to_device(-hubness / 2))[1]


def _among_common_words(answers: Directions) -> Directions:
    inside = {link: pairs[pairs.second < QUICK_VOCABULARY] for link, pairs in answers.items()}
    return {link: pairs for link, pairs in inside.items() if len(pairs)}


def as_stored(maps: Maps) -> Maps:
    """The maps in the precision and layout of a model's."""
    return {lang: np.ascontiguousarray(matrix, np.float32) for lang, matrix in maps.items()}


def shared_space(job: Job, maps: Maps, words: int | None = None) -> SharedSpace:
    """The space that a model of these maps would search, or the part with each language's commonest `words`."""
    spaces = {lang: job.spaces[lang] for lang in maps}
    normalisers = {lang: space.normaliser for lang, space in spaces.items()}
    vectors = {lang: space.vectors.head(words or len(space)) for lang, space in spaces.items()}
    return SharedSpace(as_stored(maps), normalisers, vectors, job.backend, spaces=spaces)


def small_singular_values(backend: Backend, maps: Maps, epoch: int) -> list[Metric]:
    """How many directions each map has all but lost: the thesis's measure of collapse."""
    metrics = []
    for lang, matrix in maps.items():
        _, values, _ = backend.svd(matrix.astype(float))
        metrics.append((epoch, "small singular values", lang, float(np.sum(values < SMALL_SINGULAR_VALUE))))
    return metrics


def check_finite(maps: Maps) -> None:
    # Past this size the lengths of mapped vectors overflow.
    if diverged := [lang for lang, matrix in maps.items() if not np.abs(matrix).max() < 1e15]:
        raise UdictError(f"Training diverged: the map of {diverged[0]} is not finite; lower the rate.")
