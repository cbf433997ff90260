"""Training pairs from the texts."""

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.pairs import Pairs
from udict.data.vectors import Vectors
from udict.data.verdicts import Verdicts
from udict.parallel.library import Library

_CONFIDENT = 0.25  # of `Links.strengths`, in one direction or the other
_EVIDENCE = 0.5  # beside 1 for a usual pair of a dictionary


def aligned_pairs(library: Library, link: LanguagePair, first: Vectors, second: Vectors, verdicts: Verdicts) -> Pairs:
    """Each word with the one that it is confidently aligned with. They count as derived, since they are guesses."""
    backward = _best(library, (link[1], link[0]), second, first)
    pairs = Pairs.union([_best(library, link, first, second), backward.reversed()])
    rows = zip(pairs.first.tolist(), pairs.second.tolist(), strict=True)
    return pairs[np.array([not verdicts.rejects(first.words[a], second.words[b], link) for a, b in rows], bool)]


def _best(library: Library, link: LanguagePair, first: Vectors, second: Vectors) -> Pairs:
    links = library.links(*link)
    best = links.strengths(np.arange(len(links.source.words))).best(1)
    best = best[best.amounts >= _CONFIDENT]
    rows = first.find(links.source.words[word] for word in best.rows.tolist())
    translations = second.find(links.target.words[word] for word in best.columns.tolist())
    return Pairs.of(rows, translations, _EVIDENCE, derived=True)
