"""Counting what a data set holds, and saying why words have no vector."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from itertools import combinations, compress
from typing import Any

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.splitting import ScoredPair
from udict.data.vectors import MISSING, Vectors
from udict.data.words import fold

_HISTOGRAM_BARS = 20


def statistics(
    link: LanguagePair,
    splits: Mapping[str, Sequence[ScoredPair]],
    vectors: Mapping[str, Vectors],
    past_cut_off: Mapping[str, Container[str]],
) -> dict[str, Any]:
    """The counts for one language pair. `past_cut_off` has the folded words of vector files beyond their limit."""
    splits = {name: pairs for name, pairs in splits.items() if pairs}
    words = {name: _distinct_words(link, pairs) for name, pairs in splits.items()}
    counts = {name: _count(link, pairs, words[name]) for name, pairs in splits.items()}
    if set(link) <= vectors.keys():
        for name, pairs in splits.items():
            counts[name] |= _coverage(pairs, vectors[link[0]], vectors[link[1]])
            counts[name]["misses"] = {
                lang: misses(words[name][lang], vectors[lang], past_cut_off.get(lang, ())) for lang in link
            }
    overlap = {
        f"{one}-{other}": {lang: len(words[one][lang] & words[other][lang]) for lang in link}
        for one, other in combinations(splits, 2)
    }
    scores = histogram([pair.score for pairs in splits.values() for pair in pairs])
    return {"source": link[0], "target": link[1], "splits": counts, "overlap": overlap, "scores": scores}


def _distinct_words(link: LanguagePair, pairs: Sequence[ScoredPair]) -> dict[str, set[str]]:
    return {link[0]: {pair.first for pair in pairs}, link[1]: {pair.second for pair in pairs}}


def _count(link: LanguagePair, pairs: Sequence[ScoredPair], words: Mapping[str, set[str]]) -> dict[str, Any]:
    folded = [(fold(pair.first, link[0]), fold(pair.second, link[1])) for pair in pairs]
    return {
        "pairs": len(pairs),
        "words": {lang: len(distinct) for lang, distinct in words.items()},
        "identical": sum(first == second for first, second in folded),
        "duplicates": len(pairs) - len(set(folded)),
        "punctuated": sum(_ends_in_punctuation(pair.first) or _ends_in_punctuation(pair.second) for pair in pairs),
    }


def _ends_in_punctuation(word: str) -> bool:
    return len(word) > 1 and word[-1] in ",;:"


def _coverage(pairs: Sequence[ScoredPair], first: Vectors, second: Vectors) -> dict[str, Any]:
    """The pairs with both vectors, and the share of first words that are in one."""
    firsts = [pair.first for pair in pairs]
    has_both = (first.find(firsts) != MISSING) & (second.find(pair.second for pair in pairs) != MISSING)
    covered = list(compress(firsts, has_both))
    return {"usable": len(covered), "coverage": len(set(covered)) / len(set(firsts))}


def misses(words: set[str], vectors: Vectors, past_cut_off: Container[str]) -> dict[str, int]:
    """Words that have no vector as they are written, by cause. Those under `case` are matched all the same."""
    listed = list(words)
    reasons = Counter(dict.fromkeys(("case", "cut-off", "phrase", "bound stem", "absent"), 0))
    for word, exact, folded in zip(listed, vectors.find(listed, fold_case=False), vectors.find(listed), strict=True):
        if exact != MISSING:
            continue
        if folded != MISSING:
            reasons["case"] += 1
        elif fold(word, vectors.language) in past_cut_off:
            reasons["cut-off"] += 1
        elif len(word.split()) > 1:
            reasons["phrase"] += 1
        else:
            reasons["bound stem" if word != word.strip("-‐") else "absent"] += 1
    return dict(reasons)


def histogram(scores: Sequence[float]) -> dict[str, int]:
    """Pairs by score: each score where they are few, else ranges of about equal count."""
    values, counts = np.unique(scores, return_counts=True)
    bars = np.arange(len(values))
    if len(values) > _HISTOGRAM_BARS:
        bars = (np.cumsum(counts) - counts) * _HISTOGRAM_BARS // len(scores)
    heights = {}
    for bar in np.unique(bars):
        inside = values[bars == bar]
        label = f"{inside[0]:g} to {inside[-1]:g}" if len(inside) > 1 else f"{inside[0]:g}"
        heights[label] = int(counts[bars == bar].sum())
    return heights
