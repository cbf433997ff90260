"""What spelling says about whether two words translate each other.

Nothing here assumes that languages are related. Each measure is a log-likelihood ratio that is counted on a language
pair's own translations, so it is near zero where spelling says nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from unicodedata import normalize
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np
from anyascii import anyascii
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from udict.base.threads import in_threads
from udict.data.vectors import Floats, Rows, Vectors

# Saved models hold tables that are indexed by these hashes, so they are part of the model format.
_AFFIXES = (slice(-1, None), slice(-2, None), slice(-3, None), slice(1), slice(2))
_ENDINGS = 3  # of the affixes; the others are beginnings
_SLOTS = 2**20
_MIXER = np.uint32(0x9E3779B1)
_BINS = 10
_LONGEST = 64  # letters that are compared
_PSEUDO_COUNT = 2
_PAIRS_AT_ONCE = 2**13


class Spellings:
    """A vocabulary's words in Latin letters, and hashes of their affixes, worked out as they are asked for."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._ready = np.zeros(len(words), bool)
        self._latin = np.empty(len(words), object)
        self._affixes = np.zeros((len(_AFFIXES), len(words)), np.uint32)

    def latin(self, rows: Rows) -> np.ndarray:
        self._prepare(rows)
        return self._latin[rows]

    def affixes(self, rows: Rows) -> np.ndarray:
        """Shaped (affixes, *rows.shape)."""
        self._prepare(rows)
        return self._affixes.take(rows, axis=1)

    def _prepare(self, rows: Rows) -> None:
        fresh = rows[~self._ready[rows]]
        if len(fresh):
            fresh = np.unique(fresh)
            # Not `fold`: saved tables were counted on exactly this form.
            words = [normalize("NFC", self._words[row].lower()) for row in fresh.tolist()]
            self._latin[fresh] = list(map(in_latin, words))
            for kind, part in enumerate(_AFFIXES):
                hashes = map(crc32, map(str.encode, map(itemgetter(part), words)), repeat(kind))
                self._affixes[kind, fresh] = np.fromiter(hashes, np.uint32, len(words)) % _SLOTS
            self._ready[fresh] = True


_SPELLINGS: WeakKeyDictionary[Vectors, Spellings] = WeakKeyDictionary()


def spellings_of(vectors: Vectors) -> Spellings:
    """Kept for as long as the vectors are, and shared with their heads."""
    whole = vectors.whole or vectors
    if whole not in _SPELLINGS:
        _SPELLINGS[whole] = Spellings(whole.words)
    return _SPELLINGS[whole]


def similarity(first: Spellings, second: Spellings, left: Rows, right: Rows) -> Floats:
    """From 0 to 1: the share of letters in the longest common subsequence. `left` and `right` are broadcast."""
    return likeness(*np.broadcast_arrays(first.latin(left), second.latin(right)))


class _Latin(dict[int, str]):
    """A table for `str.translate`, which is several times as fast as `anyascii` on a whole word."""

    def __missing__(self, character: int) -> str:
        return self.setdefault(character, anyascii(chr(character)).lower())


_LATIN = _Latin()


def in_latin(word: str) -> str:
    return word[:_LONGEST].translate(_LATIN) or word


def likeness(ours: np.ndarray, theirs: np.ndarray) -> Floats:
    """The `similarity` of texts `in_latin`, in two arrays of one shape."""
    left = ours.ravel()
    right = theirs.ravel()

    def of_part(start: int) -> Floats:
        part = slice(start, start + _PAIRS_AT_ONCE)
        return cpdist(left[part].tolist(), right[part].tolist(), scorer=Indel.normalized_similarity)

    if len(left) <= _PAIRS_AT_ONCE:
        return of_part(0).reshape(ours.shape)
    # RapidFuzz's own workers would wait while it takes in all the strings, which is half of its time.
    return np.concatenate(list(in_threads(of_part, range(0, len(left), _PAIRS_AT_ONCE)))).reshape(ours.shape)


@dataclass(frozen=True, eq=False)
class SpellingEvidence:
    """For one language pair, in a fixed order of its two languages."""

    likeness: Floats  # by bin of similarity: log P(bin | translations) - log P(bin | near in meaning)
    counts: Rows  # (3, entries): table (first affixes, second affixes, pairs of them), slot and count

    @classmethod
    def fit(cls, first: Spellings, second: Spellings, left: Rows, right: Rows, others: Floats) -> "SpellingEvidence":
        """`left` and `right` are translations; `others` are the similarities of mere candidates."""
        background = np.bincount(_bin(others).ravel(), minlength=_BINS + 1) + 1.0
        background /= background.sum()
        observed = np.bincount(_bin(similarity(first, second, left, right)), minlength=_BINS + 1) + 20 * background
        ratios = np.log(observed / observed.sum() / background)
        ratios[:3] = np.log(observed[:3].sum() / observed.sum() / background[:3].sum())  # all just "not alike"
        ours = first.affixes(left)
        theirs = second.affixes(right)
        tables = [np.unique(slots, return_counts=True) for slots in (ours, theirs, _together(ours, theirs))]
        counts = np.hstack(
            [np.stack([np.full(len(slots), table), slots, n]) for table, (slots, n) in enumerate(tables)]
        )
        return cls(np.maximum.accumulate(ratios).astype(np.float32), counts.astype(np.int32))

    def of_likeness(self, similarities: Floats) -> Floats:
        return self.likeness[_bin(similarities)]

    def of_affixes(
        self, first: Spellings, second: Spellings, left: Rows, right: Rows, own: np.ndarray | int = 0
    ) -> tuple[Floats, Floats]:
        """How much more often than by chance translations end, and begin, as these words do.

        It learns that -ly goes with -mente, and across scripts that б goes with b. `own` marks the pairs that were
        counted themselves, which must not vouch for themselves.
        """
        ours = first.affixes(left)
        theirs = second.affixes(right)
        tables, pairs = _spread_out(self)
        expected = tables[0].take(ours) / pairs * tables[1].take(theirs)
        observed = np.maximum(tables[2].take(_together(ours, theirs)) - own, 0)
        ratios = np.log((observed + _PSEUDO_COUNT) / (expected + _PSEUDO_COUNT))
        return ratios[:_ENDINGS].mean(axis=0), ratios[_ENDINGS:].mean(axis=0)


@lru_cache(maxsize=4)  # each takes 12 MB, and longer to fill than a word takes to translate
def _spread_out(evidence: SpellingEvidence) -> tuple[Floats, np.float32]:
    """The counts by table and slot, and the number of pairs behind them."""
    which, slots, counts = evidence.counts
    tables = np.zeros((3, _SLOTS), np.float32)
    tables[which, slots] = counts
    return tables, np.float32(max(counts[which == 0].sum() / len(_AFFIXES), 1))


def _bin(similarities: Floats) -> Rows:
    return (similarities * _BINS + 1e-4).astype(np.intp)


def _together(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    return ours ^ (theirs * _MIXER) >> np.uint32(12)
