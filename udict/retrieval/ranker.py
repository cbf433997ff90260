"""The ranker: a softmax over the best CSLS candidates and "none of these", whose scores are probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import TYPE_CHECKING, Any

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.vectors import Floats

if TYPE_CHECKING:
    from udict.data.spelling import SpellingEvidence

CANDIDATES = 128


@dataclass(frozen=True)
class Ranker:
    weights: Floats  # one for each of `features.NAMES`
    own_weights: Mapping[LanguagePair, Floats]  # for the directions that had held-out words of their own
    spelling: Mapping[LanguagePair, "SpellingEvidence"]
    helpers: Mapping[LanguagePair, list[str]]  # by direction: the third languages that are asked
    # For the same directions as `own_weights`: ones that rank as `weights` does, but are only as sure as is true there.
    tempered: Mapping[LanguagePair, Floats] = field(default_factory=dict)

    def among(self, languages: set[str]) -> "Ranker":
        def kept(part: Mapping[LanguagePair, Any]) -> dict[LanguagePair, Any]:
            return {link: value for link, value in part.items() if languages.issuperset(link)}

        return Ranker(self.weights, kept(self.own_weights), kept(self.spelling), kept(self.helpers))

    def joined(self, newer: "Ranker | None", languages: list[str]) -> "Ranker":
        """The `newer` ranker, but answering among these `languages` as this one does."""
        if newer is None:
            return self
        links = list(permutations(languages, 2))
        weights = {link: self.own_weights.get(link, self.weights) for link in links}
        helpers = {link: self.helpers.get(link, []) for link in links}
        return Ranker(
            newer.weights,
            {**newer.own_weights, **weights},
            {**newer.spelling, **self.spelling},
            {**newer.helpers, **helpers},
            {**newer.tempered, **self.tempered},
        )

    def borrowing(self, languages: list[str], accuracy: Mapping[LanguagePair, float]) -> "Ranker":
        """The same, where a direction that has no weights of its own takes the tempered ones of a weaker neighbour.

        Without a dictionary, nothing says how sure it may be. It is hardly better than the best measured direction out
        of its source, or the best into its target, so it is as cautious as the less accurate of these two.
        """
        measured = sorted((link for link in accuracy if link in self.tempered), key=accuracy.__getitem__)
        best_out = {link[0]: link for link in measured}
        best_in = {link[1]: link for link in measured}
        borrowed = {}
        for source, target in permutations(languages, 2):
            if legs := [leg for leg in (best_out.get(source), best_in.get(target)) if leg]:
                borrowed[source, target] = self.tempered[min(legs, key=accuracy.__getitem__)]
        return replace(self, own_weights={**borrowed, **self.own_weights})

    def arrays(self) -> dict[str, np.ndarray]:
        arrays: dict[str, np.ndarray] = {"ranker": self.weights}
        arrays |= {f"ranker weights {a} {b}": own for (a, b), own in self.own_weights.items()}
        arrays |= {f"ranker tempered {a} {b}": weights for (a, b), weights in self.tempered.items()}
        for (a, b), evidence in self.spelling.items():
            arrays |= {f"ranker likeness {a} {b}": evidence.likeness, f"ranker affixes {a} {b}": evidence.counts}
        return arrays | {f"ranker helpers {a} {b}": np.array(codes, str) for (a, b), codes in self.helpers.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Ranker | None":
        if "ranker" not in arrays:
            return None
        from udict.data.spelling import SpellingEvidence  # slow to import, and needed only with a ranker

        def group(name: str) -> dict[LanguagePair, np.ndarray]:
            keys = [key.split() for key in arrays if key.startswith(f"ranker {name} ")]
            return {(key[2], key[3]): arrays[" ".join(key)] for key in keys}

        affixes = group("affixes")
        spelling = {link: SpellingEvidence(likeness, affixes[link]) for link, likeness in group("likeness").items()}
        helpers = {link: codes.tolist() for link, codes in group("helpers").items()}
        return cls(arrays["ranker"], group("weights"), spelling, helpers, group("tempered"))


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
