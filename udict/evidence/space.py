"""The evidence `space`: a run's maps put a word's vector close to its translation's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from udict.data.vectors import MISSING, Floats, Rows, Vectors
from udict.evidence.base import Candidates, Evidence, Guesses, Question
from udict.graph.headwords import spellings
from udict.graph.walks import pair_keys, places_among
from udict.model.model import Model
from udict.model.searcher import from_subwords
from udict.retrieval import features as measures
from udict.retrieval.direction import Direction
from udict.retrieval.ranker import CANDIDATES, softmax
from udict.retrieval.rules import ranker_chances

_PROPOSED = 12  # by the model's own ranker
_PROPOSED_BY_CSLS = 4
_GUESSES = 4
_TEMPERATURE = 0.04  # of the softmax over CSLS that stands in for a ranker
_LEAST_CHANCE = 1e-4


@dataclass(frozen=True)
class _Neighbours:
    """Of those of a question's words that have vectors, or subwords."""

    direction: Direction
    queries: Rows  # their positions in the question
    rows: Rows  # and in `direction.asked`
    found: Rows  # (queries, candidates): the nearest targets, by CSLS
    chances: Floats  # of each of those


class SpaceEvidence(Evidence):
    """Closeness in a run's shared space. The probability from the model's own ranker is one of its features."""

    def covers(self, source: str, target: str) -> bool:
        model = self.knowledge.model
        return bool(model and {source, target} <= model.maps.keys() and not model.verdict.refusal(source, target))

    def knows(self, lang: str) -> bool:
        return bool(self.guessed_languages(lang))

    def lacks(self, source: str, target: str) -> str:
        model = self.knowledge.model
        if model and {source, target} <= model.maps.keys():
            return str(model.verdict.refusal(source, target))
        return f"no run has vectors of both: `udict ingest vectors`, then `udict train --langs {source},{target}`"

    def echoes(self, source: str, target: str) -> str | None:
        return "text" if self._model.record.origins.has_vectors_from_text((source, target)) else None

    def propose(self, question: Question) -> list[list[str]]:
        words = self._model.vectors[question.target].words
        proposals: list[list[str]] = [[] for _ in question.words]
        for near in question.once(self._neighbours):
            likeliest = np.argsort(-near.chances, axis=1, kind="stable")[:, : max(_PROPOSED, question.k)]
            rows = np.hstack([np.take_along_axis(near.found, likeliest, 1), near.found[:, :_PROPOSED_BY_CSLS]])
            for query, own in zip(near.queries.tolist(), rows.tolist(), strict=True):
                proposals[query] = [words[row] for row in own]
        return proposals

    def features(self, question: Question, candidates: Candidates) -> Mapping[str, np.ndarray]:
        texts, places = candidates.distinct
        targets = self._model.vectors[question.target].find(texts)[places]
        table: dict[str, np.ndarray] = {"score": np.zeros(len(candidates))}
        for near in question.once(self._neighbours):
            asked = np.full(len(question.words), MISSING)
            asked[near.queries] = np.arange(len(near.queries))
            owners = asked[candidates.queries]
            table.setdefault("the word has a vector", np.zeros(len(candidates)))[owners != MISSING] = 1
            both = (owners != MISSING) & (targets != MISSING)
            for name, column in _measured(near, owners[both], targets[both]).items():
                table.setdefault(name, np.zeros(len(candidates)))[both] = column
        return table

    def explain(self, question: Question, query: int, candidate: str) -> dict[str, Any]:
        near = next(near for near in question.once(self._neighbours) if query in near.queries)
        owner = np.flatnonzero(near.queries == query)
        target = self._model.vectors[question.target].find([candidate])
        cosine = float(_cosines(near, owner, target)[0])
        rank = int(_places(near, owner, target)[0]) + 1
        where = f"number {rank}" if rank <= near.found.shape[1] else f"not among the first {near.found.shape[1]}"
        because = f"its vector is {where} by closeness to the word's, at cosine {cosine:.2f}"
        return {"because": because, "cosine": round(cosine, 4), "run": self._model.record.run}

    def guessed_languages(self, lang: str) -> list[str]:
        model = self.knowledge.model
        return [other for other in (model.languages if model else ()) if other != lang and self.covers(lang, other)]

    def guess(self, words: Sequence[str], source: str, target: str) -> Guesses:
        names = self._model.vectors[target].words
        guesses: Guesses = [[] for _ in words]
        for near in self._neighbours(Question(words, source, target)):
            for query, rows, chances in zip(near.queries.tolist(), near.found, near.chances, strict=True):
                best = np.argsort(-chances, kind="stable")[:_GUESSES]
                guesses[query] = [(names[rows[place]], float(chances[place])) for place in best]
        return guesses

    @property
    def _model(self) -> Model:
        assert self.knowledge.model
        return self.knowledge.model

    def _neighbours(self, question: Question) -> list[_Neighbours]:
        count = max(CANDIDATES, question.k)
        return [
            _Neighbours(direction, queries, rows, *_nearest(direction, rows, count))
            for direction, queries, rows in self._asked(question)
        ]

    def _asked(self, question: Question) -> Iterator[tuple[Direction, Rows, Rows]]:
        """The words of the vocabulary, and then those that have vectors only by their subwords."""
        direction = self._model.direction(question.source, question.target)
        words = question.words
        rows = find_as_typed(direction.asked, words, question.source)
        if len(known := np.flatnonzero(rows != MISSING)):
            yield direction, known, rows[known]
        others = np.flatnonzero(rows == MISSING)
        if pieced := from_subwords(direction.asked, (words[query] for query in others.tolist())):
            rows = pieced.find([words[query] for query in others.tolist()], fold_case=False)
            yield direction.asking(pieced), others[rows != MISSING], rows[rows != MISSING]


def find_as_typed(vectors: Vectors, words: Sequence[str], lang: str) -> Rows:
    """Each word's row, by the first of its `spellings` that has one."""
    rows = vectors.find(words)
    for place in np.flatnonzero(rows == MISSING).tolist():
        found = vectors.find(dict.fromkeys(spellings(words[place], lang)))
        rows[place] = found[np.argmax(found != MISSING)]
    return rows


def _nearest(direction: Direction, rows: Rows, count: int) -> tuple[Rows, Floats]:
    if direction.ranker:
        return ranker_chances(direction, rows, count)
    backend = direction.backend
    bias = backend.to_device(-measures.target_hubness(direction) / 2)
    scores, found = backend.top_k(direction.queries(rows), direction.targets, min(count, bias.shape[0]), bias)
    return found, softmax(scores / _TEMPERATURE) / 2  # about half of such best answers are right


def _measured(near: _Neighbours, owners: Rows, targets: Rows) -> dict[str, np.ndarray]:
    """The features of pairs: a place among `near.queries`, and the row of a target."""
    direction = near.direction
    places = _places(near, owners, targets)
    chances = np.pad(near.chances, ((0, 0), (0, 1)))[owners, places]
    cosines = _cosines(near, owners, targets)
    source_ranks = direction.frequency_ranks(near.rows)[owners]
    gaps = measures.frequency_gap(source_ranks, targets)
    opinion = "ranker" if direction.ranker else "softmax"
    return {
        "score": np.maximum(chances, _LEAST_CHANCE * (places < near.found.shape[1])),
        f"{opinion}'s probability": chances,
        f"{opinion}'s log probability": np.log1p(chances / _LEAST_CHANCE) / 2,
        "both have vectors": np.ones(len(owners)),
        "cosine": 5 * cosines,
        "CSLS": 10 * np.maximum(cosines - measures.target_hubness(direction)[targets] / 2, 0),
        "place by CSLS": np.log((CANDIDATES + 1) / (np.minimum(places, CANDIDATES) + 1)) / 2,
        "rarer": np.maximum(gaps, 0) / 2,
        "commoner": np.maximum(-gaps, 0) / 2,
        "rarity of the word": np.log1p(source_ranks / 1000) / 2,
    }


def _places(near: _Neighbours, owners: Rows, targets: Rows) -> Rows:
    """Of each target among its query's nearest, from 0; past the last where it is not there."""
    width = near.found.shape[1]
    keys = pair_keys(np.repeat(np.arange(len(near.found)), width), near.found.ravel())
    order = np.argsort(keys)
    places = places_among(pair_keys(owners, targets), keys[order])
    return np.where(places < 0, width, order[places] % width)


def _cosines(near: _Neighbours, owners: Rows, targets: Rows) -> Floats:
    direction = near.direction
    backend = direction.backend
    distinct, places = np.unique(owners, return_inverse=True)
    queries = backend.xp.take(direction.queries(near.rows[distinct]), backend.to_device(places), axis=0)
    return backend.row_products(queries, direction.targets, targets[:, None])[:, 0]
