"""Exact CSLS (Conneau et al. 2018) without the table of every target's hubness.

CSLS ranks a target y for a query x by cos(x, y) - r(y) / 2, where r(y) is the mean cosine of y to its 10 nearest
source words. The same mean over a part of the source words is a lower bound on r(y), and so gives an upper bound
on the score. The source words are dealt into levels of doubling size, and a target is compared with the next level
only while its upper bound still reaches some query's k-th best exact score.
"""

import numpy as np

from udict.data.vectors import Floats, Rows
from udict.operations import Array, spans
from udict.operations.contract import Backend
from udict.operations.hubness import NEIGHBOURS, nearest_cosines

_FIRST_LEVEL_WORDS = 1024  # at least
_ROUNDING = 1e-5  # more than two ways of summing a float32 product can differ
_MOST_CANDIDATES = 2**22  # held at once, for all queries together


class Hubness:
    """Lower bounds on r(y), which become exact where they are asked to."""

    def __init__(self, backend: Backend, source: Array, target: Array, first_level: Floats | None = None) -> None:
        """source: (n, d) and target: (m, d), of unit rows. `first_level` is that attribute of an earlier instance."""
        self._backend = backend
        self._source = source
        self._target = target
        count = source.shape[0]
        self._neighbours = min(NEIGHBOURS, count)
        self.last_level = max(count // _FIRST_LEVEL_WORDS, 1).bit_length() - 1
        # Every level is spread over the whole vocabulary, since rare words are near other rare words.
        self._levels = [slice(0, count, 2**self.last_level)]
        self._levels += [slice(2**step, count, 2 ** (step + 1)) for step in reversed(range(self.last_level))]
        if first_level is None:
            first_level = nearest_cosines(backend, target, source[self._levels[0], :])
        self.first_level = first_level
        self._nearest = np.array(first_level)  # (m, 10): each target's highest cosines so far, falling
        self.level = np.zeros(target.shape[0], np.int8)
        self.bound = self._nearest.mean(axis=1)

    def refine(self, rows: Rows, level: int) -> None:
        """Bring the targets `rows` up to `level`."""
        backend = self._backend
        wanted = np.zeros(len(self.level), bool)
        wanted[rows] = True
        for step in range(1, min(level, self.last_level) + 1):
            behind = np.flatnonzero(wanted & (self.level < step))
            for span in spans(len(behind), backend.block_bytes // (4 * self._target.shape[1])):
                batch = behind[span]
                targets = backend.xp.take(self._target, backend.to_device(batch), axis=0)
                found = nearest_cosines(backend, targets, self._source[self._levels[step], :])
                merged = np.sort(np.hstack([self._nearest[batch], found]), axis=1)[:, : -self._neighbours - 1 : -1]
                self._nearest[batch] = merged
                self.level[batch] = step
                self.bound[batch] = self._nearest[batch].mean(axis=1)

    def is_exact(self, rows: Rows | slice = slice(None)) -> np.ndarray:
        return self.level[rows] == self.last_level

    def complete(self) -> None:
        self.refine(np.arange(len(self.level)), self.last_level)


def csls_top_k(backend: Backend, queries: Array, target: Array, hubness: Hubness, k: int) -> tuple[Floats, Rows]:
    """The k best targets for each query by 2 cos - r(y), with those scores."""
    count = queries.shape[0]
    targets = target.shape[0]
    scores = np.empty((count, k), np.float32)
    rows = np.empty((count, k), np.int64)
    pending = np.arange(count)
    width = 6 * k + 26
    if count * k > 2 * targets:  # nearly every target will be somebody's answer
        hubness.complete()
    while len(pending):
        if 4 * width > targets:  # the bounds no longer exclude enough to pay for themselves
            hubness.complete()
        unsettled = []
        for span in spans(len(pending), _MOST_CANDIDATES // width):
            batch = pending[span]
            block = backend.xp.take(queries, backend.to_device(batch), axis=0)
            if hubness.is_exact().all():
                scores[batch], rows[batch] = backend.top_k(block, target, k, backend.to_device(-hubness.bound / 2))
            else:
                scores[batch], rows[batch], settled = _among_candidates(backend, block, target, hubness, k, width)
                unsettled.append(batch[~settled])
        pending = np.concatenate([pending[:0], *unsettled])
        width = 4 * width
    return 2 * scores, rows


def _among_candidates(
    backend: Backend, queries: Array, target: Array, hubness: Hubness, k: int, width: int
) -> tuple[Floats, Rows, np.ndarray]:
    """The exact best k of each query's `width` highest upper bounds, and whether no other target can beat them."""
    upper, candidates = backend.top_k(queries, target, width, backend.to_device(-hubness.bound / 2))
    candidates = np.sort(candidates, axis=1)  # so that a stable sort gives ties to the commoner word
    cosines = backend.row_products(queries, target, candidates)

    def bounds() -> Floats:
        return cosines - hubness.bound[candidates] / 2

    def kth_exact() -> Floats:
        return np.partition(np.where(hubness.is_exact(candidates), bounds(), -np.inf), -k, axis=1)[:, -k, None]

    # Narrow down to k likely winners, whose exact scores are the mark that the rest must reach.
    likely = np.broadcast_to(np.arange(width), candidates.shape)
    last = hubness.last_level
    for keep, level in ((3 * k + 3, last - 4), (k + k // 2 + 1, last - 2), (k, last)):
        order = np.argsort(-np.take_along_axis(bounds(), likely, 1), axis=1)[:, :keep]
        likely = np.take_along_axis(likely, order, 1)
        hubness.refine(np.take_along_axis(candidates, likely, 1), level)
    mark = kth_exact()
    for level in range(1, last + 1):
        hubness.refine(candidates[bounds() >= mark], level)

    scores = bounds()
    order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    best = np.take_along_axis(scores, order, 1)
    return best, np.take_along_axis(candidates, order, 1), best[:, -1] > upper[:, -1] + _ROUNDING
