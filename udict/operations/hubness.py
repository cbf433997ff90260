"""Hubness: a word's mean cosine to its nearest words of another language. A hub is near everything.

It is exact where `others` is a whole vocabulary. Training estimates it from a sample, with fewer neighbours.
"""

from typing import Protocol

from udict.data.vectors import Floats, Rows
from udict.operations import Array

NEIGHBOURS = 10


class FindsTopK(Protocol):
    """The part of a `Backend` that is used here."""

    def top_k(self, queries: Array, keys: Array, k: int) -> tuple[Floats, Rows]: ...


def nearest_cosines(backend: FindsTopK, words: Array, others: Array, neighbours: int = NEIGHBOURS) -> Floats:
    """(words, neighbours): each word's highest cosines to the `others`, falling. Rows have length 1."""
    return backend.top_k(words, others, min(neighbours, others.shape[0]))[0]


def hubness_of(backend: FindsTopK, words: Array, others: Array, neighbours: int = NEIGHBOURS) -> Floats:
    """(words,): the mean of `nearest_cosines`. Minus half of it, as the bias of `top_k`, ranks by CSLS."""
    return nearest_cosines(backend, words, others, neighbours).mean(axis=1)
