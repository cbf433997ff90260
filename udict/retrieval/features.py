"""What the ranker knows of a word and each candidate. Saved weights refer to these, so they are part of the format."""

from typing import TYPE_CHECKING

import numpy as np

from udict.data.spelling import similarity, spellings_of
from udict.data.vectors import Floats, Rows
from udict.operations import Array
from udict.retrieval.csls import NEIGHBOURS
from udict.retrieval.ranker import CANDIDATES, Ranker, softmax

if TYPE_CHECKING:
    from udict.retrieval.direction import Direction

OF_CANDIDATES = (
    "cosine",
    "hubness",  # the candidate's mean cosine to its nearest common source words
    "rivalry",  # by how much its very nearest source word beats the query
    "rarer",  # than the query
    "commoner",
    "likeness",
    "identical",
    "alike and near",  # spelling counts most where the vectors are in doubt
    "alike and rare",  # and for rare queries, whose vectors are poor
    "endings",
    "beginnings",
    "third languages",  # how much nearer it is to the query's translations there than to the query
)
OF_NONE = ("none", "none: crowding", "none: best", "none: rarity")
NAMES = OF_CANDIDATES + OF_NONE
COMMON_WORDS = 16_000
_GUESSES, _GUESS_TEMPERATURE = 3, 0.05  # in a third language
# A guess in a third language lies further from a candidate than the query does, the more so the worse the best match.
# This is the mean slope over words drawn from the vocabularies of English, Italian and Spanish.
_USUAL_DETOUR = 0.55
_USUAL_RANK = np.array(3000)


def frequency_gap(left: Rows, right: Rows) -> Floats:
    """How much rarer the right word is than the left, as the log of their ranks' ratio."""
    return np.log(right + 100, dtype=np.float32) - np.log(left + 100, dtype=np.float32)


def describe(direction: "Direction", ranker: Ranker, rows: Rows, count: int) -> tuple[Floats, Rows]:
    """The features (queries, up to CANDIDATES and then "none", NAMES), and the best `count` candidates by CSLS."""
    backend, queries, targets = direction.backend, direction.queries(rows), direction.targets
    hubness, nearest = _crowding(direction, direction.target, targets)
    _, found = backend.top_k(queries, targets, min(count, targets.shape[0]), backend.to_device(-hubness / 2))
    ranks, left, right = direction.frequency_ranks(rows), rows[:, None], np.ascontiguousarray(found[:, :CANDIDATES])
    cosines, gaps = backend.row_products(queries, targets, right), frequency_gap(ranks[:, None], right)
    columns = {
        "cosine": cosines,
        "hubness": hubness[right],
        "rivalry": np.maximum(nearest[right] - cosines, 0),
        "rarer": np.maximum(gaps, 0),
        "commoner": np.maximum(-gaps, 0),
    } | _spelling(direction, ranker, left, right)
    rarity = frequency_gap(_USUAL_RANK, ranks)
    if (alike := columns.pop("alike", None)) is not None:
        columns |= {"alike and near": alike * (cosines - cosines[:, :1]), "alike and rare": alike * rarity[:, None]}
    wanted = ranker.helpers.get((direction.source, direction.target), [])
    if helpers := [lang for lang in wanted if direction.model.has_vectors(lang)]:
        guesses = sum(_guess(direction, helper, queries) for helper in helpers) / len(helpers)
        columns["third languages"] = backend.row_products(guesses, targets, right) - cosines
    elif wanted:
        # The weights were fitted with this feature, which is mostly negative: 0 would raise every confidence.
        columns["third languages"] = -_USUAL_DETOUR * (1 - cosines[:, :1]) * cosines

    table = np.zeros((len(rows), right.shape[1] + 1, len(NAMES)), np.float32)
    for name, column in columns.items():
        table[:, :-1, NAMES.index(name)] = column
    best = cosines[:, 0] - hubness[right[:, 0]] / 2
    of_none = (1, cosines[:, :NEIGHBOURS].mean(axis=1), best, rarity)
    table[:, -1, len(OF_CANDIDATES) :] = np.stack(np.broadcast_arrays(*of_none), axis=1)
    return table, found


def _crowding(direction: "Direction", lang: str, words: Array) -> Floats:
    """For each word, its mean cosine to the nearest common source words, and that to the very nearest: (2, words)."""

    def compute() -> Floats:
        common = direction.model.shared_vectors(direction.source, COMMON_WORDS)
        cosines = direction.backend.top_k(words, common, min(NEIGHBOURS, common.shape[0]))[0]
        return np.stack([cosines.mean(axis=1), cosines[:, 0]])

    return direction.remembered(f"crowding {lang} {COMMON_WORDS}", compute)


def _guess(direction: "Direction", lang: str, queries: Array) -> Array:
    """Each query's likeliest translations into a third language, as one weighted mean."""
    backend, xp, words = direction.backend, direction.backend.xp, direction.model.shared_vectors(lang, COMMON_WORDS)
    bias = backend.to_device(-_crowding(direction, lang, words)[0] / 2)
    scores, rows = backend.top_k(queries, words, min(_GUESSES, words.shape[0]), bias)
    chosen = xp.reshape(xp.take(words, backend.to_device(rows.ravel()), axis=0), (*rows.shape, -1))
    return (backend.to_device(softmax(scores / _GUESS_TEMPERATURE))[:, None, :] @ chosen)[:, 0, :]


def _spelling(direction: "Direction", ranker: Ranker, left: Rows, right: Rows) -> dict[str, Floats]:
    turn = 1 if (direction.source, direction.target) in ranker.spelling else -1
    a, b = (direction.source, direction.target)[::turn]
    if (evidence := ranker.spelling.get((a, b))) is None:
        return {}
    first, second = (spellings_of(direction.asked), spellings_of(direction.model.vectors[direction.target]))[::turn]
    sides = (left, right)[::turn]
    alike = similarity(first, second, *sides)
    endings, beginnings = evidence.of_affixes(first, second, *sides)
    likeness = evidence.of_likeness(alike)
    return {
        "likeness": likeness,
        "alike": np.maximum(2 * alike - 1, 0) * (likeness > 0),
        "identical": (alike == 1) * (likeness > 1).astype("f"),
        "endings": endings,
        "beginnings": beginnings,
    }
