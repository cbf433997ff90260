"""Exact top-k in tiles that stay in the processor's cache.

Each query keeps its k-th best score so far as a threshold. Almost nothing in a later tile beats it, so selecting
costs one comparison per score, and the product sets the pace.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from udict.base.threads import cores
from udict.data.vectors import Floats, Rows
from udict.operations import spans
from udict_numpy.leaders import MOST_KEYS, MOST_QUERIES, Leaders
from udict_numpy.threads import on_all_cores

_TILE = 2**18  # scores: 1 MiB
_PART_MULTIPLE = 64  # keys: a panel of the 8-bit search

FirstPass = Callable[[Floats, list[slice], int, Floats | None], tuple[Floats, Rows] | None]
"""A block's search by other means, with a thread for each part of the keys. With None it leaves it to float32."""


def top_k(
    queries: Floats, keys: Floats, k: int, bias: Floats | None, first_pass: FirstPass | None = None
) -> tuple[Floats, Rows]:
    best = np.empty((len(queries), k), np.float32)
    rows = np.empty((len(queries), k), np.int64)
    query_blocks, key_parts = _divided(len(queries), len(keys), k)

    def in_float32(block: slice, part: slice) -> tuple[Floats, Rows]:
        own_bias = None if bias is None else bias[part]
        scores, found = search_block(queries[block], keys[part], min(k, part.stop - part.start), own_bias)
        return scores, found + part.start

    def search(block: slice) -> None:
        found = first_pass and first_pass(queries[block], key_parts, k, bias)
        best[block], rows[block] = found or merged(on_all_cores(partial(in_float32, block), key_parts), k)

    on_all_cores(search, query_blocks)
    return best, rows


def _divided(queries: int, keys: int, k: int) -> tuple[list[slice], list[slice]]:
    """Blocks of the queries and parts of the keys. Too few queries to occupy every core share out the keys instead."""
    block_size = MOST_QUERIES
    if queries >= 128 * cores():
        rounds = -(-queries // (cores() * MOST_QUERIES))
        block_size = -(-queries // (rounds * cores()))
    blocks = list(spans(queries, block_size))
    parts = 1 if keys < 64 * k + 4096 else -(-cores() // max(len(blocks), 1))
    part_size = -(-keys // (parts * _PART_MULTIPLE)) * _PART_MULTIPLE
    return blocks, list(spans(keys, min(part_size, MOST_KEYS)))


def merged(parts: list[tuple[Floats, Rows]], k: int) -> tuple[Floats, Rows]:
    """The best k of several results, which come in the order of their keys."""
    if len(parts) == 1:
        return parts[0]
    scores, rows = map(np.hstack, zip(*parts, strict=True))
    order = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(scores, order, 1), np.take_along_axis(rows, order, 1)


def search_block(queries: Floats, keys: Floats, k: int, bias: Floats | None) -> tuple[Floats, Rows]:
    leaders = Leaders(len(queries), k)
    buffer = np.empty(max(_TILE, 4 * k * len(queries)), np.float32)
    for tile in spans(len(keys), len(buffer) // len(queries)):
        scores = buffer[: len(queries) * (tile.stop - tile.start)].reshape(len(queries), -1)
        np.matmul(queries, keys[tile].T, out=scores)
        if bias is not None:
            scores += bias[tile]
        leaders.offer(scores, tile.start)
    return leaders.result()
