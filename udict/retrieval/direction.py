"""One language's words as queries, and another's as targets: what every retrieval rule works on."""

from collections.abc import Callable
from copy import copy
from functools import cached_property, partial
from typing import Self

import numpy as np

from udict.data.seen import Seen
from udict.data.vectors import Rows, Vectors
from udict.operations import Array
from udict.retrieval.csls import Hubness
from udict.retrieval.ranker import Ranker
from udict.retrieval.shared_space import SharedSpace


class Direction:
    """From `source` into `target`. Only the rule `ranked` needs the `ranker`, and only `invsoftmax` the `seen`."""

    def __init__(
        self, space: SharedSpace, source: str, target: str, ranker: Ranker | None = None, seen: Seen | None = None
    ) -> None:
        self.space = space
        self.backend = space.backend
        self.source = source
        self.target = target
        self.ranker = ranker
        self.seen = seen or Seen()
        self.outsiders: Vectors | None = None  # see `asking`
        self._memory = space.memory_of((source, target))

    @cached_property
    def sources(self) -> Array:
        return self.space.vocabulary(self.source)

    @cached_property
    def targets(self) -> Array:
        return self.space.vocabulary(self.target)

    @property
    def hubness(self) -> Hubness:
        if "hubness" not in self._memory:
            start = partial(Hubness, self.backend, self.sources, self.targets)
            first_level = self.remembered("first level", lambda: start().first_level)
            self._memory["hubness"] = start(first_level)
        return self._memory["hubness"]

    def remembered(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """An array that is computed once for this direction, and kept in the space's cache if it has one."""
        if name not in self._memory:
            self._memory[name] = self.space.cached(f"{name} {self.source} {self.target}", compute)
        return self._memory[name]

    @property
    def asked(self) -> Vectors:
        """The words that rows of queries refer to."""
        return self.outsiders or self.space.vectors[self.source]

    def queries(self, rows: Rows) -> Array:
        return self.space.project(self.source, self.asked.matrix[rows])

    def frequency_ranks(self, rows: Rows) -> Rows:
        """A word from outside the vocabulary counts as rarer than any in it."""
        return np.full_like(rows, len(self.space.vectors[self.source])) if self.outsiders else rows

    def asking(self, words: Vectors) -> Self:
        """The same direction, for queries from outside the vocabulary."""
        other = copy(self)
        other.outsiders = words
        return other
