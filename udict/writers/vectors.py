"""Vectors, written as a stream."""

from collections.abc import Iterable, Sequence
from typing import IO

import numpy as np
import orjson

from udict.vectors import Floats

Batches = Iterable[tuple[Sequence[str], Floats]]


def write_text(stream: IO[bytes], batches: Batches, count: int, width: int) -> None:
    """word2vec's text format, with the fewest digits that read back as the same float32."""
    stream.write(b"%d %d\n" % (count, width))
    for words, matrix in batches:
        rows = _number_rows(matrix, b" ")
        stream.write(b"".join([b"%b %b\n" % (word.encode(), row) for word, row in zip(words, rows, strict=True)]))


def _number_rows(matrix: Floats, separator: bytes) -> list[bytes]:
    # orjson prints floats ten times faster than Python does.
    text = orjson.dumps(np.ascontiguousarray(matrix, np.float32), option=orjson.OPT_SERIALIZE_NUMPY)
    return text.translate(bytes.maketrans(b",]", separator + b"\n"), b"[")[:-2].split(b"\n" + separator)
