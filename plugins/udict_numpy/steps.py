"""Training steps in place: at small batch sizes, passes over the maps cost as much as the products."""

from contextlib import nullcontext

import numpy as np

from udict.data.vectors import Floats
from udict.operations import lengths, optimisers
from udict.operations.optimisers import Optimiser, Parameter
from udict_numpy.precision import has_numba
from udict_numpy.threads import one_blas_thread

_SMALL_BATCH = 128
_WORTH_COMPILING = 2**25  # numbers updated so far; a run that gets this far most likely goes on for long


def update(parameter: Parameter, gradient: Floats, optimiser: Optimiser) -> Parameter:
    if optimiser.name == "adam":  # no method uses it by default
        return optimisers.update(np, parameter, gradient, optimiser)
    arrays = parameter.value, parameter.squares, gradient
    is_long_run = parameter.steps * gradient.size >= _WORTH_COMPILING
    if optimiser.name == "adagrad" and is_long_run and has_numba() and all(own.flags.c_contiguous for own in arrays):
        from udict_numpy import adagrad

        adagrad.update(*(own.ravel() for own in arrays), np.float32(optimiser.rate))
    else:
        _update_in_passes(*arrays, optimiser)
    return Parameter(parameter.value, parameter.mean, parameter.squares, parameter.steps + 1)


def _update_in_passes(value: Floats, squares: Floats, gradient: Floats, optimiser: Optimiser) -> None:
    if optimiser.name == "adagrad":
        scratch = np.square(gradient)
        squares += scratch
        gradient /= np.sqrt(squares, out=scratch)
    gradient *= optimiser.rate
    value -= gradient


def cosine_step(
    x: Floats, y: Floats, first: Parameter, second: Parameter, optimiser: Optimiser
) -> tuple[Floats, Parameter, Parameter]:
    # At this size, passing the maps between two cores' caches costs more than the second core saves.
    with one_blas_thread() if len(x) <= _SMALL_BATCH else nullcontext():
        mapped = np.empty((2, len(x), first.value.shape[1]), np.float32)
        np.matmul(x, first.value, out=mapped[0])
        np.matmul(y, second.value, out=mapped[1])
        scales = 1 / lengths(np, mapped)
        mapped *= scales
        cosines = np.vecdot(mapped[0], mapped[1])[:, None]
        pulls = mapped * cosines
        pulls -= mapped[::-1]
        pulls *= scales / len(x)
        first = update(first, x.T @ pulls[0], optimiser)
        return cosines.sum() / -len(x), first, update(second, y.T @ pulls[1], optimiser)
