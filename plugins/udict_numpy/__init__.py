"""The CPU backend."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from udict.base.threads import cores
from udict.data.vectors import Floats, Rows
from udict.operations import spans
from udict.operations.contract import Backend
from udict.operations.optimisers import Optimiser, Parameter
from udict_numpy import search, steps, table
from udict_numpy.precision import Precision
from udict_numpy.threads import on_all_cores

_CACHED_BYTES = 2**20
_PRECISION = Precision()  # one for the process, as the compiled loops are


class NumpyBackend(Backend):
    contract = 1
    xp = np
    _is_hasty = False

    def describe(self) -> str:
        return f"CPU, {cores()} cores"

    def to_host(self, array: np.ndarray) -> np.ndarray:
        return np.asarray(array)

    def each(self, work: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        if not 1 < cores() <= len(arguments[0]):  # too few pieces leave the cores to BLAS
            return super().each(work, *arguments)
        return on_all_cores(lambda own: work(*own), zip(*arguments, strict=True))

    def stacked(self, rows_of: Callable[[slice], Floats], count: int, width: int) -> Floats:
        whole = np.empty((count, rows_of(slice(0, 1)).shape[1]), np.float32)

        def fill(span: slice) -> None:
            whole[span] = rows_of(span)

        self.each(fill, list(spans(count, _CACHED_BYTES // (4 * width))))
        return whole

    def hold(self, keys: Floats) -> None:
        _PRECISION.held.add(keys)

    def expect(self, multiplications: int) -> None:
        _PRECISION.work += multiplications

    def top_k(self, queries: Floats, keys: Floats, k: int, bias: Floats | None = None) -> tuple[Floats, Rows]:
        return search.top_k(queries, keys, k, bias, _PRECISION.first_pass(queries, keys, k, is_hasty=self._is_hasty))

    def hasty(self) -> Self:
        other = copy(self)
        other._is_hasty = True
        return other

    def csls_table(self, source: Floats, target: Floats, k: int, neighbours: int) -> tuple[Floats, Rows]:
        # Two passes in 8 bits take half as long as one in float32.
        if table.pays(len(source), len(target), k) and not _PRECISION.takes_on(source.size * len(target)):
            return table.csls_table(source, target, k, neighbours)
        return super().csls_table(source, target, k, neighbours)

    def row_products(self, queries: Floats, keys: Floats, rows: Rows) -> Floats:
        """In pieces whose gathered keys are still in the cache when they are multiplied."""
        products = np.empty(rows.shape, np.float32)

        def fill(span: slice) -> None:
            np.vecdot(keys.take(rows[span], axis=0), queries[span, None, :], out=products[span])

        self.each(fill, list(spans(len(rows), _CACHED_BYTES // (4 * rows.shape[1] * keys.shape[1]))))
        return products

    def update(self, parameter: Parameter, gradient: Floats, optimiser: Optimiser) -> Parameter:
        return steps.update(parameter, gradient, optimiser)

    def cosine_step(
        self, x: Floats, y: Floats, first: Parameter, second: Parameter, optimiser: Optimiser
    ) -> tuple[Floats, Parameter, Parameter]:
        return steps.cosine_step(x, y, first, second, optimiser)
