"""The retrieval rules by name. Each gives the scores and rows, both (queries, k), of the best targets."""

from collections.abc import Callable

import numpy as np

from udict.data.vectors import Floats, Rows
from udict.operations import spans
from udict.operations.hubness import NEIGHBOURS, hubness_of
from udict.retrieval.csls import csls_top_k
from udict.retrieval.direction import Direction
from udict.retrieval.inverted import inverted_rank, inverted_softmax
from udict.retrieval.ranker import CANDIDATES, softmax

_RANKED_AT_ONCE = 2048  # queries


class SearchableDirection(Direction):
    def search(self, rows: Rows, k: int, rule: str, *, scored: bool = True) -> tuple[Floats, Rows]:
        """The scores and rows of the k best targets for the source words `rows`, or of all targets if fewer.

        Without `scored`, a score may lack a term that is the same for all of a query's targets.
        """
        k = min(k, len(self.space.vectors[self.target]))
        if not len(rows):
            return np.empty((0, k), np.float32), np.empty((0, k), np.int64)
        scores, found = RULES[rule](self, rows, k)
        if scored and rule == "csls":  # the query's own hubness makes scores comparable between queries
            scores = scores - hubness_of(self.backend, self.queries(rows), self.targets)[:, None]
        return scores, found


def nearest_neighbours(direction: Direction, rows: Rows, k: int) -> tuple[Floats, Rows]:
    return direction.backend.top_k(direction.queries(rows), direction.targets, k)


def csls(direction: Direction, rows: Rows, k: int) -> tuple[Floats, Rows]:
    count = len(direction.space.vectors[direction.source])
    asks_most_words = 2 * len(rows) > count and not direction.outsiders
    if asks_most_words:
        scores, found = direction.backend.csls_table(direction.sources, direction.targets, k, min(NEIGHBOURS, count))
        return 2 * scores[rows], found[rows]
    return csls_top_k(direction.backend, direction.queries(rows), direction.targets, direction.hubness, k)


def ranked(direction: Direction, rows: Rows, k: int) -> tuple[Floats, Rows]:
    scores = []
    found = []
    for span in spans(len(rows), _RANKED_AT_ONCE):
        candidates, chances = ranker_chances(direction, rows[span], max(k, CANDIDATES))
        order = np.argsort(-chances, axis=1, kind="stable")[:, :k]
        scores.append(np.take_along_axis(chances, order, 1))
        found.append(np.take_along_axis(candidates, order, 1))
    return np.vstack(scores), np.vstack(found)


def ranker_chances(direction: Direction, rows: Rows, count: int) -> tuple[Rows, Floats]:
    """The best `count` targets by CSLS, and the ranker's probability of each. Past its own candidates that is 0."""
    from udict.retrieval import features  # its spelling libraries would slow the start of the other rules

    ranker = direction.ranker
    assert ranker
    weights = ranker.own_weights.get((direction.source, direction.target), ranker.weights)
    table, candidates = features.describe(direction, ranker, rows, count)
    chances = np.zeros(candidates.shape, np.float32)
    chances[:, : table.shape[1] - 1] = softmax(table @ weights)[:, :-1]
    return candidates, chances


RULES: dict[str, Callable[[Direction, Rows, int], tuple[Floats, Rows]]] = {
    "ranked": ranked,
    "csls": csls,
    "nn": nearest_neighbours,
    "invsoftmax": inverted_softmax,
    "invrank": inverted_rank,
}
