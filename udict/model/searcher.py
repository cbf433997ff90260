"""Answering from a model's data. The backend, and all that is held or cached for speed, are here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from udict.base.errors import UdictError, excerpt
from udict.base.progress import QUIET
from udict.data.vectors import MISSING, Floats, Rows, Vectors
from udict.model.cache import ArrayCache
from udict.model.data import ModelData
from udict.operations.contract import Backend
from udict.operations.discovery import get_backend
from udict.retrieval.crowding import first_tables
from udict.retrieval.rules import SearchableDirection
from udict.retrieval.shared_space import SharedSpace


class Candidate(NamedTuple):
    word: str
    score: float


class Searcher:
    """`Model` documents these methods."""

    def __init__(self, data: ModelData, backend: str | Backend = "numpy", cache: ArrayCache | None = None) -> None:
        self._data = data
        self._backend_choice = backend
        self._cache = cache

    @cached_property
    def space(self) -> SharedSpace:
        """The backend is opened at the first search, so that until then all this can go to another process."""
        data = self._data
        backend = get_backend(self._backend_choice)
        return SharedSpace(data.maps, data.normalisers, data.vectors, backend, self._cache, data.tables)

    def made_ready(self) -> ModelData:
        """The data, with the tables for which its ranker's first answers would wait."""
        data = self._data
        return replace(data, tables=first_tables(self.space, data.languages)) if data.ranker else data

    def direction(self, source: str, target: str) -> SearchableDirection:
        data = self._data
        return SearchableDirection(self.space, data.language(source), data.language(target), data.ranker, data.seen)

    def transform(self, rows: Floats, lang: str) -> Floats:
        width = len(self._data.maps[lang])
        if rows.ndim not in (1, 2) or rows.shape[-1] != width:
            raise UdictError(f"Vectors of {lang} have width {width}, but these have shape {rows.shape}.")
        fixed = self._data.record.fixed
        if fixed and fixed.language == lang:
            return rows.copy()
        length = fixed.length if fixed else 1
        shared = self.space.backend.to_host(self.space.project(lang, np.atleast_2d(rows))) * length
        return shared if rows.ndim == 2 else shared[0]

    def translate(
        self, words: Sequence[str], source: str, target: str, k: int, retrieval: str | None, *, subwords: bool = True
    ) -> list[list[Candidate]]:
        if k < 1:
            raise UdictError(f"k is the number of translations, so it must be at least 1, not {k}.")
        direction = self.direction(source, target)
        if reason := self._data.verdict.refusal(direction.source, direction.target):
            QUIET.warn(reason)
            return [[] for _ in words]
        rule = self._data.rule(retrieval)
        vectors = direction.asked
        rows = vectors.find(words)
        known = np.unique(rows[rows != MISSING])
        by_row = dict(zip(known.tolist(), _candidates(direction, known, k, rule), strict=True))

        by_word = {}
        unknown = (word for word, row in zip(words, rows, strict=True) if row == MISSING)
        pieced = from_subwords(vectors, unknown) if subwords else None
        if pieced:
            found = _candidates(direction.asking(pieced), np.arange(len(pieced)), k, rule)
            by_word = dict(zip(pieced.words, found, strict=True))
        return [list(by_row.get(row) or by_word.get(word, [])) for word, row in zip(words, rows.tolist(), strict=True)]

    def neighbours(self, word: str, source: str | None, k: int) -> dict[str, list[Candidate]]:
        data = self._data
        searched = [lang for lang in data.languages if data.has_vectors(lang)] or data.languages
        sources = [data.language(source)] if source else searched
        rows = {lang: int(data.vectors[lang].find([word])[0]) for lang in sources}
        source = min(rows, key=lambda lang: (rows[lang] == MISSING, rows[lang]))
        found = {lang: self.translate([word], source, lang, k + 1, "nn")[0] for lang in searched}
        if not found[source]:
            near = ", ".join(data.vectors[source].near_spellings(word))
            ending = f"; did you mean {near}?" if near else "."
            raise UdictError(f"{excerpt(word)} has no vector in {', '.join(rows)}{ending}")
        if rows[source] != MISSING:
            itself = data.vectors[source].words[rows[source]]
            found[source] = [candidate for candidate in found[source] if candidate.word != itself]
        return {lang: candidates[:k] for lang, candidates in found.items()}


def _candidates(direction: SearchableDirection, rows: Rows, k: int, rule: str) -> list[list[Candidate]]:
    names = direction.space.vectors[direction.target].words
    scores, found = direction.search(rows, k, rule)
    return [
        [Candidate(names[row], score) for row, score in zip(own_rows, own_scores, strict=True)]
        for own_rows, own_scores in zip(found.tolist(), scores.tolist(), strict=True)
    ]


def from_subwords(vectors: Vectors, words: Iterable[str]) -> Vectors | None:
    """Vectors for those of the words whose pieces are known, if there are any."""
    if not vectors.subwords:
        return None
    pieced = {word: vectors.subwords.vector(word) for word in words}
    usable = {word: vector for word, vector in pieced.items() if vector.any()}
    return Vectors(list(usable), np.stack(list(usable.values()))) if usable else None
