"""Training by epochs of gradient steps, with validation, checkpoints and resuming."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from udict.base.settings import setting
from udict.methods import validation
from udict.methods.base import Checkpoint, Job, Maps, Method, Metric, Solution
from udict.operations import Array
from udict.operations.optimisers import Optimiser, OptimiserName, Parameter

Parameters = dict[str, Parameter]
Epoch = Callable[[int, Parameters], Array]
"""Takes epoch 1, 2, ..., replaces the parameters that it trains, and returns the mean loss on the device."""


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
    def epoch(self, job: Job, optimiser: Optimiser) -> Epoch: ...

    def maps(self, job: Job, values: Maps) -> Maps:
        """Every language's map, given the parameters."""
        return values

    def measure(self, epoch: int, loss: float) -> list[Metric]:
        return [(epoch, "training loss", "", loss)]

    def fit(self, job: Job) -> Solution:
        backend, optimiser = job.backend, Optimiser(self.optimiser, self.rate)
        if job.resume:
            done, parameters, best = job.resume.epoch, *_restore(job, job.resume.state)
        else:
            starts = {name: backend.to_device(value.astype(np.float32)) for name, value in self.start(job).items()}
            parameters = {name: Parameter.start(backend.xp, value, optimiser) for name, value in starts.items()}
            done, best = 0, self._checkpoint(job, 0, parameters, [], None)
        run_epoch = self.epoch(job, optimiser)
        with job.reporter.task("Training", self.epochs) as advance, np.errstate(all="ignore"):
            advance(done)
            for epoch in range(done + 1, self.epochs + 1):
                loss = run_epoch(epoch, parameters)
                if epoch % self.validate_every == 0 or epoch == self.epochs:
                    best = self._checkpoint(
                        job, epoch, parameters, self.measure(epoch, float(backend.to_host(loss))), best
                    )
                advance(1)
        return Solution(best.maps, {"chosen_epoch": best.epoch})

    def _checkpoint(
        self, job: Job, epoch: int, parameters: Parameters, metrics: list[Metric], best: "_Best | None"
    ) -> "_Best":
        state = {
            f"{part} {name}": np.array(
                getattr(parameter, part) if part == "steps" else job.backend.to_host(getattr(parameter, part))
            )
            for name, parameter in parameters.items()
            for part in ("value", "mean", "squares", "steps")
        }
        maps = self.maps(job, {name: state[f"value {name}"] for name in parameters})
        validation.check_finite(maps)
        metrics += validation.small_singular_values(job.backend, maps, epoch)
        metrics += validation.validate(validation.model_of(job, maps), job.validation, self.validate_by, epoch)
        # Never by cosine, which a collapsed model maximises.
        p1 = validation.mean_of(metrics, "validation P@1")
        if best is None or p1 is None or p1 > best.p1:
            best = _Best(epoch, p1 or 0, maps)
        state |= {f"best {lang}": matrix for lang, matrix in best.maps.items()} | {
            "chosen": np.array([best.epoch, best.p1])
        }
        job.on_checkpoint(Checkpoint(epoch, maps, state, metrics))
        names = dict.fromkeys(name for _, name, _, _ in metrics)
        job.reporter.say(
            f"Epoch {epoch}: " + ", ".join(f"{name} {validation.mean_of(metrics, name):.5g}" for name in names)
        )
        return best


@dataclass(frozen=True)
class _Best:
    epoch: int
    p1: float
    maps: Maps


def _restore(job: Job, state: dict[str, np.ndarray]) -> tuple[Parameters, _Best]:
    def parameter(name: str) -> Parameter:
        value, mean, squares = (
            job.backend.to_device(state[f"{part} {name}"].copy()) for part in ("value", "mean", "squares")
        )
        return Parameter(value, mean, squares, int(state[f"steps {name}"]))

    names = [key.removeprefix("value ") for key in state if key.startswith("value ")]
    epoch, p1 = state["chosen"].tolist()
    return {name: parameter(name) for name in names}, _Best(
        int(epoch), p1, {lang: state[f"best {lang}"] for lang in job.spaces}
    )
