"""Searching, for backends that bring nothing faster."""

from typing import Any, Protocol

import numpy as np

from udict.data.vectors import Floats, Rows
from udict.operations import Array, spans


class Device(Protocol):
    """The part of a `Backend` that is used here."""

    xp: Any
    block_bytes: int

    def to_device(self, array: np.ndarray) -> Array: ...

    def to_host(self, array: Array) -> np.ndarray: ...


def top_k(backend: Device, queries: Array, keys: Array, k: int, bias: Array | None) -> tuple[Floats, Rows]:
    xp = backend.xp
    count = queries.shape[0]
    best = np.empty((count, k), np.float32)
    rows = np.empty((count, k), np.int64)
    for block in spans(count, backend.block_bytes // (8 * keys.shape[0])):
        scores = queries[block, :] @ keys.T
        scores = scores if bias is None else scores + bias
        order = xp.argsort(-scores, axis=1, stable=True)[:, :k]
        best[block] = backend.to_host(xp.take_along_axis(scores, order, axis=1))
        rows[block] = backend.to_host(order)
    return best, rows


def row_products(backend: Device, queries: Array, keys: Array, rows: Rows) -> Floats:
    xp = backend.xp
    count, columns = rows.shape
    width = keys.shape[1]
    products = np.empty(rows.shape, np.float32)
    for block in spans(count, backend.block_bytes // (4 * columns * width)):
        gathered = xp.take(keys, backend.to_device(rows[block].ravel().astype(np.int64)), axis=0)
        gathered = xp.reshape(gathered, (-1, columns, width))
        products[block] = backend.to_host(xp.vecdot(gathered, queries[block, :][:, None, :]))
    return products
