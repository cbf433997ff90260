"""From scored words to the pairs that training uses."""

import numpy as np
import pyarrow as pa

from udict.datasets.pairs import Pairs
from udict.vectors import MISSING, Rows, Vectors


def rows_of(words: pa.ChunkedArray, vectors: Vectors) -> Rows:
    encoded = words.combine_chunks().dictionary_encode()
    return vectors.find(encoded.dictionary.to_pylist())[encoded.indices.to_numpy()]


def usable_pairs(scored: pa.Table, first: Vectors, second: Vectors) -> Pairs:
    """The pairs of one dictionary that have vectors and a score above zero.

    Dictionaries score on scales of their own, so evidence is a score over the dictionary's median.
    """
    left, right, scores = rows_of(scored["first"], first), rows_of(scored["second"], second), scored["score"].to_numpy()
    usable = (left != MISSING) & (right != MISSING) & (scores > 0)
    typical = np.median(scores[usable]) if usable.any() else 1
    return Pairs.of(left[usable], right[usable], np.clip(scores[usable] / typical, 1e-3, 1e3))
