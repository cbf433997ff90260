"""Vocabularies that are sorted by letter, where udict expects the commonest word first."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from anyascii import anyascii

from udict.data.vectors import Vectors

_FEWEST_WORDS = 20
_WORDS_LOOKED_AT = 1000
_TRUST_IN_VECTORS = 5
_DESCENTS = 0.05  # that are allowed, since alphabets differ on accents and capitals


def is_sorted_by_letter(words: Sequence[str]) -> bool:
    """To judge by the first words. Later ones of equal frequency are often sorted in any file."""
    letters = [word for word in words[: 50 * _WORDS_LOOKED_AT] if word.isalpha()][:_WORDS_LOOKED_AT]
    if len(letters) < _FEWEST_WORDS:
        return False
    orders = (letters, [word.lower() for word in letters], [anyascii(word).lower() for word in letters])
    return any(sum(a > b for a, b in pairwise(order)) <= _DESCENTS * len(order) for order in orders)


def by_likely_frequency(vectors: Vectors) -> Vectors:
    """Common words are short in every language.

    Frequency also shows in a vector's length, and in its angle to the mean. Which way depends on how the vectors were
    trained, so each counts as far as it goes with the length of the words.
    """
    matrix = vectors.matrix
    letters = _standardised(np.log([len(word) + 5 * (not word.isalpha()) for word in vectors.words]))
    lengths = np.sqrt(np.vecdot(matrix, matrix))
    signs = map(_standardised, (lengths, matrix @ matrix.mean(axis=0) / lengths))
    rarity = letters + _TRUST_IN_VECTORS * sum(sign * np.mean(sign * letters) for sign in signs)
    order = np.lexsort((np.random.default_rng(0).permutation(len(rarity)), rarity))  # no letter leads among equals
    return Vectors([vectors.words[row] for row in order.tolist()], matrix[order], vectors.subwords)


def _standardised(values: np.ndarray) -> np.ndarray:
    """All 0 where they differ only by rounding, as the lengths of unit vectors do."""
    values = values.astype(float)
    spread = values.std()
    return (values - values.mean()) / spread if spread > 0.01 * abs(values.mean()) else np.zeros(len(values))
