"""The CPU backend."""

import numpy as np

from udict.base.threads import cores
from udict.data.vectors import Floats, Rows
from udict.operations.contract import Backend
from udict.operations.optimisers import Optimiser, Parameter
from udict_numpy import search, steps, table


class NumpyBackend(Backend):
    contract = 1
    xp = np

    def describe(self) -> str:
        return f"CPU, {cores()} cores"

    def to_host(self, array: np.ndarray) -> np.ndarray:
        return np.asarray(array)

    def top_k(self, queries: Floats, keys: Floats, k: int, bias: Floats | None = None) -> tuple[Floats, Rows]:
        return search.top_k(queries, keys, k, bias)

    def csls_table(self, source: Floats, target: Floats, k: int, neighbours: int) -> tuple[Floats, Rows]:
        search_all = table.csls_table if table.pays(len(source), len(target), k) else super().csls_table
        return search_all(source, target, k, neighbours)

    def update(self, parameter: Parameter, gradient: Floats, optimiser: Optimiser) -> Parameter:
        return steps.update(parameter, gradient, optimiser)

    def cosine_step(
        self, x: Floats, y: Floats, first: Parameter, second: Parameter, optimiser: Optimiser
    ) -> tuple[Floats, Parameter, Parameter]:
        return steps.cosine_step(x, y, first, second, optimiser)
