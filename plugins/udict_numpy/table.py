"""CSLS for every source word, with each product computed once.

A strip of targets meets all source words, tile by tile. Each tile is read twice: for the targets' nearest sources,
and for the sources that a target might win, judged by its hubness so far, which can only rise. When the strip is
done its hubness is exact, and those few candidates get their true scores.
"""

import numpy as np

from udict.base.threads import cores
from udict.data.vectors import Floats, Rows
from udict.operations import spans
from udict_numpy.leaders import MOST_KEYS, MOST_QUERIES, Leaders
from udict_numpy.search import merged, search_block
from udict_numpy.threads import on_all_cores

_FIRST_TARGETS = 1024  # of each thread: searched plainly, to give every source word a threshold
_ROUNDING = np.float32(1e-6)


def pays(sources: int, targets: int, k: int) -> bool:
    return (
        sources >= 2 * MOST_QUERIES
        and k <= _FIRST_TARGETS // 8
        and 4 * _FIRST_TARGETS * cores() <= targets <= MOST_KEYS
    )


def csls_table(source: Floats, target: Floats, k: int, neighbours: int) -> tuple[Floats, Rows]:
    def work(part: slice) -> tuple[Floats, Rows]:
        with np.errstate():  # which restores the size of the buffer
            np.setbufsize(MOST_QUERIES)  # broadcasting then needs no copy into it
            scores, rows = _against(source, target[part], k, neighbours)
        return scores, rows + part.start

    return merged(on_all_cores(work, spans(len(target), -(-len(target) // cores()))), k)


def _against(source: Floats, target: Floats, k: int, neighbours: int) -> tuple[Floats, Rows]:
    tiles = list(spans(len(source), MOST_QUERIES))
    winners = _among_first(source, target[:_FIRST_TARGETS], tiles, k, neighbours)

    buffers = np.empty((2, MOST_QUERIES**2), np.float32)
    for start in range(_FIRST_TARGETS, len(target), MOST_QUERIES):
        strip = target[start : start + MOST_QUERIES]
        hopefuls = []
        nearest = Leaders(len(strip), neighbours)
        for tile, leaders in zip(tiles, winners, strict=True):
            cosines, upper = buffers[:, : len(strip) * (tile.stop - tile.start)].reshape(2, len(strip), -1)
            np.matmul(strip, source[tile].T, out=cosines)
            nearest.offer(cosines, tile.start)
            np.subtract(cosines, nearest.mean / 2 - _ROUNDING, out=upper)
            hits = np.flatnonzero(upper > leaders.threshold.T)
            hopefuls.append((hits, cosines.ravel()[hits]))
        half_hubness = nearest.result()[0].mean(axis=1) / 2
        for (hits, found), leaders in zip(hopefuls, winners, strict=True):
            keys, queries = np.divmod(hits, len(leaders.threshold))
            scores = found - half_hubness[keys]
            better = np.flatnonzero(scores > leaders.threshold[queries, 0])
            leaders.add(queries[better], keys[better] + start, scores[better])
    scores, rows = zip(*(leaders.result() for leaders in winners), strict=True)
    return np.vstack(scores), np.vstack(rows)


def _among_first(source: Floats, first: Floats, tiles: list[slice], k: int, neighbours: int) -> list[Leaders]:
    """For each tile of source words, its best k among the first targets."""
    blocks = (search_block(first[block], source, neighbours, None)[0] for block in spans(len(first), MOST_QUERIES))
    half_hubness = np.concatenate([cosines.mean(axis=1) / 2 for cosines in blocks])
    winners = [Leaders(tile.stop - tile.start, k) for tile in tiles]
    for tile, leaders in zip(tiles, winners, strict=True):
        leaders.offer(source[tile] @ first.T - half_hubness, 0)
    return winners
