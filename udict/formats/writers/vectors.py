"""Vectors, written as a stream."""

import gzip
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import orjson
from numpy.lib import format as npy

from udict.base.errors import UdictError, excerpt
from udict.base.files import is_stream, new_file
from udict.base.threads import in_threads
from udict.data.vectors import Floats
from udict.formats.writers.formats import VECTORS, output_format, uncompressed
from udict.formats.writers.tables import inert

Batches = Iterable[tuple[Sequence[str], Floats]]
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

        def write(words: Sequence[str], content: bytes | memoryview) -> None:
            stream.write(content)
            for file in word_list:
                file.write("".join(f"{word if kind == 'npy' else _projector_label(word)}\n" for word in words).encode())

        # The numbers are spelt out under the interpreter's lock, and meanwhile a second thread writes earlier ones.
        encoded = ((words, _encoded(kind, words, np.ascontiguousarray(matrix, "<f4"))) for words, matrix in batches)
        deque(in_threads(lambda batch: write(*batch), encoded, threads=1), maxlen=0)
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
        return b"\n".join(_number_rows(matrix, b"\t")) + b"\n"
    spaced = [word for word in words if " " in word] if kind == "binary" else []
    if spaced:
        raise UdictError(f"The binary format cannot hold the space in {excerpt(spaced[0])}; use text or npy.")
    rows = _number_rows(matrix, b" ") if kind == "text" else map(np.ndarray.tobytes, matrix)
    return b"".join([b"%b %b\n" % (word.encode(), row) for word, row in zip(words, rows, strict=True)])


def _number_rows(matrix: Floats, separator: bytes) -> list[bytes]:
    """With the fewest digits that read back as the same float32; orjson finds them ten times faster than Python."""
    return [orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", separator) for row in matrix]
