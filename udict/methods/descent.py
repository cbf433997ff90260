"""Training by epochs of gradient steps, with validation, checkpoints and resuming."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from udict.base.languages import LanguagePair
from udict.base.settings import setting
from udict.evaluation.scores import DEFAULT_KS
from udict.methods import validation
from udict.methods.base import Checkpoint, Job, Maps, Method, Metric, Solution
from udict.methods.validation import Ranking, Validator
from udict.operations import Array
from udict.operations.optimisers import Optimiser, OptimiserName, Parameter

_ARRAYS = ("value", "mean", "squares")  # of a `Parameter`

Parameters = dict[str, Parameter]
Epoch = Callable[[int, Parameters], Array]
"""Takes epoch 1, 2, ..., replaces the parameters that it trains, and returns the mean loss on the device."""


@dataclass(frozen=True)
class _Best:
    epoch: int
    p1: float
    maps: Maps


@dataclass(frozen=True)
class Descent(Method):
    """The model is the checkpoint with the best validation P@1 or, with no validation split, the last."""

    is_slow: ClassVar[bool] = True

    epochs: int = setting(2000, "passes over the training pairs")
    rate: float = setting(0.1, "the learning rate")
    batch_size: int = setting(64, "pairs per step", least=1)
    optimiser: OptimiserName = setting("adagrad", "adagrad, sgd or adam")
    validate_every: int = setting(100, "epochs between checkpoints", least=1)
    validate_by: Literal["nn", "csls"] = setting("nn", "the retrieval rule of validation")

    @abstractmethod
    def start(self, job: Job) -> Maps:
        """The first value of each parameter."""

    @abstractmethod
    def epoch(self, job: Job, optimiser: Optimiser) -> Epoch:
        """Prepare the batches, once, and return the function that runs one epoch."""

    def maps(self, job: Job, values: Maps) -> Maps:
        """Every language's map, given the parameters."""
        return values

    def measure(self, epoch: int, loss: float) -> list[Metric]:
        """What a checkpoint stores of the epoch's loss."""
        return [(epoch, "training loss", "", loss)]

    def fit(self, job: Job) -> Solution:
        optimiser = Optimiser(self.optimiser, self.rate)
        if job.resume:
            done = job.resume.epoch
            parameters, best = _restore(job, job.resume.state)
        else:
            done = 0
            parameters = self._first_parameters(job, optimiser)
            best = self._checkpoint(job, 0, parameters, [], None)
        run_epoch = self.epoch(job, optimiser)
        with job.reporter.task("Training", self.epochs) as advance, np.errstate(all="ignore"):
            advance(done)
            for epoch in range(done + 1, self.epochs + 1):
                loss = run_epoch(epoch, parameters)
                if epoch % self.validate_every == 0 or epoch == self.epochs:
                    metrics = self.measure(epoch, float(job.backend.to_host(loss)))
                    best = self._checkpoint(job, epoch, parameters, metrics, best)
                advance(1)
        return Solution(best.maps, {"chosen_epoch": best.epoch})

    def _first_parameters(self, job: Job, optimiser: Optimiser) -> Parameters:
        backend = job.backend
        starts = {name: backend.to_device(value.astype(np.float32)) for name, value in self.start(job).items()}
        return {name: Parameter.start(backend.xp, value, optimiser) for name, value in starts.items()}

    def _checkpoint(
        self, job: Job, epoch: int, parameters: Parameters, metrics: list[Metric], best: _Best | None
    ) -> _Best:
        state = _state_of(job, parameters)
        maps = self.maps(job, {name: state[f"value {name}"] for name in parameters})
        validation.check_finite(maps)
        ranking, scores = self._validate(job, maps, epoch)
        metrics = [*metrics, *validation.small_singular_values(job.backend, maps, epoch), *scores]
        p1 = ranking.mean_p1()  # never the cosine, which a collapsed model maximises
        if best is None or p1 is None or p1 > best.p1:
            best = _Best(epoch, p1 or 0, maps)
        state |= {f"best {lang}": matrix for lang, matrix in best.maps.items()}
        state["chosen"] = np.array([best.epoch, best.p1])
        job.on_checkpoint(Checkpoint(epoch, maps, state, metrics))
        job.reporter.say(ranking.announcement(f"Epoch {epoch} of {self.epochs}"))
        return best

    def _validate(self, job: Job, maps: Maps, epoch: int) -> tuple[Ranking, list[Metric]]:
        """The metrics are the mean cosine of each language pair, and P@k in both directions."""
        validator = Validator(job, maps)
        ranks: dict[LanguagePair, np.ndarray] = {}
        metrics = []
        for (a, b), held in job.validation.items():
            metrics.append((epoch, "validation cosine", f"{a}-{b}", validator.mean_cosine((a, b), held)))
            ranking = validator.rank({(a, b): held, (b, a): held.reversed()}, self.validate_by)
            ranks.update(ranking.ranks)
            for direction in ranking.ranks:
                for k in DEFAULT_KS:
                    metrics.append((epoch, f"validation P@{k}", "-".join(direction), ranking.precision(direction, k)))
        return Ranking(ranks), metrics


def _state_of(job: Job, parameters: Parameters) -> dict[str, np.ndarray]:
    """Copies on the host, since a step may overwrite a parameter's arrays."""
    state = {}
    for name, parameter in parameters.items():
        for part in _ARRAYS:
            state[f"{part} {name}"] = np.array(job.backend.to_host(getattr(parameter, part)))
        state[f"steps {name}"] = np.array(parameter.steps)
    return state


def _restore(job: Job, state: dict[str, np.ndarray]) -> tuple[Parameters, _Best]:
    def parameter(name: str) -> Parameter:
        arrays = {part: job.backend.to_device(state[f"{part} {name}"].copy()) for part in _ARRAYS}
        return Parameter(**arrays, steps=int(state[f"steps {name}"]))

    names = [key.removeprefix("value ") for key in state if key.startswith("value ")]
    epoch, p1 = state["chosen"].tolist()
    best = _Best(int(epoch), p1, {lang: state[f"best {lang}"] for lang in job.spaces})
    return {name: parameter(name) for name in names}, best
