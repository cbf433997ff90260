"""Crowding: how near a word is to another language's common words. It is hubness as the ranker sees it."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from udict.data.vectors import Floats
from udict.operations.hubness import nearest_cosines
from udict.retrieval.shared_space import SharedSpace, has_vectors

COMMON_WORDS = 16_000
_EVERY_DIRECTION_UP_TO = 4  # languages


def crowding(space: SharedSpace, source: str, lang: str, count: int | None = None) -> Floats:
    """(2, words): for the words of `lang`, or its commonest `count`, the mean cosine to the nearest common words of
    `source`, and that to the very nearest."""
    size = len(space.vectors[lang])
    count = min(count or size, size)
    key = _key(space, source, lang)
    known = space.tables.get(key, np.empty((2, 0), np.float32))

    def compute() -> Floats:
        words = space.vocabulary(lang, count)[known.shape[1] :, :]
        cosines = nearest_cosines(space.backend.hasty(), words, space.vocabulary(source, COMMON_WORDS))
        return np.hstack([known, np.stack([cosines.mean(axis=1), cosines[:, 0]])])

    if known.shape[1] < count:
        space.tables[key] = space.cached(f"{key} {count}", compute)
    return space.tables[key][:, :count]


def lend_crowding(lender: SharedSpace, borrower: SharedSpace, source: str, lang: str) -> None:
    """Let one space's crowding stand in for that of another, whose maps are nearly the same."""
    borrower.tables[_key(borrower, source, lang)] = crowding(lender, source, lang, len(borrower.vectors[lang]))


def first_tables(space: SharedSpace, languages: Sequence[str]) -> dict[str, Floats]:
    """The `space.tables` that spare a first answer its wait.

    Their number would grow with the square of the languages, so of many only those from the first are computed.
    """
    directions = list(permutations([lang for lang in languages if has_vectors(space.vectors, lang)], 2))
    for source, target in directions:
        if len(languages) <= _EVERY_DIRECTION_UP_TO or source == languages[0]:
            crowding(space, source, target)
    keys = (_key(space, *direction) for direction in directions)
    return {key: space.tables[key] for key in keys if key in space.tables}


def _key(space: SharedSpace, source: str, lang: str) -> str:
    return space.table_key(f"crowding {COMMON_WORDS}", (source, lang))
