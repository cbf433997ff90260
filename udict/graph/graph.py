"""Finding words in a graph, and the meanings that join them."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from udict.data.words import fold
from udict.graph.storage import NO_GROUP, Folder

_MEANINGS_AT_ONCE = 2**18
_WORDS_AT_ONCE = 2**14


class Gloss(NamedTuple):
    text: str
    language: str | None


class Links(NamedTuple):
    """One entry for each pair of words and each meaning that the two share."""

    first: np.ndarray
    second: np.ndarray
    meanings: np.ndarray


class Graph:
    """Words, meanings and sources, each numbered from 0.

    Words are in the order of (language, fold(text), text), so a language is a range of them. Every meaning has
    words of at least two languages, and every word has a meaning.
    """

    def __init__(self, path: Path) -> None:
        folder = Folder(path)
        folder.check_format()
        self.words = folder.texts("words")
        self.word_meanings = folder.lists("word_meanings")
        self.meaning_words = folder.lists("meaning_words")
        self.meaning_sources = folder.array("meaning_sources")
        self.meaning_weights = folder.array("meaning_weights")  # NaN where there is none; empty if there are none
        self.language_starts = folder.array("language_starts")  # each language's first word, then the end
        self.source_labels = folder.texts("source_labels")
        self.source_qualities = folder.array("source_qualities")
        self.source_groups = folder.array("source_groups")  # or NO_GROUP
        self.source_tests = folder.array("source_tests")  # whether it is a test split
        self._keys = folder.texts("word_keys")
        self._codes = folder.texts("language_codes")
        self._names = folder.texts("language_names")
        self._glosses = folder.texts("glosses")
        self._gloss_meanings = folder.array("gloss_meanings")
        self._gloss_languages = folder.texts("gloss_languages")
        self._parts = folder.texts("parts")
        self._part_meanings = folder.array("part_meanings")
        self._spans: dict[str, range] = {}

    @cached_property
    def languages(self) -> list[str]:
        """The codes, sorted."""
        return self._codes.take(np.arange(len(self._codes)))

    def name(self, language: str) -> str | None:
        """What the dictionary calls a language."""
        number = self._number(language)
        return None if number is None else self._names[number] or None

    def names(self) -> dict[str, str]:
        """The `name` of each language that has one."""
        names = self._names.take(np.arange(len(self._names)))
        return {code: name for code, name in zip(self.languages, names, strict=True) if name}

    @property
    def describes_senses(self) -> bool:
        return bool(len(self._glosses) or len(self._parts))

    def words_of(self, language: str) -> range:
        """Empty for a language that the graph lacks."""
        if language not in self._spans:
            number = self._number(language)
            self._spans[language] = range(0) if number is None else range(*self.language_starts[number : number + 2])
        return self._spans[language]

    def languages_of(self, words: np.ndarray) -> np.ndarray:
        """Each word's position in `languages`."""
        return np.searchsorted(self.language_starts, words, "right") - 1

    def find(self, language: str, text: str) -> range:
        """The words that fold as `text` does."""
        words = self.words_of(language)
        key = _encoded(fold(text, language))
        start = bisect_left(words, key, key=self._key)
        stop = start
        while stop < len(words) and self._key(words[stop]) == key:
            stop += 1
        return words[start:stop]

    def starting_with(self, language: str, prefix: str, most: int) -> list[int]:
        """The first words that begin with `prefix` in any letter case."""
        words = self.words_of(language)
        # A capital sigma folds to one letter at the end of a word, and to another within it.
        keys = {_encoded(fold(prefix, language)), _encoded(fold(prefix + "a", language)[:-1])}
        found: list[int] = []
        for key in sorted(keys):
            start = bisect_left(words, key, key=self._key)
            stop = bisect_left(words, key + b"\xff", key=self._key)  # UTF-8 never has this byte
            found += words[start:stop][:most]
        return found[:most]

    def translations(self, words: np.ndarray, language: str) -> Links:
        """The links from some words to those of another language."""
        askers, meanings = self.word_meanings.gather(words)
        shared, answers = self.meaning_words.gather(meanings, self.words_of(language))
        return Links(words[askers[shared]], answers, meanings[shared])

    def links(self, first: str, second: str) -> Links:
        """Every link between two languages. The work grows with the smaller one."""
        smaller, larger = sorted((first, second), key=self._denotations)
        words = self.words_of(smaller)
        found = self.translations(np.arange(words.start, words.stop), larger)
        return found if smaller == first else Links(found.second, found.first, found.meanings)

    def count_links(self, first: str, second: str, most: int) -> int:
        """The number of `links`, counted only up to `most`."""
        smaller, larger = sorted((first, second), key=self._denotations)
        words = self.words_of(smaller)
        count = 0
        for start in words[::_WORDS_AT_ONCE]:
            if count >= most:
                break
            count += len(self.translations(np.arange(start, min(start + _WORDS_AT_ONCE, words.stop)), larger).first)
        return min(count, most)

    def neighbours(self, language: str) -> dict[str, int]:
        """The other languages, each with the number of meanings that it shares with this one."""
        own = np.zeros(len(self.meaning_words), bool)
        own[self.word_meanings.joined(self.words_of(language))] = True
        meanings = np.flatnonzero(own)
        counts = np.zeros(len(self._codes), np.int64)
        for start in range(0, len(meanings), _MEANINGS_AT_ONCE):
            owners, words = self.meaning_words.gather(meanings[start : start + _MEANINGS_AT_ONCE])
            numbers = self._word_languages[words]
            first_of_language = np.append(True, (owners[1:] != owners[:-1]) | (numbers[1:] != numbers[:-1]))
            counts += np.bincount(numbers[first_of_language], minlength=len(counts))
        shared = zip(self.languages, counts.tolist(), strict=True)
        return {other: count for other, count in shared if count and other != language}

    def qualities(self, meanings: np.ndarray) -> np.ndarray:
        """Each meaning's weight, or else its source's quality."""
        qualities = self.source_qualities[self.meaning_sources[meanings]]
        if not len(self.meaning_weights):
            return qualities
        weights = self.meaning_weights[meanings]
        return np.where(np.isnan(weights), qualities, weights)

    def groups(self, meanings: np.ndarray) -> np.ndarray:
        """Each meaning's witness: its source's group or, where that has none, a negative number of its own."""
        groups = self.source_groups[self.meaning_sources[meanings]]
        return np.where(groups == NO_GROUP, -1 - meanings, groups)

    def glosses(self, meaning: int) -> list[Gloss]:
        rows = _rows_of(meaning, self._gloss_meanings)
        return [Gloss(self._glosses[row], self._gloss_languages[row] or None) for row in rows]

    def part(self, meaning: int) -> str | None:
        """The part of speech."""
        rows = _rows_of(meaning, self._part_meanings)
        return self._parts[rows[0]] if rows else None

    @cached_property
    def _word_languages(self) -> np.ndarray:
        """`languages_of` for all words, which is the quicker way for millions."""
        numbers = np.arange(len(self._codes), dtype=np.min_scalar_type(len(self._codes)))
        return np.repeat(numbers, np.diff(self.language_starts))

    def _denotations(self, language: str) -> int:
        return len(self.word_meanings.joined(self.words_of(language)))

    def _number(self, language: str) -> int | None:
        numbers = range(len(self._codes))
        number = bisect_left(numbers, language, key=self._codes.__getitem__)
        return number if number in numbers and self._codes[number] == language else None

    def _key(self, word: int) -> bytes:
        # Folded forms are stored, so that a Python with another version of Unicode still meets them in order.
        return self._keys.encoded(word) or self.words.encoded(word)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")  # what is not Unicode then matches nothing


def _rows_of(meaning: int, meanings: np.ndarray) -> range:
    return range(bisect_left(meanings, meaning), bisect_right(meanings, meaning))
