"""What the ranker knows of a word and each candidate. Saved weights refer to these, so they are part of the format."""

import numpy as np

from udict.data.spelling import similarity, spellings_of
from udict.data.vectors import Floats, Rows
from udict.operations import Array
from udict.operations.hubness import NEIGHBOURS
from udict.retrieval.crowding import COMMON_WORDS, crowding
from udict.retrieval.direction import Direction
from udict.retrieval.ranker import CANDIDATES, Ranker, softmax
from udict.retrieval.shared_space import has_vectors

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
_GUESSES = 3  # in a third language
_GUESS_TEMPERATURE = 0.05
# A guess in a third language lies further from a candidate than the query does, the more so the worse the best match.
# This is the mean slope over words drawn from the vocabularies of English, Italian and Spanish.
_USUAL_DETOUR = 0.55
_USUAL_RANK = np.array(3000)


def frequency_gap(left: Rows, right: Rows) -> Floats:
    """How much rarer the right word is than the left, as the log of their ranks' ratio."""
    return np.log(right + 100, dtype=np.float32) - np.log(left + 100, dtype=np.float32)


def describe(direction: Direction, ranker: Ranker, rows: Rows, count: int) -> tuple[Floats, Rows]:
    """The features (queries, up to CANDIDATES and then "none", NAMES), and the best `count` candidates by CSLS."""
    backend = direction.backend
    queries = direction.queries(rows)
    targets = direction.targets
    hubness, nearest = crowding(direction.space, direction.source, direction.target)
    _, found = backend.top_k(queries, targets, min(count, targets.shape[0]), backend.to_device(hubness / -2))
    ranks = direction.frequency_ranks(rows)
    left = rows[:, None]
    right = np.ascontiguousarray(found[:, :CANDIDATES])
    cosines = backend.row_products(queries, targets, right)
    gaps = frequency_gap(ranks[:, None], right)
    columns = {
        "cosine": cosines,
        "hubness": hubness[right],
        "rivalry": np.maximum(nearest[right] - cosines, 0),
        "rarer": np.maximum(gaps, 0),
        "commoner": np.maximum(-gaps, 0),
    }
    rarity = frequency_gap(_USUAL_RANK, ranks)
    columns |= _spelling(direction, ranker, left, right, cosines, rarity)
    columns |= _third_languages(direction, ranker, queries, right, cosines)
    best = cosines[:, 0] - hubness[right[:, 0]] / 2
    of_none = (1, cosines[:, :NEIGHBOURS].mean(axis=1), best, rarity)

    table = np.zeros((len(rows), right.shape[1] + 1, len(NAMES)), np.float32)
    for name, column in columns.items():
        table[:, :-1, NAMES.index(name)] = column
    table[:, -1, len(OF_CANDIDATES) :] = np.stack(np.broadcast_arrays(*of_none), axis=1)
    return table, found


def _third_languages(
    direction: Direction, ranker: Ranker, queries: Array, right: Rows, cosines: Floats
) -> dict[str, Floats]:
    wanted = ranker.helpers.get((direction.source, direction.target))
    if not wanted:
        return {}
    helpers = [lang for lang in wanted if has_vectors(direction.space.vectors, lang)]
    if not helpers:
        # The weights were fitted with this feature, which is mostly negative: 0 would raise every confidence.
        return {"third languages": -_USUAL_DETOUR * (1 - cosines[:, :1]) * cosines}
    guesses = sum(_guess(direction, helper, queries) for helper in helpers) / len(helpers)
    return {"third languages": direction.backend.row_products(guesses, direction.targets, right) - cosines}


def target_hubness(direction: Direction) -> Floats:
    """As the ranker sees it: each target's mean cosine to its nearest common source words."""
    return crowding(direction.space, direction.source, direction.target)[0]


def _guess(direction: Direction, lang: str, queries: Array) -> Array:
    """Each query's likeliest translations into a third language, as one weighted mean."""
    backend = direction.backend
    xp = direction.backend.xp
    words = direction.space.vocabulary(lang, COMMON_WORDS)
    bias = backend.to_device(-crowding(direction.space, direction.source, lang, COMMON_WORDS)[0] / 2)
    scores, rows = backend.top_k(queries, words, min(_GUESSES, words.shape[0]), bias)
    chosen = xp.reshape(xp.take(words, backend.to_device(rows.ravel()), axis=0), (*rows.shape, -1))
    return (backend.to_device(softmax(scores / _GUESS_TEMPERATURE))[:, None, :] @ chosen)[:, 0, :]


def _spelling(
    direction: Direction, ranker: Ranker, left: Rows, right: Rows, cosines: Floats, rarity: Floats
) -> dict[str, Floats]:
    ours = spellings_of(direction.asked)
    theirs = spellings_of(direction.space.vectors[direction.target])
    # The evidence of a language pair is kept once, for one order of the two.
    if (direction.source, direction.target) in ranker.spelling:
        evidence = ranker.spelling[direction.source, direction.target]
        words = (ours, theirs, left, right)
    elif (direction.target, direction.source) in ranker.spelling:
        evidence = ranker.spelling[direction.target, direction.source]
        words = (theirs, ours, right, left)
    else:
        return {}
    shared_letters = similarity(*words)
    endings, beginnings = evidence.of_affixes(*words)
    likeness = evidence.of_likeness(shared_letters)
    alike = np.maximum(2 * shared_letters - 1, 0) * (likeness > 0)
    return {
        "likeness": likeness,
        "identical": (shared_letters == 1) * (likeness > 1).astype("f"),
        "alike and near": alike * (cosines - cosines[:, :1]),
        "alike and rare": alike * rarity[:, None],
        "endings": endings,
        "beginnings": beginnings,
    }
