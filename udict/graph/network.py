"""Several graphs as one, in which a word that they share has one number."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from udict.base.languages import own_name
from udict.data.verdicts import NO_VERDICTS, Verdicts, both_ways
from udict.data.words import fold
from udict.graph.graph import Graph

_SEARCHES_PER_WORD = 40  # indexing this many words takes as long as one binary search
_REMEMBERED_SEARCHES = 2**16  # each word is sought for its entry, and again for its paths
_NOTHING = np.empty(0, np.int64)

Remember = Callable[[str, Callable[[], np.ndarray]], np.ndarray]
"""Gives the array of a name, and computes it only if it has not been kept."""


class Sense(NamedTuple):
    gloss: str | None = None
    part: str | None = None  # of speech
    number: int | None = None  # among the senses of one entry, from 1


@dataclass(frozen=True)
class Part:
    graph: Graph
    name: str  # a checksum of its content
    usual_qualities: np.ndarray  # for each source, the median quality in its dictionary
    dictionary: int = 0  # the id of the one that it holds, unless its groups' numbers have that in their upper half


@dataclass(frozen=True)
class _Layer:
    """A part, with the network's numbers for its words and meanings."""

    part: Part
    first_word: int
    first_meaning: int
    numbers: np.ndarray | None  # of each of its words; the first layer's are its own
    twins: np.ndarray | None  # (2, n): the rising numbers that earlier layers gave to its words, and its own for those

    @property
    def graph(self) -> Graph:
        return self.part.graph

    def outward(self, words: np.ndarray) -> np.ndarray:
        return words.astype(np.int64) if self.numbers is None else self.numbers[words]

    def inward(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of those of the network's `words` that this layer has, and its own numbers for them."""
        own = words - self.first_word
        has = (own >= 0) & (own < len(self.graph.words))
        if self.twins is not None and self.twins.size:
            places = np.minimum(np.searchsorted(self.twins[0], words), self.twins.shape[1] - 1)
            is_twin = self.twins[0][places] == words
            own = np.where(is_twin, self.twins[1][places], own)
            has |= is_twin
        positions = np.flatnonzero(has)
        return positions, own[positions]


class Network:
    """All loaded dictionaries. Words and meanings are numbers, and methods take arrays of them."""

    def __init__(
        self,
        parts: Sequence[Part],
        remember: Remember = lambda name, compute: compute(),
        verdicts: Verdicts = NO_VERDICTS,
    ) -> None:
        """The largest part should come first, since the words of each later one are matched with those before it."""
        self.verdicts = verdicts
        self._layers: list[_Layer] = []
        self._searches: Counter[str] = Counter()
        self._indexes: dict[str, dict[str, list[int]]] = {}
        self._search = lru_cache(_REMEMBERED_SEARCHES)(self._search_layers)
        for part in parts:
            self._layers.append(self._layer(part, remember))

    def has(self, lang: str) -> bool:
        return any(layer.graph.words_of(own_name(lang)) for layer in self._layers)

    def words_of(self, lang: str) -> np.ndarray:
        spans = [(layer, layer.graph.words_of(own_name(lang))) for layer in self._layers]
        numbers = [layer.outward(np.arange(span.start, span.stop)) for layer, span in spans]
        return numbers[0] if len(numbers) == 1 else np.unique(_joined(numbers))

    def find(self, lang: str, texts: Sequence[str]) -> list[list[int]]:
        """For each text, the words that fold as it does."""
        code = own_name(lang)
        self._searches[code] += len(texts)
        if self._searches[code] * _SEARCHES_PER_WORD > sum(len(layer.graph.words_of(code)) for layer in self._layers):
            index = self._index(code)
            return [index.get(fold(text, code), []) for text in texts]
        return [list(self._search(Graph.find, code, text)) for text in texts]

    def starting_with(self, lang: str, prefix: str, most: int) -> list[int]:
        """The first words of each layer that begin with `prefix` in any letter case."""
        return list(self._search(Graph.starting_with, own_name(lang), prefix, most))

    def texts(self, words: np.ndarray | Sequence[int]) -> list[str]:
        words = np.asarray(words, np.int64)
        texts = np.empty(len(words), object)
        for layer, positions, own in self._by_owner(words, "first_word"):
            texts[positions] = layer.graph.words.take(own)
        return texts.tolist()

    def language(self, word: int) -> str:
        ((layer, _, own),) = self._by_owner(np.array([word]), "first_word")
        return layer.graph.languages[layer.graph.languages_of(own)[0]]

    def language_numbers(self, words: np.ndarray) -> np.ndarray:
        """A number for each word that is the same for the words of one language."""
        numbers = np.empty(len(words), np.int64)
        for layer, positions, own in self._by_owner(words, "first_word"):
            found = layer.graph.languages_of(own)
            numbers[positions] = self._language_numbers[layer.part.name][found] if layer.first_word else found
        return numbers

    def degrees(self, words: np.ndarray) -> np.ndarray:
        """How many meanings each word has."""
        degrees = np.zeros(len(words), np.int64)
        for layer in self._layers:
            positions, own = layer.inward(words)
            degrees[positions] += layer.graph.word_meanings.sizes(own)
        return degrees

    def meanings(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(position in `words`, meaning) for each of their meanings."""
        owners = []
        meanings = []
        for layer in self._layers:
            positions, own = layer.inward(words)
            places, found = layer.graph.word_meanings.gather(own)
            owners.append(positions[places])
            meanings.append(found + np.int64(layer.first_meaning))
        return _joined(owners), _joined(meanings)

    def members(self, meanings: np.ndarray, lang: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """(position in `meanings`, word) for each of their words, or each in one language."""
        owners = []
        words = []
        for layer, positions, own in self._by_owner(meanings, "first_meaning"):
            within = layer.graph.words_of(own_name(lang)) if lang else None
            places, found = layer.graph.meaning_words.gather(own, within)
            owners.append(positions[places])
            words.append(layer.outward(found))
        return _joined(owners), _joined(words)

    def sizes(self, meanings: np.ndarray) -> np.ndarray:
        """How many words each meaning has."""
        return self._of_meanings(meanings, np.int64, lambda part, own: part.graph.meaning_words.sizes(own))

    def qualities(self, meanings: np.ndarray) -> np.ndarray:
        """On each dictionary's own scale."""
        return self._of_meanings(meanings, float, lambda part, own: part.graph.qualities(own))

    def trust(self, meanings: np.ndarray) -> np.ndarray:
        """From 0 to 2, where 1 is usual for the meaning's dictionary. A test split has none."""

        def of(part: Part, own: np.ndarray) -> np.ndarray:
            sources = part.graph.meaning_sources[own]
            qualities = np.maximum(part.graph.qualities(own), 0) * ~part.graph.source_tests[sources]
            return 2 * qualities / (qualities + part.usual_qualities[sources])

        return self._of_meanings(meanings, np.float32, of)

    def witnesses(self, meanings: np.ndarray) -> np.ndarray:
        """A number for each meaning that is the same for those of one source group."""
        groups = self._of_meanings(meanings, np.int64, lambda part, own: part.graph.groups(own) | part.dictionary << 32)
        return np.where(groups < 0, -1 - meanings, groups)

    def label(self, meaning: int) -> str:
        """Of its source."""
        graph, own = self._meaning(meaning)
        return graph.source_labels[graph.meaning_sources[own]]

    def sense(self, meaning: int, readable: Sequence[str]) -> Sense | None:
        """What its source says of a meaning. The gloss is in the first of the `readable` languages that has one."""
        graph, own = self._meaning(meaning)
        glosses = graph.glosses(own)
        preferred = [gloss for lang in (*readable, "eng") for gloss in glosses if gloss.language == own_name(lang)]
        sense = Sense(next((gloss.text for gloss in preferred + glosses), None), graph.part(own))
        return sense if any(sense) else None

    @cached_property
    def has_glosses(self) -> bool:
        return any(layer.graph.describes_senses for layer in self._layers)

    @cached_property
    def rejected_steps(self) -> np.ndarray:
        """From word to word, as rising keys with the first in their upper half."""
        keys = set()
        for (source, word), (target, translation) in both_ways(self.verdicts.rejected):
            (ours,), (theirs,) = self.find(source, [word]), self.find(target, [translation])
            for a, b in product(zip(ours, self.texts(ours), strict=True), zip(theirs, self.texts(theirs), strict=True)):
                if self.verdicts.rejects(a[1], b[1], (source, target)):
                    keys.add(a[0] << 32 | b[0])
        return np.array(sorted(keys), np.int64)

    def vocabulary_sizes(self) -> Counter[str]:
        """The number of words of each language."""
        sizes: Counter[str] = Counter()
        for layer in self._layers:
            counts = np.diff(layer.graph.language_starts)
            if layer.twins is not None:
                counts = counts - np.bincount(layer.graph.languages_of(layer.twins[1]), minlength=len(counts))
            sizes.update(dict(zip(layer.graph.languages, counts.tolist(), strict=True)))
        return sizes

    def denotation_counts(self) -> Counter[str]:
        """For each language, the meanings of its words, added up."""
        counts: Counter[str] = Counter()
        for graph in (layer.graph for layer in self._layers):
            own = np.diff(graph.word_meanings.starts[graph.language_starts])
            counts.update(dict(zip(graph.languages, own.tolist(), strict=True)))
        return counts

    def language_names(self) -> dict[str, str]:
        """What the dictionaries call their languages."""
        return {code: name for layer in self._layers for code, name in layer.graph.names().items()}

    def _layer(self, part: Part, remember: Remember) -> _Layer:
        if not self._layers:
            return _Layer(part, 0, 0, None, None)
        last = self._layers[-1]
        first_word = last.first_word + len(last.graph.words)
        name = " ".join([*(layer.part.name for layer in self._layers), part.name])
        numbers = remember(f"numbers {name}", lambda: self._match(part.graph, first_word))

        def twins() -> np.ndarray:
            own = np.flatnonzero(numbers < first_word)
            own = own[np.argsort(numbers[own])]
            return np.stack([numbers[own], own])

        first_meaning = last.first_meaning + len(last.graph.meaning_words)
        return _Layer(part, first_word, first_meaning, numbers, remember(f"twins {name}", twins))

    def _match(self, graph: Graph, first_word: int) -> np.ndarray:
        """The network's number for each word of a new graph."""
        from udict.graph.arrow import same_words

        numbers = np.arange(first_word, first_word + len(graph.words))
        for layer in self._layers:
            for lang in graph.languages:
                own, theirs = same_words(
                    graph.words, graph.words_of(lang), layer.graph.words, layer.graph.words_of(lang)
                )
                numbers[own] = layer.outward(theirs)
        return numbers

    def _search_layers(self, method: Callable[..., Iterable[int]], *arguments: object) -> tuple[int, ...]:
        found: dict[int, None] = {}
        for layer in self._layers:
            if words := method(layer.graph, *arguments):
                found |= dict.fromkeys(layer.outward(np.array(words, np.int64)).tolist())
        return tuple(found)

    def _index(self, code: str) -> dict[str, list[int]]:
        if code not in self._indexes:
            index = defaultdict(list)
            words = self.words_of(code)
            for word, text in zip(words.tolist(), self.texts(words), strict=True):
                index[fold(text, code)].append(word)
            self._indexes[code] = dict(index)
        return self._indexes[code]

    @cached_property
    def _language_numbers(self) -> dict[str, np.ndarray]:
        """By the name of each later layer: the network's number for each of its languages."""
        numbers: dict[str, int] = {}
        return {
            layer.part.name: np.array([numbers.setdefault(code, len(numbers)) for code in layer.graph.languages])
            for layer in self._layers
        }

    def _by_owner(self, numbers: np.ndarray, first: str) -> Iterator[tuple[_Layer, np.ndarray, np.ndarray]]:
        """For each layer that gave some of the `numbers`: their positions, and its own numbers for them."""
        if len(self._layers) == 1:
            yield self._layers[0], np.arange(len(numbers)), numbers
            return
        starts = [getattr(layer, first) for layer in self._layers]
        owners = np.searchsorted(starts, numbers, "right") - 1
        for number, layer in enumerate(self._layers):
            if len(positions := np.flatnonzero(owners == number)):
                yield layer, positions, numbers[positions] - starts[number]

    def _of_meanings(
        self, meanings: np.ndarray, kind: type, of: Callable[[Part, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        values: np.ndarray = np.empty(len(meanings), kind)
        for layer, positions, own in self._by_owner(meanings, "first_meaning"):
            values[positions] = of(layer.part, own)
        return values

    def _meaning(self, meaning: int) -> tuple[Graph, int]:
        layer = next(layer for layer in reversed(self._layers) if layer.first_meaning <= meaning)
        return layer.graph, meaning - layer.first_meaning


def usual_quality(qualities: np.ndarray) -> float:
    """The median of those above zero."""
    rated = np.sort(qualities[qualities > 0])
    return float(rated[len(rated) // 2]) if len(rated) else 1


def _joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate([_NOTHING, *parts])
