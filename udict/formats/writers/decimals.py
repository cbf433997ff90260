"""Rows of float32 as decimal text that reads back as the very same numbers.

Searching for each number's shortest spelling takes most of an export's time. Here the count of decimals follows from
the exponent alone, and the digits come from a table, in whole-array steps that can run on all cores.
"""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.data.vectors import Floats, Rows

_CELL = 16  # bytes: the separator, a sign, a digit, the point, and the decimals
_DECIMALS = 12
_FOUR_DIGITS = np.array([b"%04d" % number for number in range(10_000)]).view(np.uint32)

# These tables go by a number's first nine bits, which are its sign and its exponent.
_IS_NEGATIVE = np.arange(512) >= 256
_EXPONENTS = np.arange(512) % 256 - 127
# So many decimals that the last is finer than the gap to the next float32, which is 2^(exponent - 23).
_NEEDED = np.floor((23 - _EXPONENTS) * np.log10(2)).astype(np.int32) + 1
_FITS = (_NEEDED <= _DECIMALS) & (_EXPONENTS < 3)  # from 2^-16 to 8
_HALF_OF_LAST = np.where(_FITS, 10.0 ** (_DECIMALS - _NEEDED) / 2, 0)
_SPANS = np.stack([~_IS_NEGATIVE, _CELL - _DECIMALS + _NEEDED * _FITS], axis=1).astype(np.int32)  # within the cell


def decimal_rows(matrix: Floats, separator: bytes) -> list[memoryview]:
    """Each row of a C-ordered float32 matrix, with the one byte `separator` before each of its numbers."""
    numbers = matrix.ravel()
    kinds = np.right_shift(numbers.view(np.uint32), 23, dtype=np.intp)
    fits = _FITS.take(kinds)
    # Arrow takes the cells as strings, of which every other one is the unused bytes between two numbers.
    bounds = _SPANS.take(kinds, axis=0).ravel()
    bounds += np.arange(len(bounds), dtype=np.int32) // 2 * _CELL
    cells = _cells(np.where(fits, numbers, 0), kinds, separator)
    strings = pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(cells))

    misfits = np.flatnonzero(~fits)
    places = np.arange(0, len(bounds), 2, dtype=np.int32)
    places[misfits] = len(strings) + np.arange(len(misfits))
    spelt = pa.concat_arrays([strings, _shortest(numbers[misfits], separator)]).take(places)
    _, offsets, text = spelt.buffers()
    starts = np.frombuffer(offsets, np.int32, len(spelt) + 1)[:: matrix.shape[1]].tolist()
    return [memoryview(text)[start:end] for start, end in pairwise(starts)]


def _cells(numbers: Floats, kinds: Rows, separator: bytes) -> Rows:
    """(numbers, 4) of four bytes each. The separator stands in for a plus sign."""
    scaled = np.multiply(np.abs(numbers), 10.0**_DECIMALS, dtype=float)  # exact: 24 bits times 5^12 fit in 53
    scaled += _HALF_OF_LAST.take(kinds)
    digits = scaled.astype(np.int64)
    cells = np.empty((len(numbers), 4), np.uint32)
    for column in (3, 2, 1):
        higher = digits // 10_000
        digits -= higher * 10_000
        cells[:, column] = _FOUR_DIGITS.take(digits)
        digits = higher
    heads = [b"%b%b%d." % (separator, sign, digit) for digit in range(10) for sign in (separator, b"-")]
    cells[:, 0] = np.array(heads).view(np.uint32).take(2 * digits + (numbers < 0))
    return cells


def _shortest(numbers: Floats, separator: bytes) -> pa.Array:
    return pc.utf8_replace_slice(pa.array(numbers).cast(pa.string()), 0, 0, separator.decode())
