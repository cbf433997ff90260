"""A trained model: a normalisation and a map for each language, and the vectors that they apply to."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from udict.backend import Backend, get_backend
from udict.cache import ArrayCache
from udict.errors import UdictError, unknown
from udict.languages import LanguagePair, language
from udict.operations import Array, unit
from udict.retrieval.direction import RULES, Direction
from udict.retrieval.ranker import Ranker
from udict.space import Normaliser, Space
from udict.vectors import MISSING, Floats, Rows, Vectors

_HELD_BYTES = 2**29  # of vocabularies in the shared space, beyond the last two


class Candidate(NamedTuple):
    word: str
    score: float


@dataclass(eq=False)
class Model:
    """A word's place in the shared space is `normalise(vector) @ map`: vectors are rows, and closeness is cosine."""

    maps: dict[str, Floats]
    normalisers: dict[str, Normaliser]
    vectors: Mapping[str, Vectors]
    provenance: dict[str, Any] = field(default_factory=dict)
    training_pairs: dict[LanguagePair, Rows] = field(default_factory=dict)  # (pairs, 2) rows of the two languages
    ranker: Ranker | None = None
    backend_choice: str | Backend = "numpy"
    cache: ArrayCache | None = None
    _held: dict[tuple[str, int], Array] = field(default_factory=dict, init=False, repr=False)
    _direction: Direction | None = field(default=None, init=False, repr=False)

    @property
    def languages(self) -> list[str]:
        return list(self.maps)

    @cached_property
    def backend(self) -> Backend:
        return get_backend(self.backend_choice)

    def portable(self, languages: Iterable[str] | None = None, backend: str = "numpy") -> "Model":
        """A copy to send to another process, with only what searches among `languages` need. It maps the same files."""
        own = set(languages or self.maps)
        ranker = self.ranker.among(own) if self.ranker else None
        kept = own.union(*ranker.helpers.values()) if ranker else own
        parts = (
            {lang: part[lang] for lang in self.maps if lang in kept}
            for part in (self.maps, self.normalisers, self.vectors)
        )
        pairs = {link: rows for link, rows in self.training_pairs.items() if own.issuperset(link)}
        return Model(*parts, training_pairs=pairs, ranker=ranker, backend_choice=backend)  # type: ignore[arg-type,misc]

    def language(self, code: str) -> str:
        """The model's name for a language, which it must have."""
        if (name := language(code)) not in self.maps:
            raise UdictError(f"The model has no language {name}, only {', '.join(self.maps)}; train one that has it.")
        return name

    def transform(self, vectors: Any, lang: str) -> Floats:
        """Map one vector, or rows of them, from a language's original space into the shared one, at length 1."""
        lang, rows = self.language(lang), np.asarray(vectors, np.float32)
        if rows.ndim not in (1, 2) or rows.shape[-1] != len(self.maps[lang]):
            raise UdictError(f"Vectors of {lang} have width {len(self.maps[lang])}, but these have shape {rows.shape}.")
        shared = self.backend.to_host(self._project(lang, np.atleast_2d(rows)))
        return shared if rows.ndim == 2 else shared[0]

    def translate(
        self, words: Iterable[str], source: str, target: str, k: int = 5, *, retrieval: str | None = None
    ) -> list[list[Candidate]]:
        """The k best translations of each word, best first. A word without a vector has none."""
        if k < 1:
            raise UdictError(f"k is the number of translations, so it must be at least 1, not {k}.")
        direction = self.direction(source, target)
        rows = self.vectors[direction.source].find([words] if isinstance(words, str) else words)
        known = np.unique(rows[rows != MISSING])
        scores, found = direction.search(known, k, self.rule(retrieval))
        names = self.vectors[direction.target].words
        answers = {
            row: [Candidate(names[best], score) for best, score in zip(*columns, strict=True)]
            for row, *columns in zip(known.tolist(), found.tolist(), scores.tolist(), strict=True)
        }
        return [list(answers.get(row, ())) for row in rows.tolist()]

    def rule(self, retrieval: str | None) -> str:
        """The rule that answers a request for `retrieval`: without a ranker, `ranked` is `csls`."""
        if retrieval in (None, "ranked"):
            return "ranked" if self.ranker else "csls"
        if retrieval not in RULES:
            raise unknown("retrieval rule", str(retrieval), RULES)
        return retrieval

    def direction(self, source: str, target: str) -> Direction:
        source, target = self.language(source), self.language(target)
        if not self._direction or (self._direction.source, self._direction.target) != (source, target):
            self._direction = Direction(self, source, target)
        return self._direction

    def trained_pairs(self, source: str, target: str) -> Rows:
        """The (source row, target row) pairs that training was given."""
        if (target, source) in self.training_pairs:
            return self.training_pairs[target, source][:, ::-1]
        return self.training_pairs.get((source, target), np.empty((0, 2), np.int64))

    def shared_vectors(self, lang: str, count: int | None = None) -> Array:
        """A language's whole vocabulary, or its `count` commonest words, in the shared space and on the device."""
        count = min(count or len(self.vectors[lang]), len(self.vectors[lang]))
        for key, held in self._held.items():
            if key[0] == lang and key[1] >= count:
                self._held[key] = self._held.pop(key)
                return held[:count, :]
        width = self.maps[lang].shape[1]
        while len(self._held) > 1 and 4 * width * (count + sum(rows for _, rows in self._held)) > _HELD_BYTES:
            del self._held[next(iter(self._held))]
        backend, space = self.backend, Space(self.vectors[lang], self.normalisers[lang], self.backend)
        if self.cache and not backend.accelerated:
            on_host = self.cached(f"{lang} {count}", lambda: backend.to_host(space.project(self.maps[lang], count)))
            self._held[lang, count] = backend.to_device(on_host)
        else:
            self._held[lang, count] = space.project(self.maps[lang], count)
        return self._held[lang, count]

    def shared_rows(self, lang: str, rows: Rows | slice) -> Array:
        """Some of a language's words in the shared space, on the device."""
        return self._project(lang, self.vectors[lang].matrix[rows])

    def cached(self, key: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        return self.cache.get(key, compute) if self.cache else compute()

    def _project(self, lang: str, rows: Floats) -> Array:
        backend = self.backend
        normalised = self.normalisers[lang].apply(backend, backend.to_device(rows))
        return unit(backend.xp, normalised @ backend.to_device(self.maps[lang]))
