"""Vectors, written as a stream."""

import gzip
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from udict.base.errors import UdictError, excerpt
from udict.base.files import is_stream, new_file, write_behind
from udict.base.threads import in_threads
from udict.data.vectors import Floats
from udict.formats.writers.decimals import decimal_rows
from udict.formats.writers.formats import VECTORS, output_format, uncompressed
from udict.formats.writers.tables import inert

Batch = tuple[Sequence[str], Floats]
Batches = Iterable[Batch]
_CACHED_NUMBERS = 2**16
_WORD_LISTS = {"npy": ".words.txt", "projector": ".metadata.tsv"}


def vector_format(path: Path, kind: str | None = None) -> str:
    """The format `kind`, or else the one that the name suggests. A name that does not suit it is refused."""
    kind = output_format(path, VECTORS, kind, may_compress=True)
    named_pipe = path.is_fifo() and not path.is_symlink()  # lies in a folder, where the words can go beside it
    if kind in _WORD_LISTS and is_stream(path) and not named_pipe:
        raise UdictError(f"The format {kind} is two files, so it cannot go to {path}; name a file, or use text.")
    return kind


def write_vectors(path: Path, batches: Batches, count: int, width: int, kind: str | None = None) -> list[Path]:
    """Write in the format that `vector_format` gives. Returns the files written."""
    kind = vector_format(path, kind)
    plain_name = uncompressed(path)
    paths = [path, plain_name.with_suffix(_WORD_LISTS[kind])] if kind in _WORD_LISTS else [path]
    with ExitStack() as stack:
        stream, *word_list = (stack.enter_context(new_file(file)) for file in paths)
        if path != plain_name:
            stream = stack.enter_context(gzip.open(stream, "wb", 1))  # type: ignore[arg-type]
        if kind == "npy":
            npy.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": (count, width)})
        elif kind != "projector":
            stream.write(b"%d %d\n" % (count, width))

        def encode(batch: Batch) -> tuple[Sequence[str], list[bytes | memoryview]]:
            words, matrix = batch
            matrix = np.ascontiguousarray(matrix, "<f4")
            step = max(_CACHED_NUMBERS // width, 1)
            parts = (slice(start, start + step) for start in range(0, len(matrix), step))
            return words, [_encoded(kind, words[part], matrix[part]) for part in parts]

        for words, contents in in_threads(encode, batches):
            stream.writelines(contents)
            write_behind(stream)
            for file in word_list:
                file.write("".join(f"{word if kind == 'npy' else _projector_label(word)}\n" for word in words).encode())
    return paths


def _projector_label(word: str) -> str:
    """The Projector skips a blank line, which would give each later vector the wrong label."""
    if word.replace("\ufeff", "").strip():  # to JavaScript, the byte order mark is white space too
        return inert(word)
    return " ".join(f"U+{ord(character):04X}" for character in word) or "(empty)"


def _encoded(kind: str, words: Sequence[str], matrix: Floats) -> bytes | memoryview:
    if kind == "npy":
        return matrix.data
    if kind == "projector":
        return b"".join([part for row in decimal_rows(matrix, b"\t") for part in (row[1:], b"\n")])
    if kind == "text":
        rows = zip(words, decimal_rows(matrix, b" "), strict=True)
        return b"".join([part for word, row in rows for part in (word.encode(), row, b"\n")])
    if spaced := [word for word in words if " " in word]:
        raise UdictError(f"The binary format cannot hold the space in {excerpt(spaced[0])}; use text or npy.")
    return b"".join([b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in zip(words, matrix, strict=True)])
