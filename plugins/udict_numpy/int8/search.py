"""Exact top-k from 8-bit products.

Each product gives a lower and an upper bound on the true score. A key of the true top k has an upper bound that
reaches the k-th highest lower bound, and only such keys are multiplied again in float32.
"""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from udict.data.vectors import Floats, Rows
from udict_numpy.int8.instructions import LANES, ROWS
from udict_numpy.int8.kernels import pair_products, scan
from udict_numpy.int8.rounding import Rounded, aligned, rounded_queries
from udict_numpy.leaders import Leaders

_BIAS_ROUNDING = np.float32(2**-20)  # relative; what the sums with a bias may lose in float32
_LARGEST_SCORE = 1e30
# The bound is for errors that point along the other row. Those of real rows point anywhere, and this much of the bound,
# over the root of the width, keeps two keys six standard deviations from changing places unseen.
_HASTY_MARGIN = 3


def search_block(
    keys: Floats, rounded: Rounded, queries: Floats, part: slice, k: int, bias: Floats | None, *, is_hasty: bool
) -> tuple[Floats, Rows] | None:
    """The best k of the keys' `part`, which starts at a panel; `bias` is of that part.

    None where the bounds exclude too few keys, as in a collapsed model, or where a number is not finite.
    """
    queries = np.require(queries, np.float32, ["C", "A"])
    asked, starts = rounded_queries(queries)
    size = part.stop - part.start
    panels = slice(part.start // LANES, -(-part.stop // LANES))
    lanes = slice(part.start, panels.stop * LANES)
    share = min(_HASTY_MARGIN / np.sqrt(keys.shape[1]), 1) if is_hasty else 1
    query_errors = asked.errors * np.float32(share * rounded.longest)
    key_errors = rounded.errors[lanes] * np.float32(share * asked.longest)
    offsets = np.full_like(key_errors, -np.inf)
    if bias is not None:
        key_errors[:size] += _BIAS_ROUNDING * np.abs(bias)
    offsets[:size] = key_errors[:size] if bias is None else key_errors[:size] + bias
    if not float(asked.longest) * float(rounded.longest) + float(key_errors.max()) < _LARGEST_SCORE:
        return None

    floors = np.full((len(asked.scales), k + 1), np.inf, np.float32)
    floors[: len(queries), :k] = -np.inf
    room = len(queries) * 64 * (k + 4) + ROWS * LANES  # about three times what a query needs among a million keys
    hit_queries, hit_keys, ceilings = hits = (np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, "f"))
    by_panel = (numbers.reshape(-1, LANES) for numbers in (rounded.scales[lanes], key_errors, offsets))
    count = scan(
        (asked.codes, starts, asked.scales, query_errors),
        (rounded.codes[panels], *by_panel),
        floors,
        aligned((ROWS, LANES)),
        hits,
    )
    if count < 0:
        return None

    hopeful = np.flatnonzero(ceilings[:count] >= floors[:, 0].take(hit_queries[:count]))
    left = hit_queries[hopeful]
    right = hit_keys[hopeful]
    scores = _products(queries, keys[part], left, right)
    leaders = Leaders(len(queries), k)
    leaders.add(left, right, scores if bias is None else scores + bias[right])
    return leaders.result()


def with_unbroken_rows(keys: Floats) -> Floats:
    """The keys as `search_block` takes them. Every second or tenth row of a matrix needs no copy."""
    is_fit = keys.dtype == np.float32 and keys.flags.aligned and keys.strides[0] > 0 and keys.strides[1] == 4
    return keys if is_fit else np.array(keys, np.float32, order="C")


def _products(queries: Floats, keys: Floats, left: Rows, right: Rows) -> Floats:
    step = keys.strides[0] // keys.itemsize
    # Both are read-only, since Numba would compile the loop once more for arrays that are not.
    flat_keys = as_strided(keys, ((len(keys) - 1) * step + keys.shape[1],), (keys.itemsize,), writeable=False)
    products = np.empty(len(left), np.float32)
    pair_products(as_strided(queries, writeable=False), flat_keys, step, left, right, products)
    return products
