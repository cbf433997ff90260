"""Vectors, written as a stream."""

import gzip
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
import orjson
from numpy.lib import format as npy

from udict.errors import UdictError, excerpt, unknown
from udict.files import new_file
from udict.vectors import Floats
from udict.writers.tables import inert

Batches = Iterable[tuple[Sequence[str], Floats]]
FORMATS = ("text", "binary", "npy", "projector")
_BY_SUFFIX = {".bin": "binary", ".npy": "npy"}
_WORD_LISTS = {"npy": ".words.txt", "projector": ".metadata.tsv"}


def write_vectors(path: Path, batches: Batches, count: int, width: int, kind: str | None = None) -> list[Path]:
    """Write in the format `kind`, or else the one that the name suggests. Returns the files written."""
    plain_name = path.with_suffix("") if path.suffix == ".gz" else path
    kind = kind or _BY_SUFFIX.get(plain_name.suffix.lower(), "text")
    if kind not in FORMATS:
        raise unknown("format", kind, FORMATS)
    paths = [path, plain_name.with_suffix(_WORD_LISTS[kind])] if kind in _WORD_LISTS else [path]
    with ExitStack() as stack:
        stream, *word_list = (stack.enter_context(new_file(file)) for file in paths)
        if path != plain_name:
            stream = stack.enter_context(gzip.open(stream, "wb", 1))  # type: ignore[arg-type]
        if kind == "npy":
            npy.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": (count, width)})
        elif kind != "projector":
            stream.write(b"%d %d\n" % (count, width))
        for words, matrix in batches:
            _write_batch(stream, kind, words, np.ascontiguousarray(matrix, "<f4"))
            for file in word_list:
                file.write("".join(f"{word if kind == 'npy' else inert(word)}\n" for word in words).encode())
    return paths


def _write_batch(stream: IO[bytes], kind: str, words: Sequence[str], matrix: Floats) -> None:
    if kind == "npy":
        stream.write(matrix.data)
    elif kind == "projector":
        stream.write(b"\n".join(_number_rows(matrix, b"\t")) + b"\n")
    else:
        if kind == "binary" and (spaced := next((word for word in words if " " in word), None)):
            raise UdictError(f"The binary format cannot hold the space in {excerpt(spaced)}; use text or npy.")
        rows = _number_rows(matrix, b" ") if kind == "text" else map(np.ndarray.tobytes, matrix)
        stream.write(b"".join([b"%b %b\n" % (word.encode(), row) for word, row in zip(words, rows, strict=True)]))


def _number_rows(matrix: Floats, separator: bytes) -> list[bytes]:
    """With the fewest digits that read back as the same float32; orjson finds them ten times faster than Python."""
    return [orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", separator) for row in matrix]
