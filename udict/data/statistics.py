"""Counting what a data set holds, and saying why words have no vector."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.splitting import ScoredPair
from udict.data.vectors import MISSING, Vectors, fold

_HISTOGRAM_BARS = 20


def statistics(
    link: LanguagePair,
    splits: Mapping[str, Sequence[ScoredPair]],
    vectors: Mapping[str, Vectors],
    past_cut_off: Mapping[str, Container[str]],
) -> dict[str, Any]:
    """The counts for one language pair. `past_cut_off` has the folded words of vector files beyond their limit."""
    splits = {name: pairs for name, pairs in splits.items() if pairs}
    words = {
        name: {lang: {str(pair[side]) for pair in pairs} for side, lang in enumerate(link)}
        for name, pairs in splits.items()
    }
    result: dict[str, Any] = {"source": link[0], "target": link[1], "splits": {}}
    for name, pairs in splits.items():
        counts: dict[str, Any] = {
            "pairs": len(pairs),
            "words": {lang: len(distinct) for lang, distinct in words[name].items()},
            "identical": sum(fold(pair.first) == fold(pair.second) for pair in pairs),
            "duplicates": len(pairs) - len({(fold(pair.first), fold(pair.second)) for pair in pairs}),
            "punctuated": sum(any(len(w) > 1 and w[-1] in ",;:" for w in (pair.first, pair.second)) for pair in pairs),
        }
        if set(link) <= vectors.keys():
            found = [vectors[lang].find(str(pair[side]) for pair in pairs) != MISSING for side, lang in enumerate(link)]
            covered = [pair.first for pair, *sides in zip(pairs, *found, strict=True) if all(sides)]
            counts |= {"usable": len(covered), "coverage": len(set(covered)) / counts["words"][link[0]]}
            counts["misses"] = {
                lang: misses(words[name][lang], vectors[lang], past_cut_off.get(lang, ())) for lang in link
            }
        result["splits"][name] = counts
    result["overlap"] = {
        f"{one}-{other}": {lang: len(words[one][lang] & words[other][lang]) for lang in link}
        for one, other in combinations(splits, 2)
    }
    result["scores"] = histogram([pair.score for pairs in splits.values() for pair in pairs])
    return result


def misses(words: set[str], vectors: Vectors, past_cut_off: Container[str]) -> dict[str, int]:
    """Words that have no vector as they are written, by cause. Those under `case` are matched all the same."""
    listed = list(words)
    reasons = Counter(dict.fromkeys(("case", "cut-off", "phrase", "bound stem", "absent"), 0))
    for word, exact, folded in zip(listed, vectors.find(listed, fold_case=False), vectors.find(listed), strict=True):
        if exact != MISSING:
            continue
        if folded != MISSING:
            reasons["case"] += 1
        elif fold(word) in past_cut_off:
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
    ranges = [(values[bars == bar], counts[bars == bar].sum()) for bar in np.unique(bars)]
    return {f"{inside[0]:g}" + f" to {inside[-1]:g}" * (len(inside) > 1): int(count) for inside, count in ranges}
