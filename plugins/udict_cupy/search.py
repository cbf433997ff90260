"""Exact top-k on a GPU: a half-precision product on the tensor cores, then one kernel that selects and rescores."""

from functools import partial

import cupy
import numpy as np

from udict.data.vectors import Floats, Rows
from udict.operations import Array, generic, lengths, spans
from udict.operations.contract import Backend
from udict.operations.held_keys import HeldKeys
from udict_cupy.kernels import kernel

HELD = HeldKeys()
_LARGEST_K = 512
_ALIGNMENT = 8  # tensor cores, and the kernel's 16-byte loads, want multiples of 8 halves


def top_k(backend: Backend, queries: Array, keys: Array, k: int, bias: Array | None) -> tuple[Floats, Rows]:
    count = len(queries)
    key_count, width = keys.shape
    if k > _LARGEST_K or not count:
        return generic.top_k(backend, queries, keys, k, bias)
    queries = cupy.ascontiguousarray(queries)
    half_keys, longest_key = HELD.prepared(keys, partial(_prepared_keys, backend))
    keys = cupy.ascontiguousarray(keys)
    query_lengths = lengths(backend.xp, queries)
    half_queries = _halves(queries, query_lengths)
    scales = query_lengths * longest_key
    padded_bias = np.uint64(0) if bias is None else cupy.pad(bias, (0, len(half_keys) - key_count))
    error = _rounding_error(width)
    sizes = [np.int32(size) for size in (key_count, len(half_keys) // _ALIGNMENT, width, k)]
    threads = 256 if k <= 64 else 1024

    scores = cupy.empty((count, k), cupy.float32)
    rows = cupy.empty((count, k), cupy.int32)
    block_rows = max(backend.block_bytes // (2 * len(half_keys) * _ALIGNMENT), 1) * _ALIGNMENT
    buffer = cupy.empty((min(block_rows, len(half_queries)), len(half_keys)), cupy.float16)
    for block in spans(count, block_rows):
        part = half_queries[block.start : block.start + block_rows]
        approximate = cupy.dot(part, half_keys.T, out=buffer[: len(part)])
        arguments = (approximate, scales[block], queries[block], keys, padded_bias, *sizes, error)
        kernel("top_k.cu", "select_top_k")(
            (block.stop - block.start,), (threads,), (*arguments, scores[block], rows[block])
        )
    best = scores.get()
    found = rows.get().astype(np.int64)
    crowded = np.flatnonzero(found[:, 0] < 0)  # thousands of near ties, as in a collapsed model
    if len(crowded):
        del buffer, approximate, arguments
        best[crowded], found[crowded] = generic.top_k(backend, queries[cupy.asarray(crowded)], keys, k, bias)
    return best, found


def _prepared_keys(backend: Backend, keys: Array) -> tuple[Array, Array]:
    """In half precision and no longer than 1, and the length that they were divided by."""
    longest = lengths(backend.xp, keys).max()
    return _halves(keys, longest), longest


def _rounding_error(width: int) -> np.float32:
    """A bound on the error of a half-precision product of two rows of length 1.

    Rounding each side costs 2^-11, and so does each rounding of the result, of which cuBLAS makes several if it
    splits the sum. The float32 sums, here and in the kernel, cost the last term.
    """
    return np.float32(2**-8 + width * 2**-22)


def _halves(rows: Array, divisor: Array) -> Array:
    padded = cupy.zeros([-(-size // _ALIGNMENT) * _ALIGNMENT for size in rows.shape], cupy.float16)
    cupy.divide(rows, divisor, out=padded[: len(rows), : rows.shape[1]], casting="same_kind")
    return padded
