"""Lazaridou, Dinu and Baroni (2015): a mapped word must be nearer its translation than other words, by a margin."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from udict.base.settings import setting
from udict.data.vectors import Rows
from udict.methods.base import Job, Maps, Recipe, between, normalisation
from udict.methods.descent import Descent, Epoch, Parameters
from udict.methods.linear import orthogonal
from udict.methods.pivot import Pivoted
from udict.operations import Array, spans, unit
from udict.operations.contract import Backend
from udict.operations.optimisers import Optimiser


@dataclass(frozen=True)
class MaxMargin(Descent, Pivoted):
    """Lazaridou et al. 2015: a ranking loss with random or intruder negatives, from the training targets."""

    normalise: Recipe = normalisation("unit")
    epochs: int = setting(20, "passes over the training pairs")
    rate: float = setting(0.1, "the learning rate")
    validate_every: int = setting(5, "epochs between checkpoints", least=1)
    margin: float = setting(0.4, "in cosine")
    negatives: Literal["random", "intruder"] = setting(
        "intruder", "random, or intruder: near the guess and far from the answer"
    )
    negative_count: int = setting(10, "negatives per pair", least=1)

    def start(self, job: Job) -> Maps:
        rng = job.random()
        shapes = {a: (job.spaces[a].width, job.spaces[b].width) for a, b in self.routes(job)}
        return {lang: 0.1 * orthogonal(job.backend, rng.standard_normal(shape)) for lang, shape in shapes.items()}

    def maps(self, job: Job, values: Maps) -> Maps:
        return self.chained(job, values)

    def epoch(self, job: Job, optimiser: Optimiser) -> Epoch:
        backend = job.backend
        xp = job.backend.xp
        lists = {}
        for lang, nearer in self.routes(job):
            pairs = between(job.pairs, lang, nearer)
            lists[lang] = job.spaces[lang].take(pairs.first), unit(xp, job.spaces[nearer].take(pairs.second))

        def take(rows: Array, which: Rows) -> Array:
            return xp.reshape(xp.take(rows, backend.to_device(which.ravel()), axis=0), (*which.shape, -1))

        def run(epoch: int, parameters: Parameters) -> Array:
            rng = job.random(epoch)
            losses = []
            for lang, (sources, targets) in lists.items():
                order = rng.permutation(sources.shape[0])
                for span in spans(len(order), self.batch_size):
                    x = take(sources, order[span])
                    y = take(targets, order[span])
                    count = min(self.negative_count, len(order))
                    if self.negatives == "intruder":
                        wrong = intruders(backend, x @ parameters[lang].value, y, targets, count)
                    else:
                        wrong = rng.integers(len(order), size=(x.shape[0], count))
                    loss, parameters[lang] = backend.margin_step(
                        x, y, take(targets, wrong), parameters[lang], self.margin, optimiser
                    )
                    losses.append(loss)
            return xp.mean(xp.stack(losses))

        return run


def intruders(backend: Backend, guesses: Array, answers: Array, targets: Array, count: int) -> Rows:
    """The targets t with the highest cos(guess, t) - cos(answer, t). Answers and targets have length 1."""
    return np.ascontiguousarray(backend.top_k(unit(backend.xp, guesses) - answers, targets, count)[1])
