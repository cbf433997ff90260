"""Fitting the combined ranker to words whose translations are known, and hidden from the evidence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from udict.data.words import fold
from udict.operations.optimisers import Optimiser, Parameter, update
from udict.ranking.combiner import Combiner, runs_of, softmax_by_query
from udict.ranking.pool import Pool

_UNLIKE_WEIGHT = 2  # of a word whose listed translations are all spelt otherwise, beside 1 for a cognate
_PARTS = ("first", "bias", "second")


@dataclass(frozen=True)
class Lesson:
    pool: Pool
    right: np.ndarray  # for each candidate

    @classmethod
    def of(cls, pool: Pool, answers: Sequence[Collection[str]], target: str) -> "Lesson":
        """`answers` has each word's translations, folded."""
        pairs = zip(pool.candidates.queries.tolist(), pool.candidates.texts, strict=True)
        return cls(pool, np.array([fold(text, target) in answers[query] for query, text in pairs], bool))


@dataclass(frozen=True)
class _Batch:
    inputs: np.ndarray
    queries: np.ndarray  # numbered without gaps
    right: np.ndarray
    weights: np.ndarray  # of the queries


def fit_combiner(
    start: Combiner,
    lessons: Sequence[Lesson],
    *,
    firmness: float,
    passes: int,
    rate: float,
    seed: int = 0,
    only_new: bool = False,
) -> Combiner:
    """The weights under which a right candidate, or else "none of these", is likeliest.

    `firmness` is the precision of a normal prior around the weights at the `start`. With `only_new`, those stay as
    they are, and only the features that they lack are fitted.
    """
    lessons = [lesson for lesson in lessons if len(lesson.right)]
    known_rows = len(start.first)
    start = start.knowing(list(dict.fromkeys(name for lesson in lessons for name in lesson.pool.features)))
    batches = [_batch(start, lesson) for lesson in lessons]
    words = sum(len(batch.weights) for batch in batches)
    free: dict[str, np.ndarray | bool] = dict.fromkeys(_PARTS, not only_new)
    free["first"] = (np.arange(len(start.first)) >= known_rows * only_new)[:, None]
    rng = np.random.default_rng(seed)
    combiner = start
    parameters = {name: Parameter.start(np, getattr(start, name), Optimiser("adam", rate)) for name in _PARTS}
    for number in range(passes):
        optimiser = Optimiser("adam", rate * (1 - number / passes))
        for index in rng.permutation(len(batches)):
            share = len(batches[index].weights) / words
            for name, gradient in zip(_PARTS, _gradients(combiner, batches[index]), strict=True):
                pull = firmness * share * (getattr(combiner, name) - getattr(start, name))
                parameters[name] = update(np, parameters[name], (gradient + pull) * free[name], optimiser)
            combiner = replace(combiner, **{name: parameter.value for name, parameter in parameters.items()})
    return combiner


def _batch(combiner: Combiner, lesson: Lesson) -> _Batch:
    _, queries = runs_of(lesson.pool.candidates.queries)
    answered = np.bincount(queries, lesson.right) > 0
    has_cognate = np.bincount(queries, lesson.right & (lesson.pool.features["spelling: alike"] >= 1)) > 0
    weights = np.where(answered & ~has_cognate, _UNLIKE_WEIGHT, 1.0)
    weights[answered] *= answered.sum() / max(weights[answered].sum(), 1)  # "none of these" keeps its true share
    return _Batch(combiner.inputs(lesson.pool), queries, lesson.right, weights)


def _gradients(combiner: Combiner, batch: _Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of the sum over queries of -log P(any right candidate), or of -log P(none) where there is none."""
    logits, units = combiner.logits(batch.inputs)
    chances = softmax_by_query(logits, batch.queries)
    hit = np.bincount(batch.queries, chances * batch.right)[batch.queries] + 1e-30
    at_logits = (batch.weights[batch.queries] * chances * (1 - batch.right / hit)).astype(np.float32)
    at_sums = np.column_stack([at_logits, at_logits[:, None] * combiner.second * (1 - units**2)])
    return batch.inputs.T @ at_sums, at_sums.sum(axis=0), at_logits @ units
