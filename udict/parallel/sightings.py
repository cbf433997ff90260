"""Links between words as they were found in sentences, boiled down to a count and a few examples for each pair."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from udict.graph.walks import by_query

EXAMPLES = 2
_EASY_LENGTH = 200  # words, which halve the merit of a pair of sentences as an example


@dataclass(frozen=True)
class Sightings:
    keys: np.ndarray  # `pair_keys` of the two words
    counts: np.ndarray  # of links; a pair's count is the sum over its sightings
    tokens: np.ndarray  # `pair_keys` of the two words' places in their corpora
    merits: np.ndarray  # as an example

    @classmethod
    def of(cls, keys: np.ndarray, chances: np.ndarray, tokens: np.ndarray, lengths: np.ndarray) -> "Sightings":
        """A sure link in short sentences is the best example."""
        return cls(keys, chances, tokens, (chances / (1 + lengths / _EASY_LENGTH)).astype(np.float32))

    @classmethod
    def strung(cls, parts: Sequence["Sightings"]) -> "Sightings":
        """End to end."""
        return cls(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls)))

    @classmethod
    def joined(cls, parts: Sequence["Sightings"]) -> "Sightings":
        """By rising key, with each pair's best `EXAMPLES` sightings. The first of them has the whole count."""
        every = cls.strung(parts)
        pairs = np.unique(every.keys, return_inverse=True)[1]
        totals = np.bincount(pairs, every.counts).astype(np.float32)
        order = by_query(pairs, every.merits)
        pairs = pairs[order]
        ranks = np.arange(len(pairs)) - np.searchsorted(pairs, pairs)
        kept = ranks < EXAMPLES
        order = order[kept]
        return cls(
            every.keys[order], totals[pairs[kept]] * (ranks[kept] == 0), every.tokens[order], every.merits[order]
        )

    @classmethod
    def merged(cls, parts: Iterable["Sightings"]) -> "Sightings":
        """`joined`, of more than memory holds. Parts wait until they are as many as the whole, so time is linear."""
        nothing = np.empty(0, np.int64)
        pending = [cls.of(nothing, np.empty(0, np.float32), nothing, nothing)]
        for part in parts:
            pending.append(cls.joined([part]))
            if len(pending) > 2 and sum(len(other.keys) for other in pending[1:]) > len(pending[0].keys):
                pending = [cls.joined(pending)]
        return cls.joined(pending)
