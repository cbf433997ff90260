"""Vocabularies that are sorted by letter, where udict expects the commonest word first."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from anyascii import anyascii

from udict.data.vectors import Vectors

_FEWEST_WORDS = 20
_WORDS_LOOKED_AT = 1000
_DESCENTS = 0.05  # that are allowed, since alphabets differ on accents and capitals


def is_sorted_by_letter(words: Sequence[str]) -> bool:
    """To judge by the first words. Later ones of equal frequency are often sorted in any file."""
    letters = [word for word in words[: 50 * _WORDS_LOOKED_AT] if word.isalpha()][:_WORDS_LOOKED_AT]
    if len(letters) < _FEWEST_WORDS:
        return False
    orders = (letters, [word.lower() for word in letters], [anyascii(word).lower() for word in letters])
    return any(sum(a > b for a, b in pairwise(order)) <= _DESCENTS * len(order) for order in orders)


def by_likely_frequency(vectors: Vectors) -> Vectors:
    """Shorter words are commoner in every language. Among equals, a fixed shuffle leaves no letter an advantage."""
    lengths = np.array([len(word) + 5 * (not word.isalpha()) for word in vectors.words])
    order = np.lexsort((np.random.default_rng(0).permutation(len(lengths)), lengths))
    return Vectors([vectors.words[row] for row in order.tolist()], vectors.matrix[order], vectors.subwords)
