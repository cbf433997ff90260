"""Scoring a model on test pairs. No dictionary is read to answer a query."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from udict.errors import UdictError
from udict.languages import LanguagePair
from udict.model import Model
from udict.vectors import MISSING, Rows, Vectors

DEFAULT_KS = (1, 5, 10)
Tests = dict[LanguagePair, list[tuple[str, str]]]


@dataclass(frozen=True)
class Score:
    """The result for one direction. A query is a source word that has a vector, as does one of its translations."""

    source: str
    target: str
    retrieval: str
    queries: int
    coverage: float  # queries, as a share of the distinct source words in the test
    precision: dict[int, float]  # by k: the share of queries with any listed translation among the best k
    mrr: float  # mean reciprocal rank, cut off at the largest k
    trained_queries: int  # queries that were words of this language pair's training pairs

    def as_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if name != "precision"}
        return fields | {f"p{k}": share for k, share in self.precision.items()}


def score(
    model: Model,
    pairs: Sequence[tuple[str, str]],
    source: str,
    target: str,
    *,
    retrieval: str | None = None,
    ks: Sequence[int] = DEFAULT_KS,
) -> Score:
    """Search the whole target vocabulary for each query of the (source word, target word) `pairs`."""
    if not ks or min(ks) < 1:
        raise UdictError("Each k must be at least 1, as in --k 1,5,10.")
    direction, rule = model.direction(source, target), model.rule(retrieval)
    source, target = direction.source, direction.target
    words = [word for word, _ in pairs]
    left = find_test_words(model.vectors[source], words)
    right = find_test_words(model.vectors[target], [word for _, word in pairs])
    covered = (left != MISSING) & (right != MISSING)
    queries = np.unique(left[covered])
    if not len(queries):
        raise UdictError(f"No test pair has vectors in both {source} and {target}; check the order of --langs.")
    _, found = direction.search(queries, max(ks), rule, scored=False)
    ranks = gold_ranks(queries, found, left[covered], right[covered])
    distinct = len({word if row == MISSING else row for word, row in zip(words, left.tolist(), strict=True)})
    return Score(
        source,
        target,
        rule,
        queries=len(queries),
        coverage=len(queries) / distinct,
        precision={k: float(np.mean(ranks <= k)) for k in sorted(ks)},
        mrr=float(np.mean(1 / ranks)),
        trained_queries=int(np.isin(queries, model.trained_pairs(source, target)[:, 0]).sum()),
    )


@dataclass(frozen=True)
class Tile:
    """Directions that one worker scores together."""

    model: Model
    tests: Tests
    retrieval: str
    ks: Sequence[int]


def tiles(tests: Tests) -> list[Tests]:
    """A language pair's two directions go together, since they use the same two vocabularies."""
    parts: dict[frozenset[str], Tests] = {}
    for link, pairs in tests.items():
        parts.setdefault(frozenset(link), {})[link] = pairs
    return list(parts.values())


def score_tile(tile: Tile) -> list[Score]:
    return [score(tile.model, pairs, *link, retrieval=tile.retrieval, ks=tile.ks) for link, pairs in tile.tests.items()]


def is_listed(left: Rows, right: Rows, listed_left: Rows, listed_right: Rows) -> np.ndarray:
    """Whether each (left, right), broadcast together, is among the listed pairs."""
    keys, listed = left.astype(np.int64) << 32 | right, np.sort(listed_left.astype(np.int64) << 32 | listed_right)
    return np.append(listed, -1)[np.searchsorted(listed, keys)] == keys


def gold_ranks(queries: Rows, found: Rows, gold_left: Rows, gold_right: Rows) -> np.ndarray:
    """The place, from 1, of each query's first right answer in `found`; infinite where there is none."""
    hits = is_listed(queries[:, None], found, gold_left, gold_right)
    return np.where(hits.any(axis=1), hits.argmax(axis=1) + 1, np.inf)


def find_test_words(vectors: Vectors, words: Sequence[str]) -> Rows:
    """The rows of a test file's column.

    A lower-case word may stand for a capitalised one. But "Turkey" is not "turkey", unless the column as a whole
    is in another case than the vectors.
    """
    exact, folded = vectors.find(words, fold_case=False), vectors.find(words)
    if np.count_nonzero(exact != MISSING) < np.count_nonzero(folded != MISSING) / 2:
        return folded
    return np.where([word == word.lower() for word in words], folded, exact)
