"""Searching a model from one language into another, by a named rule."""

from collections.abc import Callable
from copy import copy
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from udict.data.vectors import Floats, Rows, Vectors
from udict.operations import Array
from udict.retrieval.csls import NEIGHBOURS, Hubness, csls_top_k, hubness_of
from udict.retrieval.inverted import inverted_rank, inverted_softmax
from udict.retrieval.ranker import ranked

if TYPE_CHECKING:
    from udict.model.model import Model


class Direction:
    """Searches from `source` into `target`. What they can share is kept in `memory`, which the model owns."""

    def __init__(self, model: "Model", source: str, target: str, memory: dict[str, Any]) -> None:
        self.model, self.source, self.target, self.backend = model, source, target, model.backend
        self._outside: Vectors | None = None
        self._memory = memory

    @cached_property
    def sources(self) -> Array:
        return self.model.shared_vectors(self.source)

    @cached_property
    def targets(self) -> Array:
        return self.model.shared_vectors(self.target)

    @property
    def hubness(self) -> Hubness:
        if "hubness" not in self._memory:
            start = partial(Hubness, self.backend, self.sources, self.targets)
            self._memory["hubness"] = start(self.remembered("first level", lambda: start().first_level))
        return self._memory["hubness"]

    def remembered(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """An array that is computed once for this direction, and kept in the model's cache if it has one."""
        if name not in self._memory:
            self._memory[name] = self.model.cached(f"{name} {self.source} {self.target}", compute)
        return self._memory[name]

    def queries(self, rows: Rows) -> Array:
        return self.model.project(self.source, self.asked.matrix[rows])

    @property
    def asked(self) -> Vectors:
        """The words that rows of queries refer to."""
        return self._outside or self.model.vectors[self.source]

    def frequency_ranks(self, rows: Rows) -> Rows:
        return np.full_like(rows, len(self.model.vectors[self.source])) if self._outside else rows

    def asking(self, words: Vectors) -> "Direction":
        """The same direction, for queries from outside the vocabulary."""
        other = copy(self)
        other._outside = words
        return other

    def search(self, rows: Rows, k: int, rule: str, *, scored: bool = True) -> tuple[Floats, Rows]:
        """The scores and rows of the k best targets for the source words `rows`, or of all targets if fewer.

        Without `scored`, a score may lack a term that is the same for all of a query's targets.
        """
        k = min(k, len(self.model.vectors[self.target]))
        if not len(rows):
            return np.empty((0, k), np.float32), np.empty((0, k), np.int64)
        scores, found = RULES[rule](self, rows, k)
        if scored and rule == "csls":  # the query's own hubness makes scores comparable between queries
            scores = scores - hubness_of(self.backend, self.queries(rows), self.targets)[:, None]
        return scores, found


def nearest_neighbours(direction: Direction, rows: Rows, k: int) -> tuple[Floats, Rows]:
    return direction.backend.top_k(direction.queries(rows), direction.targets, k)


def csls(direction: Direction, rows: Rows, k: int) -> tuple[Floats, Rows]:
    count = len(direction.model.vectors[direction.source])
    if 2 * len(rows) > count and direction.asked is direction.model.vectors[direction.source]:
        scores, found = direction.backend.csls_table(direction.sources, direction.targets, k, min(NEIGHBOURS, count))
        return 2 * scores[rows], found[rows]
    return csls_top_k(direction.backend, direction.queries(rows), direction.targets, direction.hubness, k)


RULES: dict[str, Callable[[Direction, Rows, int], tuple[Floats, Rows]]] = {
    "ranked": ranked,
    "csls": csls,
    "nn": nearest_neighbours,
    "invsoftmax": inverted_softmax,
    "invrank": inverted_rank,
}
