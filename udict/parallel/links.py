"""How often each word of one language is linked with each of another."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from udict.graph.storage import Lists
from udict.graph.walks import pair_keys, places_among
from udict.parallel.corpus import Corpus, Passage
from udict.parallel.sightings import EXAMPLES, Sightings
from udict.parallel.tally import Tally

_UNIT = 1000  # counts are kept as whole thousandths, so that one array holds them beside the keys
_NO_EXAMPLE = -1
_FUNCTION_WORDS = 0.2  # the power of P(e | f) that holds back a word which is linked with many


@dataclass(frozen=True)
class Links:
    """From a source language to a target. Its arrays may be mapped, so a question reads only its own words' rows."""

    source: Corpus
    target: Corpus
    table: np.ndarray  # (2 + EXAMPLES, pairs): rising keys, counts, and the tokens of each example
    source_totals: np.ndarray  # (2, words): occurrences in the shared sentences, and links
    target_totals: np.ndarray

    def counts(self, words: Tally) -> Tally:
        """For each row of weighted source words, the weighted counts of their links with each target word."""
        keys = self.table[0]
        bounds = np.searchsorted(keys, np.stack([words.columns, words.columns + 1], axis=1).ravel() << 32)
        owners, found = Lists(bounds, keys).gather(np.arange(0, len(bounds), 2))
        counts = self.table[1][np.searchsorted(keys, found)] / _UNIT
        return Tally.of(words.rows[owners], found & 0xFFFFFFFF, words.amounts[owners] * counts)

    def shares(self, words: Tally) -> Tally:
        """The same, with each word's counts as shares of its occurrences: P(f | e), and less for a rare e."""
        return self.counts(words * (1 / (self.source_totals[0][words.columns] + 1)))

    def strengths(self, words: np.ndarray) -> Tally:
        """From 0 to 1, how well each target word translates each of these: P(f | e) · P(e | f)^0.2."""
        counts = self.counts(Tally.of(np.arange(len(words)), words, np.ones(len(words))))
        backward = counts.amounts / (self.target_totals[0][counts.columns] + 1)
        return counts * (backward**_FUNCTION_WORDS / (self.source_totals[0][words[counts.rows]] + 1))

    def count(self, word: int, translation: int) -> float:
        place = self._place(word, translation)
        return 0 if place < 0 else float(self.table[1, place]) / _UNIT

    def examples(self, word: int, translation: int) -> list[tuple[Passage, Passage]]:
        place = self._place(word, translation)
        found = [] if place < 0 else [tokens for tokens in self.table[2:, place].tolist() if tokens != _NO_EXAMPLE]
        pairs = [(self.source.passage(tokens >> 32), self.target.passage(tokens & 0xFFFFFFFF)) for tokens in found]
        return list({(ours.sentence, theirs.sentence): (ours, theirs) for ours, theirs in pairs}.values())

    def _place(self, word: int, translation: int) -> int:
        return int(places_among(np.array([word << 32 | translation]), self.table[0])[0])


def table_of(sightings: Sightings) -> np.ndarray:
    """From sightings that have been `joined`."""
    keys, starts, pairs = np.unique(sightings.keys, return_index=True, return_inverse=True)
    table = np.full((2 + EXAMPLES, len(keys)), _NO_EXAMPLE, np.int64)
    table[0] = keys
    table[1] = np.rint(sightings.counts[starts].astype(float) * _UNIT)
    table[2 + np.arange(len(pairs)) - starts[pairs], pairs] = sightings.tokens
    return table


def sure_tokens(parts: Iterable[Sightings]) -> np.ndarray:
    """(2, links). With a probability above one half, no token has two partners."""
    tokens = np.concatenate([np.empty(0, np.int64), *(part.tokens[part.counts > 0.5] for part in parts)])
    return np.stack([tokens >> 32, tokens & 0xFFFFFFFF])


def turned(table: np.ndarray) -> np.ndarray:
    """The table of the other direction."""
    order = np.argsort(_swapped(table[0]))
    result = np.empty(table.shape, np.int64)
    for row, values in enumerate(table):
        result[row] = values[order] if row == 1 else _swapped(values[order])
    return result


def totals_of(table: np.ndarray, source: Corpus, shared: np.ndarray) -> np.ndarray:
    """Of the table's source words, given the numbers of the sentences that were aligned."""
    is_shared = np.zeros(len(source.tokens), bool)
    is_shared[shared] = True
    tokens = source.tokens.items[np.repeat(is_shared, np.diff(source.tokens.starts))]
    links = np.bincount(table[0] >> 32, table[1] / _UNIT, len(source.words))
    return np.stack([np.bincount(tokens, minlength=len(source.words)), links]).astype(np.float32)


def _swapped(keys: np.ndarray) -> np.ndarray:
    """It leaves -1 as it is."""
    return pair_keys(keys & 0xFFFFFFFF, keys >> 32 & 0xFFFFFFFF)
