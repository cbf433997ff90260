"""The loops of the search. Numba compiles them anew in each process, since its cache on disk is made of pickles."""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from udict.data.vectors import Floats, Rows
from udict_numpy.int8.instructions import LANES, ROWS, lanes_above, multiply

# They make no arrays, so counting references to those that they are given would only cost time.
_compiled = njit(nogil=True, fastmath={"reassoc", "contract", "nnan", "nsz"}, _nrt=False, no_cfunc_wrapper=True)


@_compiled
def scan(
    queries: tuple[Rows, Rows, Floats, Floats],
    keys: tuple[Rows, Floats, Floats, Floats],
    reach: np.float32,
    floors: Floats,
    scratch: tuple[Rows, Floats],
    hits: tuple[Rows, Rows, Floats],
) -> int:
    """Note each pair whose score may reach its query's k-th best. Returns their number, or -1 if `hits` is too short.

    queries: codes (teams, ROWS, groups), starts (teams, ROWS), and for each query its scale and error.
    keys: panels (panels, groups, LANES), scales and errors (panels, LANES), and the bias of each real key.
    reach: what a key's error is multiplied by. A score is within that plus the query's error of its estimate.
    floors: (queries, k + 1), each query's k highest lower bounds so far, rising, and then infinity.
    scratch: (ROWS, LANES) and (LANES,).
    hits: each pair's query, key and upper bound.
    """
    codes, starts, query_scales, query_errors = queries
    panels, key_scales, key_errors, bias = keys
    sums, offsets = scratch
    hit_queries, hit_keys, ceilings = hits
    count = 0
    for panel in range(len(panels)):
        own_bias = bias[panel * LANES : (panel + 1) * LANES]
        for lane in range(len(own_bias)):
            offsets[lane] = own_bias[lane] + reach * key_errors[panel, lane]
        for lane in range(len(own_bias), LANES):
            offsets[lane] = -np.inf
        for team in range(len(codes)):
            if count + ROWS * LANES > len(ceilings):
                return -1
            multiply(codes[team], starts[team], panels[panel], sums, team == 0)
            for row in range(ROWS):
                query = team * ROWS + row
                scale = query_scales[query]
                error = query_errors[query]
                floor = floors[query]
                lanes = lanes_above(sums[row], key_scales[panel], offsets, scale, floor[0] - error)
                while lanes:
                    lane = trailing_zeros(lanes)
                    lanes &= lanes - 1
                    ceiling = np.float32(sums[row, lane]) * key_scales[panel, lane] * scale + offsets[lane] + error
                    hit_queries[count] = query
                    hit_keys[count] = panel * LANES + lane
                    ceilings[count] = ceiling
                    count += 1
                    lowest = ceiling - np.float32(2) * (error + reach * key_errors[panel, lane])
                    if lowest > floor[0]:
                        for place in range(len(floor) - 1):  # an insertion without branches
                            floor[place] = max(floor[place], min(lowest, floor[place + 1]))
    return count


@_compiled
def pair_products(queries: Floats, keys: Floats, step: int, left: Rows, right: Rows, products: Floats) -> None:
    """products[i] = queries[left[i]] · keys[right[i]], in float32. The keys are flat, and one starts every `step`."""
    for pair in range(len(products)):
        query = queries[left[pair]]
        key = keys[right[pair] * step :]
        total = np.float32(0)
        for column in range(len(query)):
            total += query[column] * key[column]
        products[pair] = total
