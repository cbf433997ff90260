"""A trained model: a normalisation and a map for each language, and the vectors that they apply to."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from udict.base.errors import UdictError, excerpt, unknown
from udict.base.languages import LanguagePair, language
from udict.base.progress import QUIET
from udict.data.seen import Seen
from udict.data.vectors import MISSING, Floats, Rows, Vectors
from udict.model.cache import ArrayCache
from udict.model.verdict import Verdict
from udict.operations import Array, unit
from udict.operations.discovery import Backend, get_backend
from udict.retrieval.direction import RULES, Direction
from udict.retrieval.ranker import Ranker
from udict.retrieval.space import Normaliser, Space

_SAMPLE_WORDS = 16
_SAME_VECTOR = 0.999  # in cosine, which leaves room for the rounding of a text file
_HELD_BYTES = 2**29  # of vocabularies in the shared space, beyond the last two


class NoVectors(UdictError):
    """A model has a language's map, but not its words and vectors."""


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
    samples: dict[str, Vectors] = field(default_factory=dict)  # see `sample`
    backend_choice: str | Backend = "numpy"
    cache: ArrayCache | None = None
    _held: dict[tuple[str, int], Array] = field(default_factory=dict, init=False, repr=False)
    _memory: dict[LanguagePair, dict[str, Any]] = field(default_factory=dict, init=False, repr=False)

    @property
    def languages(self) -> list[str]:
        return list(self.maps)

    @property
    def seen(self) -> Seen:
        return Seen(self.training_pairs)

    @property
    def verdict(self) -> Verdict:
        return Verdict.from_record(self.provenance)

    @cached_property
    def backend(self) -> Backend:
        return get_backend(self.backend_choice)

    def has_vectors(self, lang: str) -> bool:
        """False for a language of a maps-only model that was given no vectors."""
        try:
            self.vectors[lang]
        except (NoVectors, KeyError):
            return False
        return True

    def with_vectors(self, given: Mapping[str, Vectors]) -> "Model":
        """The same maps on other vocabularies of some languages, which must be of the spaces that it was trained on."""
        for lang, vectors in given.items():
            self.check_vectors(vectors, self.language(lang))
        changed = {lang: vectors for lang, vectors in given.items() if vectors.checksum != self.sample(lang).checksum}
        samples = dict(self.samples)
        for lang, vectors in changed.items():
            samples[lang] = Vectors(samples[lang].words, samples[lang].matrix)
            samples[lang].checksum = vectors.checksum
        return replace(
            self,
            vectors=ChainMap(dict(given), self.vectors),  # type: ignore[arg-type]
            samples=samples,
            training_pairs=self._renumbered_pairs(changed),
            cache=None,  # what it holds is of the former vocabularies
        )

    def _renumbered_pairs(self, changed: Mapping[str, Vectors]) -> dict[LanguagePair, Rows]:
        """The training pairs, as rows of the `changed` vocabularies. Only the former words can tell which those are."""

        def renumbered(lang: str, rows: Rows) -> Rows:
            if lang not in changed:
                return rows
            if not self.has_vectors(lang):
                return np.full_like(rows, MISSING)
            words = self.vectors[lang].words
            return changed[lang].find([words[row] for row in rows.tolist()], fold_case=False)

        pairs = {}
        for (first, second), rows in self.training_pairs.items():
            moved = np.column_stack([renumbered(first, rows[:, 0]), renumbered(second, rows[:, 1])])
            found = (moved != MISSING).all(axis=1)
            if found.any():
                pairs[first, second] = moved[found]
        return pairs

    def portable(self, languages: Iterable[str] | None = None, backend: str = "numpy") -> "Model":
        """A copy to send to another process, with only what searches among `languages` need. It maps the same files."""
        own = set(languages or self.maps)
        ranker = self.ranker.among(own) if self.ranker else None
        needed = own.union(*ranker.helpers.values()) if ranker else own
        kept = [lang for lang in self.maps if lang in needed]
        return Model(
            maps={lang: self.maps[lang] for lang in kept},
            normalisers={lang: self.normalisers[lang] for lang in kept},
            vectors={lang: self.vectors[lang] for lang in kept if self.has_vectors(lang)},
            provenance=self.verdict.as_record(),
            training_pairs=self.training_pairs,  # those of other languages too, since they can give answers away
            ranker=ranker,
            backend_choice=backend,
        )

    def language(self, code: str) -> str:
        """The model's name for a language, which it must have."""
        if (name := language(code, self.maps)) not in self.maps:
            raise UdictError(f"The model has no language {name}, only {', '.join(self.maps)}; train one that has it.")
        return name

    def transform(self, vectors: Any, lang: str) -> Floats:
        """Map one vector, or rows of them, from a language's original space into the shared one.

        Results have length 1. In a model with a fixed language, that language's vectors come back unchanged, and
        the others' have their mean length. Vectors that come with their words, as in `fit`, are checked first.
        """
        lang = self.language(lang)
        rows = self._checked_rows(vectors, lang)
        fixed = self.provenance.get("fixed", {})
        if rows.ndim not in (1, 2) or rows.shape[-1] != len(self.maps[lang]):
            raise UdictError(f"Vectors of {lang} have width {len(self.maps[lang])}, but these have shape {rows.shape}.")
        if fixed.get("language") == lang:
            return rows.copy()
        shared = self.backend.to_host(self.project(lang, np.atleast_2d(rows))) * fixed.get("length", 1)
        return shared if rows.ndim == 2 else shared[0]

    def _checked_rows(self, given: Any, lang: str) -> Floats:
        """The numbers of whatever `transform` takes, row for row: unlike `Vectors.of`, it leaves none out."""
        try:
            if isinstance(given, Vectors):
                numbers = given.matrix
            elif hasattr(given, "index_to_key"):
                numbers = given.vectors
            elif isinstance(given, tuple) and len(given) == 2 and np.ndim(given[1]) == 2:
                numbers = given[1]
            else:
                return np.asarray(given, np.float32)
        except (TypeError, ValueError):
            raise UdictError("Give a vector, a matrix of numbers, (words, matrix) or gensim's KeyedVectors.") from None
        self.check_vectors(Vectors.of(given), lang, strictly=False)
        return np.asarray(numbers, np.float32)

    def translate(
        self,
        words: Iterable[str],
        source: str,
        target: str,
        k: int = 5,
        *,
        retrieval: str | None = None,
        subwords: bool = True,
    ) -> list[list[Candidate]]:
        """The k best translations of each word, best first.

        A word outside the vocabulary has none, unless the vectors came from a fastText model with `subwords`.
        No word has any between languages that have not aligned; the logger `udict` then says why.
        """
        if k < 1:
            raise UdictError(f"k is the number of translations, so it must be at least 1, not {k}.")
        direction, words = self.direction(source, target), [words] if isinstance(words, str) else list(words)
        if reason := self.verdict.refusal(direction.source, direction.target):
            QUIET.warn(reason)
            return [[] for _ in words]
        vectors, names = self.vectors[direction.source], self.vectors[direction.target].words

        def answers(asking: Direction, rows: Rows) -> Iterator[list[Candidate]]:
            scores, found = asking.search(rows, k, self.rule(retrieval))
            for columns in zip(found.tolist(), scores.tolist(), strict=True):
                yield [Candidate(names[best], score) for best, score in zip(*columns, strict=True)]

        rows = vectors.find(words)
        known = np.unique(rows[rows != MISSING])
        by_row, by_word = dict(zip(known.tolist(), answers(direction, known), strict=True)), {}
        if subwords and vectors.subwords:
            pieced = {
                word: vectors.subwords.vector(word) for word, row in zip(words, rows, strict=True) if row == MISSING
            }
            if pieced := {word: vector for word, vector in pieced.items() if vector.any()}:
                outside = direction.asking(Vectors(list(pieced), np.stack(list(pieced.values()))))
                by_word = dict(zip(pieced, answers(outside, np.arange(len(pieced))), strict=True))
        return [list(by_row.get(row) or by_word.get(word, [])) for word, row in zip(words, rows.tolist(), strict=True)]

    def neighbours(self, word: str, source: str | None = None, k: int = 10) -> dict[str, list[Candidate]]:
        """The k nearest words of every language that has vectors, by cosine.

        By default `source` is where the word is commonest.
        """
        searched = [lang for lang in self.maps if self.has_vectors(lang)] or self.languages
        sources = [self.language(source)] if source else searched
        rows = {lang: int(self.vectors[lang].find([word])[0]) for lang in sources}
        source = min(rows, key=lambda lang: (rows[lang] == MISSING, rows[lang]))
        found = {lang: self.translate(word, source, lang, k + 1, retrieval="nn")[0] for lang in searched}
        if not found[source]:
            near = ", ".join(self.vectors[source].near_spellings(word))
            raise UdictError(
                f"{excerpt(word)} has no vector in {', '.join(rows)}{f'; did you mean {near}?' if near else '.'}"
            )
        itself = self.vectors[source].words[rows[source]] if rows[source] != MISSING else None
        return {
            lang: [near for near in own if (lang, near.word) != (source, itself)][:k] for lang, own in found.items()
        }

    def save(self, folder: str | Path, *, maps_only: bool = False) -> None:
        """Write a folder that `udict.load` opens. With `maps_only` it has no words and vectors."""
        from udict.training.standalone import save

        save(self, folder, maps_only=maps_only)

    def sample(self, lang: str) -> Vectors:
        """A few of the vectors that a language was trained on, with the checksum of the vocabulary in use."""
        if lang not in self.samples:
            vectors = self.vectors[lang]
            rows = np.unique(np.geomspace(1, len(vectors), _SAMPLE_WORDS).astype(int) - 1)
            self.samples[lang] = Vectors([vectors.words[row] for row in rows], vectors.matrix[rows])
            self.samples[lang].checksum = vectors.checksum
        return self.samples[lang]

    def check_vectors(self, vectors: Vectors, lang: str, *, strictly: bool = True) -> None:
        """Refuse vectors of another space than training's. Unless `strictly`, those with no word to compare pass."""
        sample = self.sample(lang)
        rows = vectors.find(sample.words, fold_case=False)
        common = rows != MISSING
        if vectors.width == sample.width and (common.any() or not strictly):
            cosines = np.vecdot(unit(np, vectors.matrix[rows[common]]), unit(np, sample.matrix[common]))
            if (cosines > _SAME_VECTOR).all():
                return
        raise UdictError(
            f"These vectors of {lang} differ from those that the model was trained on; its map does not fit them."
        )

    def rule(self, retrieval: str | None) -> str:
        """The rule that answers a request for `retrieval`: without a ranker, `ranked` is `csls`."""
        if retrieval in (None, "ranked"):
            return "ranked" if self.ranker else "csls"
        if retrieval not in RULES:
            raise unknown("retrieval rule", str(retrieval), RULES)
        return retrieval

    def direction(self, source: str, target: str) -> Direction:
        source, target = self.language(source), self.language(target)
        self._memory = {(source, target): self._memory.get((source, target), {})}  # of the last direction alone
        return Direction(self, source, target, self._memory[source, target])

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
        return self.project(lang, self.vectors[lang].matrix[rows])

    def cached(self, key: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        return self.cache.get(key, compute) if self.cache else compute()

    def project(self, lang: str, rows: Floats) -> Array:
        """Host rows of a language's original space, in the shared space at length 1 and on the device."""
        backend = self.backend
        normalised = self.normalisers[lang].apply(backend, backend.to_device(rows))
        return unit(backend.xp, normalised @ backend.to_device(self.maps[lang]))
