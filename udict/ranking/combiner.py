"""The combined ranker: a small network scores each candidate, and a softmax with "none of these" gives probabilities.

It sees each feature twice: as it is, and less the best value among the same word's candidates.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from udict.data.linking import run_starts
from udict.model.model import Model
from udict.ranking.pool import Pool

DEFAULT_WEIGHTS = Path(__file__).with_name("default_weights.json")
_NEWCOMER = 7  # what the score of a kind is worth that the weights know nothing of


@dataclass(frozen=True)
class Combiner:
    names: Sequence[str]  # of the features
    first: np.ndarray  # (2 · features, 1 + units): column 0 goes straight to the result
    bias: np.ndarray  # (1 + units,)
    second: np.ndarray  # (units,)
    trust: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by kind and direction; by default 1

    def trust_in(self, source: str, target: str) -> dict[str, float]:
        """By kind: the factor on its features."""
        return {kind: own[key] for kind, own in self.trust.items() if (key := f"{source},{target}") in own}

    def probabilities(self, pool: Pool) -> np.ndarray:
        combiner = self.knowing(list(pool.features))
        return softmax_by_query(combiner.logits(combiner.inputs(pool))[0], pool.candidates.queries)

    def inputs(self, pool: Pool) -> np.ndarray:
        """(candidates, 2 · features). A feature that the pool lacks is 0."""
        queries = pool.candidates.queries
        table = np.zeros((len(queries), len(self.names), 2), np.float32)
        starts, places = runs_of(queries)
        for number, name in enumerate(self.names):
            if name in pool.features and len(queries):
                column = pool.features[name]
                table[:, number, 0] = column
                table[:, number, 1] = column - np.maximum.reduceat(column, starts)[places]
        return table.reshape(len(queries), 2 * len(self.names))

    def logits(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Against 0 for "none of these"; and the units' values, from which the gradient follows."""
        sums = inputs @ self.first + self.bias
        units = np.tanh(sums[:, 1:])
        return sums[:, 0] + units @ self.second, units

    def knowing(self, names: Sequence[str]) -> "Combiner":
        """With weights for further features. Until they are fitted, only a new kind's `score` counts."""
        if not (new := [name for name in names if name not in self.names]):
            return self
        added = np.zeros((len(new), 2, self.first.shape[1]), np.float32)
        added[[name.endswith(": score") for name in new], 0, 0] = _NEWCOMER
        return replace(self, names=[*self.names, *new], first=np.vstack([self.first, *added]))

    def as_json(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name).astype(float).round(4).tolist() for name in ("first", "bias", "second")}
        return {"names": list(self.names), **arrays} | ({"trust": self.trust} if self.trust else {})

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "Combiner":
        first, bias, second = (np.array(content[name], np.float32) for name in ("first", "bias", "second"))
        return cls(content["names"], first, bias, second, content.get("trust", {}))


@cache
def default_combiner() -> Combiner:
    """`python -m benchmarks.default_weights` fits it."""
    return Combiner.from_json(json.loads(DEFAULT_WEIGHTS.read_bytes()))


def combiner_of(model: Model | None) -> Combiner:
    return Combiner.from_json(model.combiner) if model and model.combiner else default_combiner()


def softmax_by_query(logits: np.ndarray, queries: np.ndarray) -> np.ndarray:
    weights = np.exp(np.clip(logits, -60, 60), dtype=float)
    return weights / (1 + np.bincount(queries, weights))[queries] if len(queries) else weights


def runs_of(queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each query's candidates start, and for each candidate the number of its run."""
    starts = run_starts(queries)
    return starts, np.repeat(np.arange(len(starts)), np.diff(starts, append=len(queries)))
