"""Exact top-k from 8-bit products.

Each product gives a lower and an upper bound on the true score. A key of the true top k has an upper bound that
reaches the k-th highest lower bound, and only such keys are multiplied again in float32.
"""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import as_strided

from udict.data.vectors import Floats, Rows
from udict_numpy.int8.instructions import LANES, ROWS
from udict_numpy.int8.kernels import pair_products, scan
from udict_numpy.int8.rounding import Rounded, aligned, rounded_queries
from udict_numpy.leaders import Leaders
from udict_numpy.threads import on_all_cores

_BIAS_ROUNDING = 2**-20  # relative; what the sums with a bias may lose in float32
_LARGEST_SCORE = 1e30
# The bound is for errors that point along the other row. Those of real rows point anywhere, and this much of the bound,
# over the root of the width, keeps two keys six standard deviations from changing places unseen.
_HASTY_MARGIN = 3


def search_block(
    keys: Floats, rounded: Rounded, queries: Floats, parts: list[slice], k: int, bias: Floats | None, *, is_hasty: bool
) -> tuple[Floats, Rows] | None:
    """The best k keys. Each of their `parts` starts at a panel, and they are scanned side by side.

    None where the bounds exclude too few keys, as in a collapsed model, or where a number is not finite.
    """
    queries = np.require(queries, np.float32, ["C", "A"])
    asked, starts = rounded_queries(queries)
    bias = np.zeros(len(keys), np.float32) if bias is None else np.require(bias, np.float32, ["C", "A"])
    largest_bias = float(np.maximum(bias.max(), -bias.min()))
    if not float(asked.longest) * float(rounded.longest) + largest_bias < _LARGEST_SCORE:
        return None
    share = min(_HASTY_MARGIN / keys.shape[1] ** 0.5, 1) if is_hasty else 1
    query_errors = asked.errors * np.float32(share * rounded.longest) + np.float32(_BIAS_ROUNDING * largest_bias)

    query_side = asked.codes, starts, asked.scales, query_errors
    reach = np.float32(share * asked.longest)
    scans = on_all_cores(partial(_scanned, query_side, len(queries), rounded, _read_only(bias), reach, k), parts)
    if not all(scans):
        return None
    floors, left, right, ceilings = (np.concatenate(own, axis=-1) for own in zip(*filter(None, scans), strict=True))
    marks = np.partition(floors, -k, axis=1)[:, -k]
    hopeful = np.flatnonzero(ceilings >= marks.take(left))
    left = left[hopeful]
    right = right[hopeful]
    leaders = Leaders(len(queries), k)
    leaders.add(left, right, _products(queries, keys, left, right) + bias[right])
    return leaders.result()


def _scanned(
    query_side: tuple[Rows, Rows, Floats, Floats],
    count: int,
    rounded: Rounded,
    bias: Floats,
    reach: np.float32,
    k: int,
    part: slice,
) -> tuple[Floats, Rows, Rows, Floats] | None:
    """The `scan` of `count` queries: their k highest lower bounds, and each hit's query, key and upper bound."""
    floors = np.full((len(query_side[0]) * ROWS, k + 1), np.inf, np.float32)
    floors[:count, :k] = -np.inf
    room = count * 64 * (k + 4) + ROWS * LANES  # about twice what a query needs among a million keys
    queries, keys, ceilings = hits = (np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32))
    panels = slice(part.start // LANES, -(-part.stop // LANES))
    scales, errors = (numbers.reshape(-1, LANES)[panels] for numbers in (rounded.scales, rounded.errors))
    scratch = aligned((ROWS, LANES)), np.empty(LANES, np.float32)
    found = scan(query_side, (rounded.codes[panels], scales, errors, bias[part]), reach, floors, scratch, hits)
    if found < 0:
        return None
    return floors[:count, :k], queries[:found], keys[:found] + part.start, ceilings[:found]


def with_unbroken_rows(keys: Floats) -> Floats:
    """The keys as `search_block` takes them. Every second or tenth row of a matrix needs no copy."""
    is_fit = keys.dtype == np.float32 and keys.flags.aligned and keys.strides[0] > 0 and keys.strides[1] == 4
    return keys if is_fit else np.array(keys, np.float32, order="C")


def _products(queries: Floats, keys: Floats, left: Rows, right: Rows) -> Floats:
    step = keys.strides[0] // keys.itemsize
    flat_keys = as_strided(keys, ((len(keys) - 1) * step + keys.shape[1],), (keys.itemsize,))
    products = np.empty(len(left), np.float32)
    pair_products(_read_only(queries), _read_only(flat_keys), step, left, right, products)
    return products


def _read_only(array: Floats) -> Floats:
    """Some arrays are, and Numba would compile a loop once for each kind."""
    view = array.view()
    view.flags.writeable = False
    return view
