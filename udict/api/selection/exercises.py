"""The words on which the combined ranker learns a language that has no vectors."""

from collections.abc import Collection, Sequence

import pyarrow.compute as pc

from udict.api.dictionaries.shelf import Shelf
from udict.base.languages import LanguagePair

_MOST_WORDS = 400


def exercises_for(
    shelf: Shelf, languages: Sequence[str], with_vectors: Collection[str]
) -> dict[LanguagePair, list[tuple[str, str]]]:
    """By direction, some training words with all their translations. No map sees them, so any will do."""
    exercises = {}
    for source in languages:
        for target in languages:
            if source != target and not (source in with_vectors and target in with_vectors):
                pairs = shelf.attested((source, target), ["train"]).sort_by("first")
                words = pairs["first"].unique()
                chosen = pairs.filter(pc.is_in(pairs["first"], words[:: len(words) // _MOST_WORDS + 1]))
                exercises[source, target] = list(
                    zip(*chosen.select(["first", "second"]).to_pydict().values(), strict=True)
                )
    return {link: pairs for link, pairs in exercises.items() if pairs}
