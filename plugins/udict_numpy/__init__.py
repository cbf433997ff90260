"""The CPU backend."""

import numpy as np

from udict.backend import Backend
from udict.parallel import cores
from udict.vectors import Floats, Rows
from udict_numpy import search


class NumpyBackend(Backend):
    contract = 1
    xp = np

    def describe(self) -> str:
        return f"CPU, {cores()} cores"

    def to_host(self, array: np.ndarray) -> np.ndarray:
        return np.asarray(array)

    def top_k(self, queries: Floats, keys: Floats, k: int, bias: Floats | None = None) -> tuple[Floats, Rows]:
        return search.top_k(queries, keys, k, bias)
