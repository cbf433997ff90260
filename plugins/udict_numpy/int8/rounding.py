"""Rows as 8-bit integers, laid out for the processor, with what bounds the error of their products.

A row x becomes x' = scale * codes, and its error is |x - x'|. Since q·k - q'·k' = (q - q')·k + q'·(k - k'),
Cauchy and Schwarz give |q·k - q'·k'| <= error(q) |k| + |q'| error(k). Both |x| and |x'| are at most |x| + error(x).
"""

from dataclasses import dataclass
from math import prod

import numpy as np

from udict.data.vectors import Floats, Rows
from udict.operations import spans
from udict_numpy.int8.instructions import GROUP, LANES, ROWS
from udict_numpy.threads import on_all_cores

_LARGEST_CODE = 127
_UNSIGNED = 128  # added to the keys' codes, because the instruction takes one side without a sign
_KEYS_AT_ONCE = 8 * LANES
_CACHE_LINE = 64
_LEAST_LENGTH = np.float32(1e-15)  # the squares of shorter rows' numbers may be lost below float32's range


@dataclass(frozen=True)
class Rounded:
    """Some rows, and after them rows of zeros that fill the last team or panel."""

    codes: Rows  # of queries (teams, ROWS, groups), of keys (panels, groups, LANES); GROUP bytes in each int32
    scales: Floats
    errors: Floats
    longest: float  # no row is longer, rounded or not. It is not finite if a row is not.


def rounded_queries(rows: Floats) -> tuple[Rounded, Rows]:
    """The queries, and the sums (teams, ROWS) to start from, which undo the shift of the keys' codes."""
    codes, scales, errors, longest = _round(rows, ROWS)
    starts = -_UNSIGNED * codes.sum(axis=1, dtype=np.int32)
    teams = codes.view(np.int32).reshape(len(codes) // ROWS, ROWS, -1)
    return Rounded(teams, scales, errors, longest), starts.reshape(-1, ROWS)


def rounded_keys(rows: Floats) -> Rounded:
    groups = -(-rows.shape[1] // GROUP)
    panels = aligned((-(-len(rows) // LANES), groups, LANES))

    def fill(span: slice) -> tuple[Floats, Floats, float]:
        codes, scales, errors, longest = _round(rows[span], LANES)
        shifted = (codes.view(np.uint8) + np.uint8(_UNSIGNED)).view(np.int32).reshape(-1, LANES, groups)
        panels[span.start // LANES :][: len(shifted)] = shifted.transpose(0, 2, 1)
        return scales, errors, longest

    scales, errors, lengths = zip(*on_all_cores(fill, spans(len(rows), _KEYS_AT_ONCE)), strict=True)
    return Rounded(panels, np.concatenate(scales), np.concatenate(errors), np.max(lengths))


def aligned(shape: tuple[int, ...]) -> Rows:
    """An empty int32 array, none of whose vectors straddles two lines of the cache."""
    size = 4 * prod(shape)
    spare = np.empty(size + _CACHE_LINE, np.uint8)
    return spare[-spare.ctypes.data % _CACHE_LINE :][:size].view(np.int32).reshape(shape)


def _round(rows: Floats, multiple: int) -> tuple[Rows, Floats, Floats, float]:
    count, width = rows.shape
    codes = np.zeros((-(-count // multiple) * multiple, -(-width // GROUP) * GROUP), np.int8)
    scales, errors = np.zeros((2, len(codes)), np.float32)
    with np.errstate(all="ignore"):  # what is not finite shows in the longest length
        lengths = np.sqrt(np.vecdot(rows, rows)) + _LEAST_LENGTH
        scratch = np.abs(rows)
        scales[:count] = np.maximum(scratch.max(axis=1), _LEAST_LENGTH) / _LARGEST_CODE
        np.rint(np.divide(rows, scales[:count, None], out=scratch), out=scratch)
        codes[:count, :width] = scratch
        scratch *= scales[:count, None]
        scratch -= rows
        # The last term covers every float32 rounding: of these lengths, of the estimate, and of the true product.
        errors[:count] = np.sqrt(np.vecdot(scratch, scratch)) + _LEAST_LENGTH + (width + 16) * 2**-23 * lengths
        return codes, scales, errors, (lengths + errors[:count]).max()
