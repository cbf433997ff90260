"""Conneau et al. (2018), supervised: Procrustes, then again on the pairs that the last solution finds by itself."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from udict.base.settings import setting
from udict.data.pairs import Pairs
from udict.data.vectors import Floats
from udict.methods.base import Job, Recipe, between, normalisation
from udict.methods.linear import rotation
from udict.methods.pivot import Bilingual
from udict.methods.validation import Validator


@dataclass(frozen=True)
class Muse(Bilingual):
    """Conneau et al. 2018: Procrustes with refinement.

    It keeps the round with the best validation P@1 or, with no validation split, the best mean cosine of its matches.
    """

    is_slow: ClassVar[bool] = True

    normalise: Recipe = normalisation("none")
    rounds: int = setting(5, "of refinement")
    words: int = setting(10_000, "pairs are sought among this many commonest words", least=1)

    def align(self, job: Job, source: str, target: str, pairs: Pairs) -> Floats:
        first = job.spaces[source]
        second = job.spaces[target]
        held = between(job.validation, source, target)
        tried: list[tuple[float, Floats]] = []
        with job.reporter.task(f"Refining {source}", self.rounds + 1) as advance:
            while len(pairs) and len(tried) <= self.rounds:
                matrix = rotation(first, second, pairs)
                validator = Validator(job, {source: matrix, target: np.eye(second.width)})
                matches, pairs = self.induce(validator, source, target)
                if len(held):
                    answers = {(source, target): held, (target, source): held.reversed()}
                    merit = validator.rank(answers, "csls").mean_p1() or 0
                else:
                    merit = validator.mean_cosine((source, target), matches)
                tried.append((merit, matrix))
                advance(1)
        return max(tried, key=lambda entry: entry[0])[1]

    def induce(self, validator: Validator, source: str, target: str) -> tuple[Pairs, Pairs]:
        """Each common source word with its best CSLS target in the whole vocabulary, and the mutual common ones."""
        rows = np.arange(min(self.words, len(validator.space.vectors[source])))
        matches = Pairs.of(rows, validator.best(source, target, rows, 1, "csls")[:, 0])
        common = matches[matches.second < self.words]
        targets, places = np.unique(common.second, return_inverse=True)
        back = validator.best(target, source, targets, 1, "csls")[:, 0]
        return matches, common[back[places] == common.first]
