"""Scoring a model on test pairs. No dictionary is read to answer a query."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from udict.base.errors import UdictError
from udict.base.languages import LanguagePair
from udict.data.pairs import Pairs
from udict.data.vectors import MISSING, Rows, Vectors
from udict.data.words import folding, plain_form
from udict.model.model import Model

DEFAULT_KS = (1, 5, 10)
_FREQUENCY_BINS = {"1-5k": 5000, "5-20k": 20_000, "20-50k": 50_000, "50-100k": 100_000, "100k+": np.inf}  # Dinu's
_RESAMPLES = 10_000
SHOWN = 10  # predictions that are kept of each query
Tests = dict[LanguagePair, list[tuple[str, str]]]


class Answer(NamedTuple):
    word: str
    frequency_rank: int | None  # from 1; only `combined` asks words that have no vector
    rank: int | None  # of the first right translation, if it is among the largest k
    expected: list[str]  # for a run's own rules, only those that have vectors
    predicted: list[str]


@dataclass(frozen=True)
class Score:
    """The result for one direction. A query is a source word that has a vector, as does one of its translations."""

    source: str
    target: str
    retrieval: str
    ks: Sequence[int]
    test_words: int  # distinct source words, with vectors or without
    trained_queries: int  # see `Seen.trained_queries`
    answers: list[Answer] = field(repr=False)
    unaligned: str | None = None  # why `translate` takes no predictions in this direction

    @property
    def queries(self) -> int:
        return len(self.answers)

    @property
    def coverage(self) -> float:
        return self.queries / self.test_words

    @property
    def precision(self) -> dict[int, float]:
        """By k: the share of queries with any listed translation among the best k."""
        return {k: float(np.mean(self._ranks <= k)) for k in self.ks}

    @property
    def mrr(self) -> float:
        """The mean reciprocal rank, cut off at the largest k."""
        return float(np.mean(1 / self._ranks))

    def interval(self, k: int) -> tuple[float, float]:
        return bootstrap(self._ranks <= k)

    def of_all_words(self) -> dict[str, Any]:
        """P@k where a test word without vectors counts as wrong."""
        return self._part(np.append(self._ranks, [np.inf] * (self.test_words - self.queries)))

    def without_identical(self) -> dict[str, Any]:
        """P@k of the queries that are not their own translation."""
        as_target = folding(self.target)
        differs = [as_target(answer.word) not in map(as_target, answer.expected) for answer in self.answers]
        return self._part(self._ranks[differs])

    def by_frequency(self) -> list[dict[str, Any]]:
        bins = np.searchsorted(
            list(_FREQUENCY_BINS.values()), [answer.frequency_rank or np.inf for answer in self.answers]
        )
        return [{"ranks": list(_FREQUENCY_BINS)[n]} | self._part(self._ranks[bins == n]) for n in np.unique(bins)]

    def as_json(self) -> dict[str, Any]:
        head = {name: getattr(self, name) for name in ("source", "target", "retrieval", "queries", "coverage")}
        return (
            head
            | self._part(self._ranks)
            | {
                "mrr": self.mrr,
                "trained_queries": self.trained_queries,
                "aligned": self.unaligned is None,
                "intervals": {f"p{k}": self.interval(k) for k in self.ks},
                "all_words": self.of_all_words(),
                "without_identical": self.without_identical(),
                "by_frequency": self.by_frequency(),
            }
        )

    @cached_property
    def _ranks(self) -> np.ndarray:
        return np.array([answer.rank or np.inf for answer in self.answers])

    def _part(self, ranks: np.ndarray) -> dict[str, Any]:
        return {"queries": len(ranks)} | {f"p{k}": float(np.mean(ranks <= k)) if len(ranks) else None for k in self.ks}


def check_ks(ks: Sequence[int]) -> None:
    if not ks or min(ks) < 1:
        raise UdictError("Each k must be at least 1, as in --k 1,5,10.")


def bootstrap(values: np.ndarray) -> tuple[float, float]:
    """A 95% interval for the mean. Drawing how often each distinct value comes up is the same as resampling."""
    distinct, counts = np.unique(values, return_counts=True)
    means = np.random.default_rng(0).multinomial(len(values), counts / len(values), _RESAMPLES) @ distinct / len(values)
    return float(np.quantile(means, 0.025)), float(np.quantile(means, 0.975))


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
    check_ks(ks)
    direction = model.direction(source, target)
    rule = model.rule(retrieval)
    source = direction.source
    target = direction.target
    words = [word for word, _ in pairs]
    left = find_test_words(model.vectors[source], words)
    right = find_test_words(model.vectors[target], [word for _, word in pairs])
    gold = Pairs.of(left, right)
    queries = np.unique(gold.first)
    if not len(queries):
        raise UdictError(f"No test pair has vectors in both {source} and {target}; check the order of --langs.")
    _, found = direction.search(queries, max(ks), rule, scored=False)
    distinct = len({word if row == MISSING else row for word, row in zip(words, left.tolist(), strict=True)})
    trained = len(model.seen.trained_queries((source, target), gold))
    answers = _answers(model.vectors[source], model.vectors[target], gold, found)
    refusal = model.verdict.refusal(source, target)
    return Score(source, target, rule, sorted(set(ks)), distinct, trained, answers, refusal)


def _answers(source: Vectors, target: Vectors, gold: Pairs, found: Rows) -> list[Answer]:
    """`found` has a row of targets for each distinct query of `gold`."""
    expected = defaultdict(list)
    for query, answer in zip(gold.first.tolist(), gold.second.tolist(), strict=True):
        expected[query].append(target.words[answer])
    queries = np.unique(gold.first)
    ranks = gold_ranks(queries, found, gold)
    return [
        Answer(
            word=source.words[query],
            frequency_rank=query + 1,
            rank=None if np.isinf(rank) else int(rank),
            expected=expected[query],
            predicted=[target.words[row] for row in best],
        )
        for query, rank, best in zip(queries.tolist(), ranks.tolist(), found[:, :SHOWN].tolist(), strict=True)
    ]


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


def gold_ranks(queries: Rows, found: Rows, gold: Pairs) -> np.ndarray:
    """The place, from 1, of each query's first right answer in `found`; infinite where there is none."""
    hits = gold.lists(queries[:, None], found)
    return np.where(hits.any(axis=1), hits.argmax(axis=1) + 1, np.inf)


def find_test_words(vectors: Vectors, words: Sequence[str]) -> Rows:
    """The rows of a test file's column.

    A lower-case word may stand for a capitalised one. But "Turkey" is not "turkey", unless the column as a whole
    is in another case than the vectors.
    """
    exact = vectors.find(words, fold_case=False)
    folded = vectors.find(words)
    if np.count_nonzero(exact != MISSING) < np.count_nonzero(folded != MISSING) / 2:
        return folded
    lang = vectors.language

    def may_fold(word: str, row: int) -> bool:
        is_in_same_case = row != MISSING and plain_form(word, lang) == plain_form(vectors.words[row], lang)
        return is_in_same_case or word == word.lower()

    return np.where(list(map(may_fold, words, folded.tolist())), folded, exact)
