"""Gradient steps."""

from dataclasses import dataclass
from typing import Any, Literal

from udict.operations import Array

OptimiserName = Literal["adagrad", "sgd", "adam"]
ADAGRAD_START = 0.1  # TensorFlow's, which the thesis used; from 0 the first steps would be far larger
ADAM_DECAYS = 0.9, 0.999
ADAM_EPSILON = 1e-8


@dataclass(frozen=True)
class Optimiser:
    name: OptimiserName
    rate: float

    def step_size(self, step: int) -> float:
        """The rate of step 1, 2, ..., with Adam's correction for averages that start at zero."""
        first, second = ADAM_DECAYS
        return self.rate * (1 - second**step) ** 0.5 / (1 - first**step) if self.name == "adam" else self.rate


@dataclass(frozen=True)
class Parameter:
    """A map on the device, with what the optimiser remembers of its gradients."""

    value: Array
    mean: Array  # Adam's average
    squares: Array  # Adam's average, or Adagrad's sum
    steps: int = 0

    @classmethod
    def start(cls, xp: Any, value: Array, optimiser: Optimiser) -> "Parameter":
        squares = xp.full_like(value, ADAGRAD_START if optimiser.name == "adagrad" else 0)
        return cls(xp.asarray(value, copy=True), xp.zeros_like(value), squares)


def update(xp: Any, parameter: Parameter, gradient: Array, optimiser: Optimiser) -> Parameter:
    mean = parameter.mean
    squares = parameter.squares
    direction = gradient
    if optimiser.name == "adagrad":
        squares = squares + gradient * gradient
        direction = gradient / xp.sqrt(squares)
    elif optimiser.name == "adam":
        first, second = ADAM_DECAYS
        mean = first * mean + (1 - first) * gradient
        squares = second * squares + (1 - second) * gradient * gradient
        direction = mean / (xp.sqrt(squares) + ADAM_EPSILON)
    steps = parameter.steps + 1
    return Parameter(parameter.value - optimiser.step_size(steps) * direction, mean, squares, steps)
