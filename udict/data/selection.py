"""From scored words to the pairs that training uses."""

import numpy as np
import pyarrow as pa

from udict.data.pairs import Pairs
from udict.data.survey import Column, LinkSurvey
from udict.data.vectors import MISSING, Rows, Vectors


def rows_of(words: pa.ChunkedArray, vectors: Vectors) -> Rows:
    return _column(words, vectors).rows


def usable_pairs(scored: pa.Table, first: Vectors, second: Vectors, survey: LinkSurvey | None = None) -> Pairs:
    """The pairs of one dictionary that have vectors and a score above zero. The `survey` is told of all.

    Dictionaries score on scales of their own, so evidence is a score over the dictionary's median.
    """
    left = _column(scored["first"], first)
    right = _column(scored["second"], second)
    scores = scored["score"].to_numpy()
    if survey:
        survey.add(left, right, scores > 0)
    usable = (left.rows != MISSING) & (right.rows != MISSING) & (scores > 0)
    typical = np.median(scores[usable]) if usable.any() else 1
    return Pairs.of(left.rows[usable], right.rows[usable], np.clip(scores[usable] / typical, 1e-3, 1e3))


def _column(words: pa.ChunkedArray, vectors: Vectors) -> Column:
    encoded = words.combine_chunks().dictionary_encode()
    return Column.of(encoded.dictionary.to_pylist(), vectors, encoded.indices.to_numpy())
