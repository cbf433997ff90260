"""Passing a graph's texts to and from Arrow."""

import numpy as np
import pyarrow as pa

from udict.graph.storage import Texts


def take_texts(texts: Texts, rows: np.ndarray) -> pa.Array:
    kind = pa.string() if texts.starts.dtype == np.int32 else pa.large_string()
    mapped = pa.Array.from_buffers(kind, len(texts), [None, pa.py_buffer(texts.starts), pa.py_buffer(texts.items)])
    return mapped.take(rows).cast(pa.string())


def as_texts(column: pa.ChunkedArray | list[str]) -> Texts:
    """A missing text becomes an empty one."""
    if isinstance(column, list):
        column = pa.chunked_array([[text.encode(errors="replace") for text in column]], pa.binary())
    if not len(column):
        return Texts(np.zeros(1, np.int64), np.empty(0, np.uint8))
    array = column.cast(pa.large_string()).fill_null("").combine_chunks()
    _, offsets, data = array.buffers()
    starts = np.frombuffer(offsets, np.int64)[array.offset :][: len(array) + 1]
    return Texts(starts - starts[0], np.frombuffer(data, np.uint8)[starts[0] : starts[-1]])
