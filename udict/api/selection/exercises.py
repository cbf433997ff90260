"""The words on which the combined ranker learns a language that has a text, or no vectors."""

from collections.abc import Collection, Sequence
from itertools import permutations

import pyarrow.compute as pc

from udict.api.dictionaries.shelf import Shelf
from udict.base.languages import LanguagePair
from udict.data.vectors import MISSING
from udict.parallel.library import Library

_MOST_WORDS = 400


def exercises_for(
    shelf: Shelf, library: Library, languages: Sequence[str], with_vectors: Collection[str]
) -> dict[LanguagePair, list[tuple[str, str]]]:
    """By direction, some training words with all their translations. Where there are texts, words that occur there."""
    exercises = {}
    for source, target in permutations(languages, 2):
        has_texts = library.are_parallel(source, target)
        if has_texts or not (source in with_vectors and target in with_vectors):
            pairs = shelf.attested((source, target), ["train"]).sort_by("first")
            words = pairs["first"].unique()
            if has_texts:
                words = words.filter(library.corpus(source).find(words.to_pylist()) != MISSING)
            chosen = pairs.filter(pc.is_in(pairs["first"], words[:: len(words) // _MOST_WORDS + 1]))
            exercises[source, target] = list(zip(*chosen.select(["first", "second"]).to_pydict().values(), strict=True))
    return {link: pairs for link, pairs in exercises.items() if pairs}
