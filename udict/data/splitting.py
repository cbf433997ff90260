"""Splitting scored pairs into training, validation and test pairs, by word."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np

from udict.base.errors import UdictError, unknown
from udict.base.languages import LanguagePair
from udict.data.splits import DATASET_SPLITS
from udict.data.vectors import MISSING, Vectors
from udict.data.words import fold

Translations = Literal["all", "commonest", "single"]
_NO_RANK = 2**40  # of a word that has no vector


class ScoredPair(NamedTuple):
    first: str
    second: str
    score: float


Splits = dict[LanguagePair, dict[str, list[ScoredPair]]]


@dataclass(frozen=True)
class SplitRules:
    """Sizes are per language pair. Held-out words are words of its first language."""

    size: int | None = None  # training pairs, commonest first word first
    validation_size: int | None = None  # words; by default a tenth, and at most 1,000
    test_size: int | None = None  # words; by default the sources' own test split, else a fifth and at most 1,500
    bins: Sequence[int] = ()  # edges of frequency ranks; each bin gives an equal share of the test words
    translations: Translations = "all"  # for training: all, the commonest, or only words with a single one
    single_test: bool = False  # only words with one translation may be test words
    seed: int = 0

    def check(self) -> None:
        if self.translations not in get_args(Translations):
            raise unknown("way to treat translations", self.translations, get_args(Translations))
        if len(self.bins) == 1 or list(self.bins) != sorted(set(self.bins)):
            raise UdictError("--bins takes the rising edges of frequency ranks, as in --bins 0,5000,20000,50000.")

    @property
    def need_frequencies(self) -> bool:
        return self.size is not None or bool(self.bins) or self.translations == "commonest"


class _Ranked(NamedTuple):
    ranks: tuple[int, int]
    keys: tuple[str, str]  # the words, folded
    pair: ScoredPair

    @property
    def covered(self) -> bool:
        return _NO_RANK not in self.ranks


def split(
    sources: Splits, vectors: Mapping[str, Vectors], rules: SplitRules, excluded: Mapping[str, Collection[str]]
) -> Splits:
    """A held-out word is in no training pair of any language pair, so no chain of them can lead from it."""
    pools = {link: _ranked(given.get("train", []), link, vectors, excluded) for link, given in sources.items()}
    own_tests = {link: _ranked(given.get("test", []), link, vectors, excluded) for link, given in sources.items()}
    pools = _without(pools, own_tests)  # also where other test words are drawn, since the sources' can still be scored
    draws_anew = rules.test_size is not None or rules.bins
    tests = {
        link: own_tests[link] if given.get("test") and not draws_anew else _draw_test(pools[link], link, vectors, rules)
        for link, given in sources.items()
    }
    pools = _without(pools, tests)
    validations = {}
    for link, pool in pools.items():
        eligible = _eligible(pool, link, vectors)
        count = min(_words(eligible) // 10, 1000) if rules.validation_size is None else rules.validation_size
        validations[link] = _draw(eligible, count, link, f"validation {rules.seed}")
    trains = {link: _training_pairs(pool, link, vectors, rules) for link, pool in _without(pools, validations).items()}
    parts = dict(zip(DATASET_SPLITS, (trains, validations, tests), strict=True))
    return {link: {name: [entry.pair for entry in parts[name][link]] for name in DATASET_SPLITS} for link in sources}


def _without(
    pools: Mapping[LanguagePair, list[_Ranked]], held_out: Mapping[LanguagePair, list[_Ranked]]
) -> dict[LanguagePair, list[_Ranked]]:
    held: dict[str, set[str]] = defaultdict(set)
    for (lang, _), entries in held_out.items():
        held[lang] |= {entry.keys[0] for entry in entries}
    return {
        (a, b): [entry for entry in pool if entry.keys[0] not in held[a] and entry.keys[1] not in held[b]]
        for (a, b), pool in pools.items()
    }


def _words(entries: list[_Ranked]) -> int:
    return len({entry.keys[0] for entry in entries})


def _ranked(
    pairs: Sequence[ScoredPair],
    link: LanguagePair,
    vectors: Mapping[str, Vectors],
    excluded: Mapping[str, Collection[str]],
) -> list[_Ranked]:
    """The pairs without excluded words, commonest first."""
    ranks = []
    for side, lang in enumerate(link):
        words = [str(pair[side]) for pair in pairs]
        rows = vectors[lang].find(words) if lang in vectors else np.full(len(words), MISSING)
        ranks.append(np.where(rows == MISSING, _NO_RANK, rows).tolist())
    forms = ((fold(pair.first, link[0]), fold(pair.second, link[1])) for pair in pairs)
    entries = map(_Ranked, zip(*ranks, strict=True), forms, pairs)
    firsts, seconds = (excluded.get(lang, ()) for lang in link)
    return sorted(entry for entry in entries if entry.keys[0] not in firsts and entry.keys[1] not in seconds)


def _eligible(pool: list[_Ranked], link: LanguagePair, vectors: Mapping[str, Vectors]) -> list[_Ranked]:
    return [entry for entry in pool if entry.covered] if set(link) <= vectors.keys() else pool


def _unambiguous(entries: list[_Ranked]) -> list[_Ranked]:
    translations = Counter(first for first, _ in {entry.keys for entry in entries})
    return [entry for entry in entries if translations[entry.keys[0]] == 1]


def _draw_test(
    pool: list[_Ranked], link: LanguagePair, vectors: Mapping[str, Vectors], rules: SplitRules
) -> list[_Ranked]:
    entries = _eligible(pool, link, vectors)
    entries = _unambiguous(entries) if rules.single_test else entries
    count = min(_words(entries) // 5, 1500) if rules.test_size is None else rules.test_size
    if not rules.bins:
        return _draw(entries, count, link, f"test {rules.seed}")
    bins = list(pairwise(rules.bins))
    drawn = []
    for number, (low, high) in enumerate(bins):
        inside = [entry for entry in entries if low <= entry.ranks[0] < high]
        share = (count + number) // len(bins)
        drawn += _draw(inside, min(share, _words(inside)), link, f"test {rules.seed}")
    return drawn


def _draw(entries: list[_Ranked], count: int, link: LanguagePair, seed: str) -> list[_Ranked]:
    """The entries of `count` random words. A word's lot is the same in every language pair, so few are held out."""
    words = {entry.keys[0] for entry in entries}
    if count > len(words):
        raise UdictError(f"{'-'.join(link)} has {len(words):,} words to hold out, not {count:,}; ask for fewer.")
    lots = {word: blake2b(f"{seed} {word}".encode(), digest_size=8).digest() for word in words}
    chosen = set(sorted(words, key=lots.__getitem__)[:count])
    return [entry for entry in entries if entry.keys[0] in chosen]


def _training_pairs(
    pool: list[_Ranked], link: LanguagePair, vectors: Mapping[str, Vectors], rules: SplitRules
) -> list[_Ranked]:
    if rules.size is None and rules.translations == "all":
        return pool
    entries = _eligible(pool, link, vectors)
    if rules.translations == "single":
        entries = _unambiguous(entries)
    elif rules.translations == "commonest":
        entries = sorted({entry.keys[0]: entry for entry in reversed(entries)}.values())
    return entries[: rules.size]
