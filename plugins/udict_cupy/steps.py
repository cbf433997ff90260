"""Training steps in few launches, since at the thesis's batch size a launch costs more than its arithmetic."""

from dataclasses import replace

import cupy
import numpy as np

from udict.operations import Array
from udict.operations.optimisers import ADAM_DECAYS, ADAM_EPSILON, Optimiser, Parameter
from udict_cupy.kernels import kernel

_FIRST, _SECOND = ADAM_DECAYS
_UPDATES = {
    name: cupy.ElementwiseKernel("float32 g, float32 rate", "float32 value, float32 mean, float32 squares", code, name)
    for name, code in {
        "sgd": "value -= rate * g",
        "adagrad": "squares += g * g; value -= rate * g / sqrtf(squares)",
        "adam": f"mean = {_FIRST}f * mean + {1 - _FIRST}f * g; squares = {_SECOND}f * squares + {1 - _SECOND}f * g * g;"
        f"value -= rate * mean / (sqrtf(squares) + {ADAM_EPSILON}f)",
    }.items()
}


def update(parameter: Parameter, gradient: Array, optimiser: Optimiser) -> Parameter:
    rate = np.float32(optimiser.step_size(parameter.steps + 1))
    _UPDATES[optimiser.name](gradient, rate, parameter.value, parameter.mean, parameter.squares)
    return replace(parameter, steps=parameter.steps + 1)


def cosine_step(
    x: Array, y: Array, first: Parameter, second: Parameter, optimiser: Optimiser
) -> tuple[Array, Parameter, Parameter]:
    u = x.dot(first.value)
    v = y.dot(second.value)
    losses = cupy.empty(len(x), cupy.float32)
    kernel("cosine.cu", "cosine_gradient")((len(x),), (32,), (u, v, losses, np.int32(u.shape[1])))
    return losses.sum(), update(first, x.T.dot(u), optimiser), update(second, y.T.dot(v), optimiser)
