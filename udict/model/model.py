"""The model as users hold it: the trained data of `data.py`, with a door to the searching of `searcher.py`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from udict.data.vectors import Floats, Rows
from udict.model.cache import ArrayCache
from udict.model.data import ModelData, vectors_by_language
from udict.model.searcher import Candidate, Searcher
from udict.operations import Array
from udict.operations.contract import Backend
from udict.retrieval.rules import SearchableDirection


@dataclass(frozen=True, eq=False)
class Model(ModelData):
    """A word's place in the shared space is `normalise(vector) @ map`: vectors are rows, and closeness is cosine."""

    @classmethod
    def of(cls, data: ModelData, backend: str | Backend = "numpy", cache: ArrayCache | None = None) -> Self:
        """The data, to be searched on a backend."""
        parts = _parts(data)
        model = cls(**parts)
        object.__setattr__(model, "searcher", Searcher(ModelData(**parts), backend, cache))
        return model

    @cached_property
    def searcher(self) -> Searcher:
        """On NumPy and with no cache, unless the model comes from `of`."""
        # Given `self`, it would close a circle of references, and keep whole vocabularies until the next collection.
        return Searcher(ModelData(**_parts(self)))

    @property
    def backend(self) -> Backend:
        return self.searcher.space.backend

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
        words = [words] if isinstance(words, str) else list(words)
        return self.searcher.translate(words, source, target, k, retrieval, subwords=subwords)

    def neighbours(self, word: str, source: str | None = None, k: int = 10) -> dict[str, list[Candidate]]:
        """The k nearest words of every language that has vectors, by cosine.

        By default `source` is where the word is commonest.
        """
        return self.searcher.neighbours(word, source, k)

    def transform(self, vectors: Any, lang: str) -> Floats:
        """Map one vector, or rows of them, from a language's original space into the shared one.

        Results have length 1. In a model with a fixed language, that language's vectors come back unchanged, and
        the others' have their mean length. Vectors that come with their words, as in `fit`, are checked first.
        """
        lang = self.language(lang)
        return self.searcher.transform(self.checked_rows(vectors, lang), lang)

    def direction(self, source: str, target: str) -> SearchableDirection:
        """To search by rows, not by words."""
        return self.searcher.direction(source, target)

    def shared_rows(self, lang: str, rows: Rows | slice) -> Array:
        """Some of a language's words in the shared space, on the device."""
        return self.searcher.space.rows(lang, rows)

    def portable(self, languages: Iterable[str] | None = None, backend: str = "numpy") -> "Model":
        """A copy to send to another process, for searches among `languages`."""
        return Model.of(self.among(languages), backend)

    def save(self, folder: str | Path, *, maps_only: bool = False) -> None:
        """Write a folder that `udict.load` opens. With `maps_only` it has no words and vectors."""
        from udict.model.exports import write_export  # `udict translate` starts without it

        data = replace(self, tables={}) if maps_only else self.searcher.made_ready()
        write_export(data, Path(folder), maps_only=maps_only)


def load(folder: str | Path, vectors: Mapping[str, Any] | None = None, *, backend: str | Backend = "numpy") -> Model:
    """Open an exported model.

    `vectors`, in any form that `fit` takes, stand in for the folder's or supply those that it lacks. They may have
    more or fewer words than the model was trained on, but must be of the same space.
    """
    from udict.model.exports import read_export

    data = read_export(Path(folder))
    return Model.of(data.with_vectors(vectors_by_language(vectors or {}, data.maps)), backend)


def _parts(data: ModelData) -> dict[str, Any]:
    return {part.name: getattr(data, part.name) for part in fields(ModelData)}
