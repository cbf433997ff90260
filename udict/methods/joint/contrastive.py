"""Cosine training with negatives: the thesis's objective, which the negatives keep from collapsing."""

from math import ceil

import numpy as np

from udict.data.pairs import Pairs, join
from udict.data.seen import Directions
from udict.data.vectors import Floats, Rows
from udict.methods.base import Job, Maps
from udict.methods.linear import orthogonal
from udict.methods.spectral import WeightedPairs
from udict.operations.optimisers import Optimiser, Parameter

_PAIRS = 512  # in one step
_RANDOM_WORDS = 1024  # in one step, on each side
_NEGATIVE_VOCABULARY = 30_000
# Three or more languages crowd one space, and a sharper softmax wins back what each pair gave up.
_TEMPERATURE_OF_TWO = 0.05
_TEMPERATURE_OF_MORE = 0.03
_FOCUS = 0.4
_NEWCOMER_HASTE = 5
# A number's first move, in maps of 300 columns with rows of length 1. The moves fall to zero in a straight line.
_RATE_OF_TWO = 2e-3
_RATE_OF_MORE = 3e-3
_NO_SQUARES = 1e-16  # Adagrad's usual start would outweigh these gradients


def refine(job: Job, maps: Maps, weighted: WeightedPairs, known: Directions, steps: int) -> Maps:
    """`steps` for each language pair, which take them in turn, but no more in all than `steps` for each language.

    No pair that is `known` or `weighted` ever serves as a negative.
    """
    backend = job.backend
    rng = job.random(1)

    def start(lang: str) -> Parameter:
        value = backend.to_device(_scaled(maps[lang]))
        return Parameter(value, backend.xp.zeros_like(value), backend.xp.full_like(value, _NO_SQUARES))

    parameters = {lang: start(lang) for lang in maps}
    batches = {link: _Batches(job, link, *weighted[link], known.get(link)) for link in weighted}
    languages_per_link = len(set().union(*batches)) / max(len(batches), 1)
    turns = ceil(steps * min(languages_per_link, 1))  # so the time grows with the languages, not with their pairs
    temperature, rate = (_TEMPERATURE_OF_TWO, _RATE_OF_TWO) if len(maps) == 2 else (_TEMPERATURE_OF_MORE, _RATE_OF_MORE)
    rate *= (300 / next(iter(maps.values())).shape[1]) ** 0.5
    if len(job.frozen) > 1:  # a newcomer has to come all the way to languages that cannot meet it
        rate *= _NEWCOMER_HASTE
        turns *= 2
    for turn in range(turns):
        # The root turns Adagrad's sum of squares into a mean. In so few steps, Adam's momentum would only lag.
        optimiser = Optimiser("adagrad", rate * (turn + 1) ** 0.5 * (1 - turn / turns))
        for (a, b), source in batches.items():
            left, right, excluded = source.draw(rng)
            x = job.spaces[a].take(left)
            y = job.spaces[b].take(right)
            masks = backend.to_device(excluded[0]), backend.to_device(excluded[1])
            _, parameters[a], parameters[b] = backend.contrastive_step(
                x, y, masks, parameters[a], parameters[b], temperature, _FOCUS, optimiser
            )
            for lang in job.frozen.keys() & {a, b}:  # a step may have overwritten it
                parameters[lang] = start(lang)
    return {lang: backend.to_host(parameter.value) for lang, parameter in parameters.items()} | job.frozen


def carried_over(job: Job, plain: Maps, refined: Maps, other: Maps) -> Maps:
    """The `other` maps, changed as `refine` changed the `plain` ones, which must come from nearly the same pairs."""
    plain, other = ({lang: _scaled(matrix) for lang, matrix in maps.items()} for maps in (plain, other))
    if not job.frozen:  # a closed form is fixed only up to a rotation of the shared space
        turn = orthogonal(job.backend, np.sum([other[lang].T @ plain[lang] for lang in plain], axis=0, dtype=float))
        other = {lang: matrix @ turn for lang, matrix in other.items()}
    return {lang: other[lang] + refined[lang] - plain[lang] for lang in plain} | job.frozen


def _scaled(matrix: Floats) -> Floats:
    """With rows of mean length 1."""
    return (matrix / (np.linalg.norm(matrix, axis=1).mean() or 1)).astype(np.float32)


class _Batches:
    def __init__(self, job: Job, link: tuple[str, str], pairs: Pairs, weights: np.ndarray, known: Pairs | None) -> None:
        self._pairs = pairs
        self._cumulative = np.cumsum(weights, dtype=float)
        self._vocabularies = [min(len(job.spaces[lang]), _NEGATIVE_VOCABULARY) for lang in link]
        self._forward = Pairs.union([pairs, known]) if known else pairs
        self._backward = self._forward.reversed()

    def draw(self, rng: np.random.Generator) -> tuple[Rows, Rows, tuple[np.ndarray, np.ndarray]]:
        """Pairs by their weights, then random words, and which of them must not be each other's negatives."""
        count = min(_PAIRS, len(self._pairs))
        extra = min(_RANDOM_WORDS, *self._vocabularies)
        # Evenly spaced draws take each pair about as often as its weight asks, and rarely twice.
        marks = (np.arange(count) + rng.random(count)) * self._cumulative[-1] / count
        chosen = np.searchsorted(self._cumulative, marks)
        left = np.concatenate([self._pairs.first[chosen], rng.integers(self._vocabularies[0], size=extra)])
        right = np.concatenate([self._pairs.second[chosen], rng.integers(self._vocabularies[1], size=extra)])
        forward = translates(self._forward, left[:count], right)
        backward = translates(self._backward, right[:count], left)
        return left, right, (forward, backward)


def translates(pairs: Pairs, words: Rows, candidates: Rows) -> np.ndarray:
    """(words, candidates): whether each is a listed pair. It follows the words' few translations, not every cell."""
    rows, listed = join(pairs.first, words)
    order = np.argsort(candidates, kind="stable")
    which, places = join(candidates[order], pairs.second[listed])
    mask = np.zeros((len(words), len(candidates)), bool)
    mask[rows[which], order[places]] = True
    return mask
