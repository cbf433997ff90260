"""Vectors as bytes: word2vec's binary format, and a NumPy matrix beside a list of words."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from udict.base import limits
from udict.base.errors import bad_input
from udict.formats.readers.archives import only_member
from udict.formats.readers.streams import BLOCK_BYTES
from udict.formats.readers.vectors_text import HEADER, Batch, check_shape, claimed_shape

_TELLING_WIDTH = 8


def is_word2vec_binary(start: bytes, name: str) -> bool:
    """Whether a header is followed by raw floats. In text, only printable ASCII follows the first word."""
    header, _, rest = start.partition(b"\n")
    shape = HEADER.fullmatch(header)
    if not shape:
        return False
    width = int(shape[2])
    if re.match(rb"[^\n]*[ \t][-+.0-9eE]+[ \t\r]*\n", rest) and len(rest.partition(b"\n")[0].split()) > width:
        return False
    if name.endswith(".bin") and width < _TELLING_WIDTH:  # so few bytes may all be printable
        return True
    vector = rest.partition(b" ")[2][: 4 * width]
    first_line, _, others = vector.partition(b"\n")
    if re.search(rb"[^\t\r -~]", first_line) or re.search(rb"[\0-\x08\x0e-\x1f]", others):
        return True
    # A float's byte may happen to be a line feed, which then comes too early for a row of text.
    return len(first_line.split()) < min(width, 2) and bool(re.search(rb"[\x80-\xff]", others))


def word2vec_batches(stream: io.BufferedReader, name: str, limit: int | None) -> Iterator[Batch]:
    """A header line; then for each word its bytes, a space, its float32 values, and often a line feed."""
    header = HEADER.fullmatch(stream.readline())
    assert header
    promised, width = claimed_shape(header, name)
    wanted = min(promised, limit or promised)
    size = 4 * width
    done = 0
    data = b""
    while done < wanted:
        more = stream.read(BLOCK_BYTES)
        if not more or len(data) > limits.LINE_BYTES:
            raise bad_input(name, None, f"it is cut off or damaged at word {done + 1} of {promised}; fetch it again")
        data += more
        words = []
        vectors = []
        position = 0
        while done < wanted:
            space = data.find(b" ", position)
            if not 0 <= space < len(data) - size:  # the rest of this row is in the next block
                break
            words.append(data[position:space].lstrip(b"\n"))
            position = space + 1 + size
            vectors.append(data[space + 1 : position])
            done += 1
        data = data[position:]
        yield words, np.frombuffer(b"".join(vectors), "<f4").reshape(-1, width)
    if wanted == promised and (data + stream.read(16)).strip():
        raise bad_input(name, 1, f"there is more in the file than the header's {promised} rows of width {width}")


def npy_batches(stream: io.BufferedReader, name: str, limit: int | None, word_list: Path | None) -> Iterator[Batch]:
    """A matrix of numbers, whose words stand one a line in `word_list`."""
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(stream)
    except (ValueError, SyntaxError, TokenError, TypeError):
        raise bad_input(name, None, "the header of this .npy file is damaged") from None
    if len(shape) != 2 or dtype.kind not in "fiu":
        kind = "pickled objects, which can run code when loaded" if dtype.hasobject else f"{dtype} of shape {shape}"
        raise bad_input(name, None, f"it holds {kind}; save a matrix of floats with numpy.save")
    rows, width = shape
    check_shape(rows, width, name)
    if word_list is None:
        raise bad_input(name, None, "a .npy matrix has no words; name their list, one a line, with --words")
    with only_member(word_list, "words").open() as lines:
        words = lines.read().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip(b"\n").split(b"\n")
    if len(words) != rows:
        raise bad_input(word_list, None, f"it lists {len(words)} words for the {rows} rows of {name}")

    def read(count: int, length: int) -> np.ndarray:
        data = stream.read(count * length * dtype.itemsize)
        if len(data) < count * length * dtype.itemsize:
            raise bad_input(name, None, f"it is cut off before the end of its {rows} rows; fetch it again")
        with np.errstate(over="ignore", invalid="ignore"):
            return np.frombuffer(data, dtype).reshape(count, length).astype(np.float32)

    wanted = min(rows, limit or rows)
    if by_column:
        yield words[:wanted], np.stack([read(1, rows)[0, :wanted].copy() for _ in range(width)], axis=1)
        return
    step = BLOCK_BYTES // (4 * width)
    for start in range(0, wanted, step):
        stop = min(start + step, wanted)
        yield words[start:stop], read(stop - start, width)
