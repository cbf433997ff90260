"""Iklódi (2018): one matrix per language, trained to maximise the mean cosine of pairs in the shared space.

Nothing stops the maps from sending every word to one direction, and training heads there.
"""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import ClassVar, Literal

import numpy as np

from udict.base.settings import setting
from udict.data.vectors import Floats
from udict.methods.base import Job, Maps, Metric, Recipe, normalisation
from udict.methods.descent import Descent, Epoch, Parameters
from udict.methods.linear import orthogonal
from udict.operations import Array, spans
from udict.operations.optimisers import Optimiser


@dataclass(frozen=True)
class Thesis(Descent):
    """Iklódi 2018: the mean cosine of pairs, by gradient steps."""

    takes_initial: ClassVar[bool] = True

    normalise: Recipe = normalisation("unit")
    svd_mode: Literal[0, 1, 2] = setting(
        2, "make the maps orthogonal 0: never, 1: every svd_every epochs, 2: at the start"
    )
    svd_every: int = setting(50, "epochs between projections in mode 1", least=1)

    def start(self, job: Job) -> Maps:
        if job.initial:
            return job.initial
        rng = job.random()
        maps = {}
        for lang, space in job.spaces.items():
            matrix = _cut_normal(rng, (space.width, job.shared_width(job.pairs)))
            maps[lang] = orthogonal(job.backend, matrix) if self.svd_mode else matrix
        return maps

    def epoch(self, job: Job, optimiser: Optimiser) -> Epoch:
        backend = job.backend
        lists = []
        for (a, b), pairs in job.pairs.items():
            x = job.spaces[a].take(pairs.first)
            y = job.spaces[b].take(pairs.second)
            lists.append([(a, b, x[span, :], y[span, :]) for span in spans(len(pairs), self.batch_size)])
        batches = [batch for turn in zip_longest(*lists) for batch in turn if batch]

        def run(epoch: int, parameters: Parameters) -> Array:
            if self.svd_mode == 1 and epoch > 1 and (epoch - 1) % self.svd_every == 0:
                for lang, parameter in parameters.items():
                    nearest = orthogonal(backend, backend.to_host(parameter.value).astype(float))
                    parameters[lang] = replace(parameter, value=backend.to_device(nearest.astype(np.float32)))
            losses = []
            for a, b, x, y in batches:
                loss, parameters[a], parameters[b] = backend.cosine_step(x, y, parameters[a], parameters[b], optimiser)
                losses.append(loss)
            return backend.xp.mean(backend.xp.stack(losses))

        return run

    def measure(self, epoch: int, loss: float) -> list[Metric]:
        return [(epoch, "training cosine", "", -loss)]


def _cut_normal(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    """A normal distribution, cut at two standard deviations."""
    matrix = rng.standard_normal(shape)
    far = np.abs(matrix) > 2
    while far.any():
        matrix[far] = rng.standard_normal(far.sum())
        far = np.abs(matrix) > 2
    return matrix
