"""Several languages in one shared space, with what searches among them can use again."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol

import numpy as np

from udict.base.errors import UdictError
from udict.base.files import checksum
from udict.base.languages import LanguagePair
from udict.data.vectors import Floats, Rows, Vectors
from udict.operations import Array
from udict.operations.contract import Backend
from udict.retrieval.space import Normaliser, Space, project

_HELD_BYTES = 2**29  # of vocabularies in the shared space, beyond the last two; a large card holds more


class NoVectors(UdictError):
    """A model has a language's map, but not its words and vectors."""


def has_vectors(vectors: Mapping[str, Vectors], lang: str) -> bool:
    """Whether the language's vectors open. A mapping may open them only when they are asked for."""
    try:
        vectors[lang]
    except (NoVectors, KeyError):
        return False
    return True


class KeepsArrays(Protocol):
    def get(self, key: str, compute: Callable[[], np.ndarray]) -> np.ndarray: ...


class SharedSpace:
    """Gives words' places in the shared space, at length 1 and on the device."""

    def __init__(
        self,
        maps: Mapping[str, Floats],
        normalisers: Mapping[str, Normaliser],
        vectors: Mapping[str, Vectors],
        backend: Backend,
        cache: KeepsArrays | None = None,
        tables: Mapping[str, Floats] | None = None,
        spaces: Mapping[str, Space] | None = None,
    ) -> None:
        """`tables` are that attribute of an earlier instance. Those of other maps or vectors are never used.

        `spaces` have the same normalised rows, and may hold them on the device already.
        """
        self.maps = maps
        self.normalisers = normalisers
        self.vectors = vectors
        self.backend = backend
        self.tables = dict(tables or {})  # small arrays that take long to compute, by `table_key`
        self._cache = cache
        self._spaces = spaces or {}
        self._identities: dict[str, str] = {}
        self._held: dict[tuple[str, int], Array] = {}  # by language and word count; the last used comes last
        self._memory: dict[LanguagePair, dict[str, Any]] = {}

    def project(self, lang: str, rows: Floats) -> Array:
        """Any host rows of a language's original space."""
        normalised = self.normalisers[lang].apply(self.backend, self.backend.to_device(rows))
        return project(self.backend, normalised, self.maps[lang])

    def rows(self, lang: str, rows: Rows | slice) -> Array:
        """Some words of a language's vocabulary."""
        return self.project(lang, self.vectors[lang].matrix[rows])

    def vocabulary(self, lang: str, count: int | None = None) -> Array:
        """A language's whole vocabulary, or its `count` commonest words. It is held for later calls."""
        size = len(self.vectors[lang])
        count = min(count or size, size)
        for held_lang, held_count in self._held:
            if held_lang == lang and held_count >= count:
                held = self._held.pop((lang, held_count))
                self._held[lang, held_count] = held
                return held if count == held_count else held[:count, :]
        self._make_room(count, self.maps[lang].shape[1])
        self._held[lang, count] = self._map_vocabulary(lang, count)
        self.backend.hold(self._held[lang, count])
        return self._held[lang, count]

    def memory_of(self, direction: LanguagePair) -> dict[str, Any]:
        """Where searches in one direction leave things for each other. Only the last direction's is kept."""
        if direction not in self._memory:
            self._memory = {direction: {}}
        return self._memory[direction]

    def table_key(self, name: str, languages: Iterable[str]) -> str:
        """A name that also stands for everything that decides where these languages' words lie."""
        return " ".join([name, *map(self._identity, languages)])

    def _identity(self, lang: str) -> str:
        if lang not in self._identities:
            vectors = self.vectors[lang]
            normaliser = self.normalisers[lang]
            facts = f"{(vectors.whole or vectors).checksum} {len(vectors)} {normaliser.recipe}"
            self._identities[lang] = checksum([facts.encode(), normaliser.mean.tobytes(), self.maps[lang].tobytes()])[
                :16
            ]
        return self._identities[lang]

    def cached(self, key: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        return self._cache.get(key, compute) if self._cache else compute()

    def _make_room(self, count: int, width: int) -> None:
        room = max(_HELD_BYTES, 4 * self.backend.block_bytes) // (4 * width)
        while len(self._held) > 1 and count + sum(rows for _, rows in self._held) > room:
            del self._held[next(iter(self._held))]

    def _map_vocabulary(self, lang: str, count: int) -> Array:
        backend = self.backend
        space = self._spaces.get(lang) or Space(self.vectors[lang], self.normalisers[lang], backend)
        if not self._cache or backend.accelerated:
            return space.project(self.maps[lang], count)
        on_host = self.cached(f"{lang} {count}", lambda: backend.to_host(space.project(self.maps[lang], count)))
        return backend.to_device(on_host)
