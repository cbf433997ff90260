"""What training gives: a normalisation and a map for each language, and the vectors that they apply to."""

from collections import ChainMap
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from udict.base.errors import UdictError, unknown
from udict.base.languages import LanguagePair, language
from udict.data.seen import Seen
from udict.data.vectors import MISSING, Floats, Rows, Vectors
from udict.model.record import RunRecord
from udict.model.verdict import Verdict
from udict.operations import unit
from udict.retrieval.ranker import Ranker
from udict.retrieval.rules import RULES
from udict.retrieval.shared_space import has_vectors
from udict.retrieval.space import Normaliser

_SAMPLE_WORDS = 16
_SAME_VECTOR = 0.999  # in cosine, which leaves room for the rounding of a text file


@dataclass(frozen=True, eq=False)
class ModelData:
    """All that is saved of a model. It has no backend, and searches nothing."""

    maps: dict[str, Floats]
    normalisers: dict[str, Normaliser]
    vectors: Mapping[str, Vectors]
    record: RunRecord = field(default_factory=RunRecord)
    training_pairs: dict[LanguagePair, Rows] = field(default_factory=dict)  # (pairs, 2) rows of the two languages
    ranker: Ranker | None = None
    samples: dict[str, Vectors] = field(default_factory=dict)  # see `sample`
    combiner: Mapping[str, Any] | None = None  # the weights of the ranker of all evidence, if they were fitted
    tables: Mapping[str, Floats] = field(default_factory=dict)  # computed ahead for `SharedSpace`; they only save time

    @property
    def languages(self) -> list[str]:
        return list(self.maps)

    @property
    def seen(self) -> Seen:
        return Seen(self.training_pairs)

    @property
    def verdict(self) -> Verdict:
        return self.record.verdict

    @property
    def provenance(self) -> dict[str, Any]:
        """A copy of the record, as it is stored."""
        return self.record.as_json()

    def language(self, code: str) -> str:
        """The model's name for a language, which it must have."""
        name = language(code, self.maps)
        if name not in self.maps:
            raise UdictError(f"The model has no language {name}, only {', '.join(self.maps)}; train one that has it.")
        return name

    def rule(self, retrieval: str | None) -> str:
        """The rule that answers a request for `retrieval`: without a ranker, `ranked` is `csls`."""
        if retrieval in (None, "ranked"):
            return "ranked" if self.ranker else "csls"
        if retrieval not in RULES:
            raise unknown("retrieval rule", str(retrieval), RULES)
        return retrieval

    def has_vectors(self, lang: str) -> bool:
        """False for a language of a maps-only model that was given no vectors."""
        return has_vectors(self.vectors, lang)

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

    def checked_rows(self, given: Any, lang: str) -> Floats:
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

    def with_vectors(self, given: Mapping[str, Vectors]) -> Self:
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

    def among(self, languages: Iterable[str] | None) -> "ModelData":
        """Only what searches among `languages`, or among all, need. It maps the same files."""
        own = set(languages or self.maps)
        ranker = self.ranker.among(own) if self.ranker else None
        needed = own.union(*ranker.helpers.values()) if ranker else own
        kept = [lang for lang in self.maps if lang in needed]
        return ModelData(
            maps={lang: self.maps[lang] for lang in kept},
            normalisers={lang: self.normalisers[lang] for lang in kept},
            vectors={lang: self.vectors[lang] for lang in kept if self.has_vectors(lang)},
            record=RunRecord(alignment=self.verdict),
            training_pairs=self.training_pairs,  # those of other languages too, since they can give answers away
            ranker=ranker,
            tables=self.tables,
        )


def vectors_by_language(given: Mapping[str, Any], known: Container[str]) -> dict[str, Vectors]:
    """A user's vectors, in any form that `Vectors.of` takes, under the names of the `known` languages."""
    named = {language(lang, known): vectors for lang, vectors in given.items()}
    return {lang: Vectors.of(vectors).in_language(lang) for lang, vectors in named.items()}
