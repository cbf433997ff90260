"""Exact top-k in tiles that stay in the processor's cache.

Each query keeps its k-th best score so far as a threshold. Almost nothing in a later tile beats it, so selecting
costs one comparison per score, and the product sets the pace.
"""

import numpy as np

from udict.base.threads import cores
from udict.data.vectors import Floats, Rows
from udict.operations import spans
from udict_numpy.threads import on_all_cores

_TILE = 2**18  # scores: 1 MiB
# With 32 for the score, a candidate fits in 64 bits.
_QUERY_BITS = 9
_KEY_BITS = 23
MOST_QUERIES = 2**_QUERY_BITS
MOST_KEYS = 2**_KEY_BITS


def top_k(queries: Floats, keys: Floats, k: int, bias: Floats | None) -> tuple[Floats, Rows]:
    count = len(queries)
    query_blocks, key_parts = _divided(count, len(keys), k)

    def search(task: tuple[slice, slice]) -> tuple[Floats, Rows]:
        block, part = task
        scores, rows = search_block(queries[block], keys[part], k, None if bias is None else bias[part])
        return scores, rows + part.start

    best = np.empty((count, k), np.float32)
    rows = np.empty((count, k), np.int64)
    found = on_all_cores(search, [(block, part) for block in query_blocks for part in key_parts])
    for block in query_blocks:
        best[block], rows[block] = merged([next(found) for _ in key_parts], k)
    found.close()
    return best, rows


def _divided(queries: int, keys: int, k: int) -> tuple[list[slice], list[slice]]:
    """Blocks of the queries and parts of the keys. Too few queries to occupy every core share out the keys instead."""
    block_size = MOST_QUERIES
    if queries >= 128 * cores():
        rounds = -(-queries // (cores() * MOST_QUERIES))
        block_size = -(-queries // (rounds * cores()))
    blocks = list(spans(queries, block_size))
    parts = 1 if len(blocks) >= cores() or keys < 64 * k + 4096 else cores()
    return blocks, list(spans(keys, min(-(-keys // parts), MOST_KEYS)))


def merged(parts: list[tuple[Floats, Rows]], k: int) -> tuple[Floats, Rows]:
    """The best k of several results, which come in the order of their keys."""
    if len(parts) == 1:
        return parts[0]
    scores, rows = map(np.hstack, zip(*parts, strict=True))
    order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(scores, order, 1), np.take_along_axis(rows, order, 1)


def search_block(queries: Floats, keys: Floats, k: int, bias: Floats | None) -> tuple[Floats, Rows]:
    leaders = Leaders(len(queries), min(k, len(keys)))
    buffer = np.empty(max(_TILE, 4 * k * len(queries)), np.float32)
    for tile in spans(len(keys), len(buffer) // len(queries)):
        scores = buffer[: len(queries) * (tile.stop - tile.start)].reshape(len(queries), -1)
        np.matmul(queries, keys[tile].T, out=scores)
        if bias is not None:
            scores += bias[tile]
        leaders.offer(scores, tile.start)
    return leaders.result()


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
