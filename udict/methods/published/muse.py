"""Conneau et al. (2018), supervised: Procrustes, then again on the pairs that the last solution finds by itself."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from udict.base.settings import setting
from udict.data.pairs import Pairs
from udict.data.vectors import Floats, Rows
from udict.methods import validation
from udict.methods.base import Job, Recipe, between, normalisation
from udict.methods.linear import rotation
from udict.methods.pivot import Bilingual
from udict.model.model import Model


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
        spaces, held = (job.spaces[source], job.spaces[target]), between(job.validation, source, target)
        tried: list[tuple[float, Floats]] = []
        with job.reporter.task(f"Refining {source}", self.rounds + 1) as advance:
            while len(pairs) and len(tried) <= self.rounds:
                matrix = rotation(*spaces, pairs)
                model = validation.model_of(job, {source: matrix, target: np.eye(spaces[1].width)})
                matches, pairs = self.induce(model, source, target)
                if len(held):
                    merit = validation.mean_of(
                        validation.validate(model, {(source, target): held}, "csls", 0), "validation P@1"
                    )
                else:
                    merit = validation.mean_cosine(model, (source, target), matches)
                tried.append((merit or 0, matrix))
                advance(1)
        return max(tried, key=lambda entry: entry[0])[1]

    def induce(self, model: Model, source: str, target: str) -> tuple[Pairs, Pairs]:
        """Each common source word with its best CSLS target in the whole vocabulary, and the mutual common ones."""

        def best(rows: Rows, start: str, end: str) -> Rows:
            return model.direction(start, end).search(rows, 1, "csls", scored=False)[1][:, 0]

        rows = np.arange(min(self.words, len(model.vectors[source])))
        matches = Pairs.of(rows, best(rows, source, target))
        common = matches[matches.second < self.words]
        targets, places = np.unique(common.second, return_inverse=True)
        return matches, common[best(targets, target, source)[places] == common.first]
