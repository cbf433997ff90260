"""The target words nearest to some words by CSLS, and what the ranker is told of any pair."""

from dataclasses import dataclass

import numpy as np

import udict
from udict_encoder.index import MISSING, Vocabulary

NEAREST = 48
_TEMPERATURE = 0.04  # of the softmax over CSLS
_LEAST_CHANCE = 1e-4


@dataclass(frozen=True)
class Search:
    target: Vocabulary
    queries: np.ndarray  # (words, width); zero for a word that has no encoding
    ranks: np.ndarray  # of the words, by frequency
    found: np.ndarray  # (words, NEAREST or more): rows of the target, best first
    scores: np.ndarray  # their CSLS

    @classmethod
    def of(cls, backend: udict.Backend, target: Vocabulary, queries: np.ndarray, ranks: np.ndarray, k: int) -> "Search":
        on_device, keys, bias = map(backend.to_device, (queries, target.matrix, -target.hubness / 2))
        scores, found = backend.top_k(on_device, keys, min(max(k, NEAREST), len(target)), bias)
        return cls(target, queries, ranks, found, scores)

    @property
    def is_encoded(self) -> np.ndarray:
        return np.count_nonzero(self.queries, axis=1) > 0

    def cosines(self, words: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.vecdot(self.queries[words], self.target.matrix[rows])

    def places(self, words: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Of each row among its word's nearest, from 0; NEAREST where it is further."""
        hits = self.found[words, :NEAREST] == rows[:, None]
        return np.where(hits.any(axis=1), hits.argmax(axis=1), NEAREST)

    def features(self, words: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Of pairs of a word's position and a target's row, which may be MISSING."""
        both = self.is_encoded[words] & (rows != MISSING)
        table = {"the word is encoded": self.is_encoded[words].astype(float)}
        for name, column in self._measured(words[both], rows[both]).items():
            table[name] = np.zeros(len(words))
            table[name][both] = column
        return table

    def _measured(self, words: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
        cosines = self.cosines(words, rows)
        scores = cosines - self.target.hubness[rows] / 2
        behind = scores - self.scores[words, 0]
        totals = np.exp((self.scores[:, :NEAREST] - self.scores[:, :1]) / _TEMPERATURE).sum(axis=1)
        chances = np.minimum(np.exp(behind / _TEMPERATURE) / totals[words], 1)
        places = self.places(words, rows)
        rarer = np.log((rows + 100) / (self.ranks[words] + 100))
        return {
            "score": np.where(places < NEAREST, np.maximum(chances, _LEAST_CHANCE), 0),
            "log probability": np.log1p(chances / _LEAST_CHANCE) / 2,
            "both are encoded": np.ones(len(rows)),
            "cosine": 3 * cosines,
            "CSLS": 5 * np.maximum(scores, 0),
            "behind the best": 5 * np.maximum(behind, -0.6),
            "place": np.log((NEAREST + 1) / (places + 1)) / 2,
            "rivalry": 5 * np.maximum(self.target.nearest[rows] - cosines, 0),
            "rarer": np.maximum(rarer, 0) / 2,
            "commoner": np.maximum(-rarer, 0) / 2,
        }
