"""Counting the word pairs of many language pairs at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from udict.base.languages import LanguagePair, own_name
from udict.data.vectors import MISSING, Rows, Vectors
from udict.graph.network import Network
from udict.graph.walks import pair_keys

_DENOTATIONS_AT_ONCE = 2**19


@dataclass(frozen=True)
class PairCount:
    source: str
    target: str
    pairs: int  # distinct, in every dictionary and split
    usable: int  # training pairs whose words are both in the default vectors


def count_pairs(network: Network, links: Iterable[LanguagePair], vectors: Mapping[str, Vectors]) -> list[PairCount]:
    """Of those `links` that have any, in their order. Each is counted from its smaller language."""
    sizes = network.denotation_counts()
    larger_last = {link: tuple(sorted(link, key=lambda lang: sizes[own_name(lang)])) for link in links}
    partners = defaultdict(list)
    for smaller, larger in larger_last.values():
        if own_name(smaller) != own_name(larger):
            partners[larger].append(smaller)
    counts: dict[tuple[str, ...], tuple[int, int]] = {}
    for larger, smaller_ones in partners.items():
        for batch in _batches(smaller_ones, sizes):
            found = _counts(network, batch, larger, vectors)
            counts |= {(lang, larger): own for lang, own in zip(batch, found, strict=True) if own[0]}
    return [PairCount(*link, *counts[ordered]) for link, ordered in larger_last.items() if ordered in counts]


def _batches(languages: Sequence[str], sizes: Mapping[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for lang in languages:
        batch.append(lang)
        size += sizes[own_name(lang)]
        if size >= _DENOTATIONS_AT_ONCE or lang == languages[-1]:
            yield batch
            batch = []
            size = 0


def _counts(
    network: Network, languages: Sequence[str], target: str, vectors: Mapping[str, Vectors]
) -> Iterator[tuple[int, int]]:
    """For each of the `languages`, its pairs with the `target`, and the usable ones."""
    vocabularies = [network.words_of(lang) for lang in languages]
    words = np.concatenate(vocabularies)
    places, meanings = network.meanings(words)
    steps, translations = network.members(meanings, target)
    places = places[steps]
    stands = ~np.isin(pair_keys(words[places], translations), network.rejected_steps)
    keys = pair_keys(places, translations)
    every = np.unique(keys[stands])
    training = np.unique(keys[stands & (network.trust(meanings[steps]) > 0)])

    first_keys = np.cumsum([0, *map(len, vocabularies)]) << 32
    totals = np.diff(np.searchsorted(every, first_keys)).tolist()
    by_language = np.split(training, np.searchsorted(training, first_keys[1:-1]))
    for lang, total, own in zip(languages, totals, by_language, strict=True):
        if lang in vectors and target in vectors:
            left = _rows(network, words[own >> 32], vectors[lang])
            right = _rows(network, own & 0xFFFFFFFF, vectors[target])
            yield total, len(np.unique(pair_keys(left, right)[(left != MISSING) & (right != MISSING)]))
        else:
            yield total, 0


def _rows(network: Network, words: Rows, vectors: Vectors) -> Rows:
    distinct, places = np.unique(words, return_inverse=True)
    return vectors.find(network.texts(distinct))[places]
