"""Words that are kept from the maps for a while, to choose among maps and to fit the ranker."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from udict.datasets.pairs import NO_PAIRS, Pairs
from udict.evaluation import gold_ranks
from udict.languages import LanguagePair
from udict.methods.base import Job, Maps
from udict.operations import unit

SHARE, MOST_WORDS = 0.12, 1000  # of each language
FEWEST_PAIRS = 60  # below this, every pair is needed to start from
VOCABULARY = 30_000  # searched by validation
_HUBNESS_SAMPLE = 3000
Directions = dict[LanguagePair, Pairs]


def hold_out(job: Job) -> tuple[Directions, Directions]:
    """The pairs to train on, and for each direction the answers to its held-out words.

    A held-out word is in no training pair of any language pair, and two-hop pairs are never answers. A data set's
    own validation split serves as it is.
    """
    if job.validation:
        backward = {(b, a): pairs.reversed() for (a, b), pairs in job.validation.items()}
        return dict(job.pairs), _searchable(job.validation | backward)
    rng, held = job.random(2), {}
    for lang in job.spaces:
        direct = [
            getattr(pairs, side)[~pairs.derived]
            for link, pairs in job.pairs.items()
            for side, own in zip(("first", "second"), link, strict=True)
            if own == lang
        ]
        words = np.unique(np.concatenate([NO_PAIRS.first, *direct]))
        words = words[words < VOCABULARY]
        # The rarer a word, the likelier: those that users look up are rarer than a dictionary's first.
        chances = min(SHARE, MOST_WORDS / max(len(words), 1)) * np.linspace(0.4, 1.6, len(words))
        held[lang] = words[rng.random(len(words)) < chances]
    for (a, b), pairs in job.pairs.items():
        if len(pairs) < FEWEST_PAIRS:
            held[a], held[b] = np.setdiff1d(held[a], pairs.first), np.setdiff1d(held[b], pairs.second)
    training, answers = {}, {}
    for (a, b), pairs in job.pairs.items():
        first, second = np.isin(pairs.first, held[a]), np.isin(pairs.second, held[b])
        training[a, b] = pairs[~first & ~second]
        answers[a, b], answers[b, a] = pairs[first & ~pairs.derived], pairs[second & ~pairs.derived].reversed()
    return training, _searchable(answers)


def _searchable(answers: Directions) -> Directions:
    inside = {link: pairs[pairs.second < VOCABULARY] for link, pairs in answers.items()}
    return {link: pairs for link, pairs in inside.items() if len(pairs)}


@dataclass(frozen=True)
class Result:
    """The rank of each held-out word's answer, by direction; infinite past 10."""

    ranks: Mapping[LanguagePair, np.ndarray]

    @property
    def merits(self) -> np.ndarray:
        """Reciprocal ranks, which tell two models apart on fewer words than P@1 does."""
        return 1 / np.concatenate([np.empty(0), *self.ranks.values()])

    def gain_over(self, other: "Result") -> float:
        """The mean gain on the same words, in standard errors."""
        gains = self.merits - other.merits
        return float(gains.sum() / np.sqrt(gains @ gains)) if gains.any() else 0


def check(job: Job, maps: Maps, answers: Directions) -> Result:
    """Rank the answers by CSLS among the commonest words, with hubness from a sample."""
    backend, ranks = job.backend, {}
    for target in dict.fromkeys(target for _, target in answers):
        targets = job.spaces[target].project(maps[target], VOCABULARY)
        for source in (source for source, other in answers if other == target):
            space, gold, matrix = (
                job.spaces[source],
                answers[source, target],
                backend.to_device(maps[source].astype("f")),
            )
            size, queries = min(len(space), VOCABULARY), np.unique(gold.first)
            step = -(-size // _HUBNESS_SAMPLE)
            sample, mapped = (
                unit(backend.xp, space.take(rows) @ matrix) for rows in (np.arange(0, size, step), queries)
            )
            hubness = backend.top_k(targets, sample, min(max(10 // step, 3), sample.shape[0]))[0].mean(axis=1)
            _, found = backend.top_k(mapped, targets, min(10, targets.shape[0]), backend.to_device(-hubness / 2))
            ranks[source, target] = gold_ranks(queries, found, gold.first, gold.second)
    return Result({link: ranks[link] for link in answers})
