"""Walking from many words at once through the meanings that join them to others.

A step leads from a word to the other words of its meanings. Each source group vouches for a step once, by its best
meaning. A word shares out its mass among its translations in one language, so an ambiguous word counts for little.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import Self

import numpy as np

from udict.graph.network import Network

_SAME_WITNESS = 0.3  # what a step is worth that comes from the same source group as the one before
_CROWD = 64  # past the first step, a meaning with more words is only followed into the target language
_WITNESS_BITS = 15
_WORD_BITS = 29
_NO_WITNESS = np.iinfo(np.int64).min


@dataclass(frozen=True)
class Front:
    """Where walks have got to: one entry for each query and word."""

    queries: np.ndarray
    words: np.ndarray
    mass: np.ndarray  # of all the walks that end here
    votes: np.ndarray  # the same, where no word shares out what it has
    # The rest describe the strongest of those walks.
    witnesses: np.ndarray  # of its last step
    meanings: np.ndarray  # of its last step
    parents: np.ndarray  # its entry in the front before

    @classmethod
    def start(cls, queries: np.ndarray, words: np.ndarray, mass: np.ndarray) -> Self:
        nothing = np.full(len(words), -1)
        return cls(queries, words, mass, mass, np.full(len(words), _NO_WITNESS), nothing, nothing)

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, which: np.ndarray) -> Self:
        return type(self)(*(getattr(self, column.name)[which] for column in fields(self)))

    @property
    def keys(self) -> np.ndarray:
        """They rise in a front that a step has made."""
        return pair_keys(self.queries, self.words)


class Walker:
    """Walks that never use a meaning which joins a query to the target language."""

    def __init__(self, network: Network, queries: np.ndarray, words: np.ndarray, target: str) -> None:
        """Each query is the `words` that stand beside its number in `queries`."""
        self._network = network
        self._own_words = np.sort(pair_keys(queries, words))
        owners, meanings = network.meanings(words)
        joining = np.unique(network.members(meanings, target)[0])
        self._hidden = np.unique(pair_keys(queries[owners[joining]], meanings[joining]))
        places, members = network.members(self._hidden & 0xFFFFFFFF)
        self._hidden_members = np.sort(pair_keys(self._hidden[places] >> 32, members))

    def degrees(self, queries: np.ndarray, words: np.ndarray) -> np.ndarray:
        """How many meanings each word has, apart from those that are hidden from its query."""
        keys = pair_keys(queries, words)
        hidden = np.searchsorted(self._hidden_members, keys, "right") - np.searchsorted(self._hidden_members, keys)
        return self._network.degrees(words) - hidden

    def strongest(self, front: Front, budget: int) -> np.ndarray:
        """The entries of each query that are best worth following, until their words have `budget` meanings."""
        degrees = self.degrees(front.queries, front.words)
        promise = front.mass * np.log2(np.clip(degrees, 1, 16))  # a word with one meaning is a dead end
        order = by_query(front.queries, promise)
        order = order[promise[order] > 0]
        spent = np.cumsum(degrees[order]) - degrees[order]
        starts = np.searchsorted(front.queries[order], front.queries[order])
        return order[spent - spent[starts] < budget]

    def step(self, front: Front, entries: np.ndarray, lang: str | None = None) -> Front:
        """One step on from some `entries` of a front: into `lang`, or into any language."""
        parents, meanings, words = self._edges(front, entries, lang)
        witnesses = self._network.witnesses(meanings)
        weights = self._network.trust(meanings) * np.where(witnesses == front.witnesses[parents], _SAME_WITNESS, 1)

        by_witness = (parents << _WORD_BITS | words) << _WITNESS_BITS | _hashed(witnesses)
        best, _ = _merged(by_witness, weights)
        best = best[weights[best] > 0]
        links, (strengths,) = _merged(by_witness[best] >> _WITNESS_BITS, weights[best], weights[best])
        links = best[links]
        parents = parents[links]
        words = words[links]

        strengths = np.sqrt(strengths)  # a second witness adds less than the first
        rivals = (
            parents
            if lang
            else np.unique(parents << 16 | self._network.language_numbers(words), return_inverse=True)[1]
        )
        mass = front.mass[parents] * strengths / np.maximum(np.bincount(rivals, strengths), 1)[rivals]
        votes = np.minimum(front.votes[parents], 2) * strengths
        queries = front.queries[parents]
        kept, (mass, votes) = _merged(pair_keys(queries, words), mass, mass, votes)
        return Front(
            queries[kept], words[kept], mass, votes, witnesses[links[kept]], meanings[links[kept]], parents[kept]
        )

    def _edges(self, front: Front, entries: np.ndarray, lang: str | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(entry of the front, meaning, word) for every way on."""
        owners, meanings = self._network.meanings(front.words[entries])
        parents = entries[owners]
        if lang is None and front.parents.max(initial=-1) >= 0:
            small = self._network.sizes(meanings) <= _CROWD
            parents = parents[small]
            meanings = meanings[small]
        places, words = self._network.members(meanings, lang)
        onward = words != front.words[parents[places]]
        words = words[onward]
        parents = parents[places[onward]]
        meanings = meanings[places[onward]]
        queries = front.queries[parents]
        allowed = meanings != front.meanings[parents]
        allowed &= ~_among(pair_keys(queries, meanings), self._hidden)
        if self._network.verdicts.rejected:
            allowed &= ~_among(pair_keys(front.words[parents], words), self._network.rejected_steps)
        if lang is None:
            allowed &= ~_among(pair_keys(queries, words), self._own_words)
        return parents[allowed], meanings[allowed], words[allowed]


def flattened(lists: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    """(position of the list, item) for each item."""
    owners = np.repeat(np.arange(len(lists)), np.fromiter(map(len, lists), np.int64, len(lists)))
    return owners, np.fromiter(chain.from_iterable(lists), np.int64, len(owners))


def pair_keys(queries: np.ndarray, items: np.ndarray) -> np.ndarray:
    return queries.astype(np.int64) << 32 | items


def by_query(queries: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The order by query and then by falling score, which is not negative. Of equals, the earlier is first."""
    bits = scores.astype(np.float32).view(np.uint32)  # these rise as such floats do
    return np.argsort(pair_keys(queries, ~bits), kind="stable")


def best_of_each(queries: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of each query's `count` highest scores, in the order of `by_query`. The `queries` rise."""
    return by_query(queries, scores)[np.arange(len(queries)) - np.searchsorted(queries, queries) < count]


def places_among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Where each key stands in `ordered`, or -1."""
    if not len(ordered):
        return np.full(len(keys), -1)
    places = np.minimum(np.searchsorted(ordered, keys), len(ordered) - 1)
    return np.where(ordered[places] == keys, places, -1)


def _among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return places_among(keys, ordered) >= 0


def _hashed(witnesses: np.ndarray) -> np.ndarray:
    mixed = witnesses.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(64 - _WITNESS_BITS)).view(np.int64)


def _merged(keys: np.ndarray, merits: np.ndarray, *amounts: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """For each distinct key, rising: the position of its highest merit, and the sum of each of the `amounts`."""
    if not len(keys):
        return np.empty(0, np.int64), list(amounts)
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    # A merit's bits, with the position below them, so that one maximum finds both. The earliest of equals wins.
    ranks = merits[order].astype(np.float32).view(np.int32).astype(np.int64) << 32 | 0xFFFFFFFF - order
    best = 0xFFFFFFFF - (np.maximum.reduceat(ranks, starts) & 0xFFFFFFFF)
    return best, [np.add.reduceat(amount[order], starts) for amount in amounts]
