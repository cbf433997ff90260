"""Training steps in place: at small batch sizes, passes over the maps cost as much as the products."""

from dataclasses import replace

import numpy as np

from udict.operations import optimisers
from udict.operations.optimisers import Optimiser, Parameter
from udict.vectors import Floats


def update(parameter: Parameter, gradient: Floats, optimiser: Optimiser) -> Parameter:
    if optimiser.name == "adam":  # it serves large batches, where the update is a small part
        return optimisers.update(np, parameter, gradient, optimiser)
    if optimiser.name == "adagrad":
        scratch = np.square(gradient)
        np.add(parameter.squares, scratch, out=parameter.squares)
        gradient /= np.sqrt(parameter.squares, out=scratch)
    gradient *= optimiser.rate
    np.subtract(parameter.value, gradient, out=parameter.value)
    return replace(parameter, steps=parameter.steps + 1)
