"""Keeping the best k keys of a block of queries."""

import numpy as np

from udict.data.vectors import Floats, Rows

# With 32 for the score, a candidate fits in 64 bits.
_QUERY_BITS = 9
_KEY_BITS = 23
MOST_QUERIES = 2**_QUERY_BITS
MOST_KEYS = 2**_KEY_BITS


class Leaders:
    """The best k keys so far for a block of queries.

    A candidate is one integer: its query, its score turned so that higher sorts first, and its key. One plain sort
    then ranks every query's candidates, with ties going to the lower key.
    """

    def __init__(self, queries: int, k: int) -> None:
        self._k = k
        self._starts = np.arange(queries, dtype=np.uint64) << np.uint64(32 + _KEY_BITS)
        self._held: list[np.ndarray] = []
        self._fresh = 0
        self.threshold: Floats  # (queries, 1): the k-th best score, as of the last sort
        self.mean: Floats  # and the mean of the best k

    def offer(self, scores: Floats, first_key: int) -> None:
        """Consider a tile (queries, keys). Keys must come in rising order, and the first tile must have k."""
        if not self._held:
            hits = np.flatnonzero(scores >= np.partition(scores, -self._k, axis=1)[:, -self._k, None])
        else:
            hits = np.flatnonzero(scores > self.threshold)
        queries, keys = np.divmod(hits, scores.shape[1])
        self.add(queries, keys + first_key, scores.ravel()[hits])

    def add(self, queries: Rows, keys: Rows, scores: Floats) -> None:
        ranks = _turn((scores + np.float32(0)).view(np.uint32)).astype(np.uint64)  # adding 0 makes -0 equal to 0
        self._held.append(self._starts[queries] | ranks << np.uint64(_KEY_BITS) | keys.astype(np.uint64))
        self._fresh += len(scores)
        if len(self._held) == 1 or 2 * self._fresh > self._k * len(self._starts):
            best = _scores(self._settle())
            self.threshold = best[:, -1:].copy()
            self.mean = best.mean(axis=1, keepdims=True)

    def result(self) -> tuple[Floats, Rows]:
        leaders = self._settle()
        return _scores(leaders), (leaders & np.uint64(MOST_KEYS - 1)).astype(np.int64)

    def _settle(self) -> np.ndarray:
        ranked = np.sort(np.concatenate(self._held))
        leaders = ranked[np.searchsorted(ranked, self._starts)[:, None] + np.arange(self._k)]
        self._held = [leaders.ravel()]
        self._fresh = 0
        return leaders


def _turn(bits: np.ndarray) -> np.ndarray:
    """Map float32 bits to integers that rise as the floats fall. The map is its own inverse."""
    return bits ^ ((bits >> np.uint32(31)) - np.uint32(1)) >> np.uint32(1)


def _scores(candidates: np.ndarray) -> Floats:
    return _turn((candidates >> np.uint64(_KEY_BITS)).astype(np.uint32)).view(np.float32)
