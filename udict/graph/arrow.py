"""Passing a graph's texts to and from Arrow."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.graph.storage import Texts


def take_texts(texts: Texts, rows: np.ndarray) -> pa.Array:
    kind = pa.string() if texts.starts.dtype == np.int32 else pa.large_string()
    mapped = pa.Array.from_buffers(kind, len(texts), [None, pa.py_buffer(texts.starts), pa.py_buffer(texts.items)])
    return mapped.take(rows).cast(pa.string())


def same_words(ours: Texts, own_rows: range, theirs: Texts, their_rows: range) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the texts that stand in both ranges."""
    own, other = (
        take_texts(texts, np.arange(rows.start, rows.stop)) for texts, rows in ((ours, own_rows), (theirs, their_rows))
    )
    places = pc.index_in(other, own).fill_null(-1).to_numpy()
    shared = np.flatnonzero(places >= 0)
    return places[shared] + own_rows.start, shared + their_rows.start


def as_texts(column: pa.ChunkedArray | list[str]) -> Texts:
    """A missing text becomes an empty one."""
    if isinstance(column, list):
        column = pa.chunked_array([[text.encode(errors="replace") for text in column]], pa.binary())
    lengths = [np.zeros(1, np.int32)]
    items = [np.empty(0, np.uint8)]
    for chunk in filter(len, column.chunks):
        array = chunk.cast(pa.string()).fill_null("")
        _, offsets, data = array.buffers()
        starts = np.frombuffer(offsets, np.int32)[array.offset :][: len(array) + 1]
        lengths.append(np.diff(starts))
        items.append(np.frombuffer(data, np.uint8)[starts[0] : starts[-1]])
    starts = np.concatenate(lengths, dtype=np.int64)
    return Texts(np.cumsum(starts, out=starts), np.concatenate(items))
