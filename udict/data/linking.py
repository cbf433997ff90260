"""Grouping denotations by meaning, in little more memory than they take, and keeping those that translate."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

BATCH = 2**20
Batches = Iterable[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Linked:
    """The meanings that have words in two languages."""

    meanings: np.ndarray  # their ids, rising
    starts: np.ndarray  # meaning i has `expressions[starts[i]:starts[i + 1]]`, which rise
    expressions: np.ndarray  # positions among the used expressions
    used: np.ndarray  # whether each of the given expressions is in one of the meanings
    crowded: int  # the meanings that lost a language for having too many words in it


def link_meanings(denotations: Batches, languages: np.ndarray, most_words: int | None = None) -> Linked:
    """Group batches of (meaning, expression), where `languages` has a number for each expression.

    A language with over `most_words` in a meaning is left out of it. The other languages stay, so that what two of
    them share never depends on which further ones are read.
    """
    pairs = sorted_pairs(denotations)
    expressions = np.empty(len(pairs), np.int32)
    used = np.zeros(len(languages), bool)
    ids = [np.empty(0, np.uint32)]
    sizes = [np.zeros(1, np.int32)]
    filled = 0
    crowded = 0
    for batch in _whole_meanings(pairs):
        batch = batch[run_starts(batch)]
        if most_words is not None:
            batch, count = _without_crowds(batch, languages, most_words)
            crowded += count
        meanings, counts, members = _translating(batch, languages)
        ids.append(meanings)
        sizes.append(counts)
        expressions[filled : filled + len(members)] = members
        filled += len(members)
        used[members] = True
    pairs = batch = np.empty(0)  # frees the largest array
    expressions = expressions[:filled]
    if not used.all():
        _close_gaps(expressions, used)
    starts = np.cumsum(np.concatenate(sizes), dtype=np.int32)
    return Linked(np.concatenate(ids), starts, expressions, used, crowded)


def sorted_pairs(batches: Batches) -> np.ndarray:
    """Pairs of 32-bit numbers, each packed into 64 bits with its first number on top."""
    packed = bytearray()  # grows in place, where joining the batches would take twice the memory
    for high, low in batches:
        packed += _pack(high, low).data
    pairs = np.frombuffer(packed, np.uint64)
    pairs.sort()
    return pairs


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    begins = np.ones(len(values), bool)
    begins[1:] = values[1:] != values[:-1]
    return np.flatnonzero(begins)


def unpack(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (pairs >> 32).astype(np.uint32), pairs.astype(np.int32)


def _pack(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    return high.astype(np.uint64) << 32 | low.astype(np.uint64)


def _whole_meanings(pairs: np.ndarray) -> Iterator[np.ndarray]:
    """Batches that divide no meaning."""
    cuts = np.searchsorted(pairs, pairs[BATCH::BATCH] >> 32 << 32)
    return (batch for batch in np.split(pairs, cuts) if len(batch))


def _without_crowds(pairs: np.ndarray, languages: np.ndarray, most_words: int) -> tuple[np.ndarray, int]:
    """The pairs that remain, and the number of meanings that lost some."""
    meanings, members = unpack(pairs)
    sizes = np.diff(run_starts(meanings), append=len(pairs))
    large = np.flatnonzero(np.repeat(sizes > most_words, sizes))
    groups = _pack(meanings[large], languages[members[large]])
    _, group_of, group_sizes = np.unique(groups, return_inverse=True, return_counts=True)
    crowd = large[group_sizes[group_of] > most_words]
    return np.delete(pairs, crowd), len(np.unique(meanings[crowd]))


def _translating(pairs: np.ndarray, languages: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The meanings with two languages: their ids, their sizes, and all their members."""
    meanings, members = unpack(pairs)
    starts = run_starts(meanings)
    sizes = np.diff(starts, append=len(pairs)).astype(np.int32)
    spoken = languages[members]
    keep = np.minimum.reduceat(spoken, starts) != np.maximum.reduceat(spoken, starts)
    return meanings[starts[keep]], sizes[keep], members[np.repeat(keep, sizes)]


def _close_gaps(expressions: np.ndarray, used: np.ndarray) -> None:
    """Number the expressions, in place, as if only the used ones were there."""
    positions = np.cumsum(used, dtype=np.int32) - 1
    for start in range(0, len(expressions), BATCH):
        batch = expressions[start : start + BATCH]
        batch[:] = positions[batch]
