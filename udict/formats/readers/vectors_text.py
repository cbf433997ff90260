"""Vectors as text: word2vec's and fastText's, with a header, and GloVe's, without.

Only a line feed ends a row, and only ASCII white space divides it, so a word may hold any other character.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, takewhile

import numpy as np
import pyarrow as pa

from udict.base import limits
from udict.base.errors import bad_input, excerpt
from udict.base.threads import in_threads
from udict.data.vectors import Floats, Rows
from udict.formats.readers.streams import Block, blocks, read_line

Batch = tuple[list[bytes], Floats]
HEADER = re.compile(rb"\s*([0-9]{1,30})[ \t]+([0-9]{1,30})[ \t\r]*\n?")
_KEY_HEADINGS = (b"word", b"words", b"token", b"term", b"key", b"label", b"index", b"name")
_NUMBER = re.compile(rb"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)


def claimed_shape(header: re.Match[bytes], name: str) -> tuple[int, int]:
    rows = int(header[1])
    width = int(header[2])
    check_shape(rows, width, name, line=1)
    return rows, width


def check_shape(rows: int, width: int, name: str, line: int | None = None) -> None:
    if rows > limits.VECTOR_ROWS or not 0 < width <= limits.VECTOR_WIDTH:
        raise bad_input(
            name,
            line,
            f"it claims {rows:,} vectors of width {width:,}; the limits are {limits.VECTOR_ROWS:,} vectors "
            f"and a width from 1 to {limits.VECTOR_WIDTH:,}",
        )


def batches(stream: io.BufferedReader, name: str, limit: int | None, skipped: Counter[str] | None) -> Iterator[Batch]:
    """The first `limit` rows. Bad rows are refused, or else counted in `skipped` where that is given."""
    number, first = _first_line(stream, name)
    rest = blocks(stream, name, first_line=number + 1)
    if header := HEADER.fullmatch(first):
        promised, width = claimed_shape(header, name)
    else:
        promised = None
        width = _width(first, name, number)
        if not _numbers_columns(first, width):
            rest = chain([Block(first, number, 1)], rest)
    rows = 0
    cut_short = False

    def wanted_lines() -> Iterator[tuple[Block, list[bytes]]]:
        nonlocal rows, cut_short
        for block in rest:
            lines = [stripped for line in io.BytesIO(block.data) if (stripped := line.rstrip())]
            if limit is not None and rows + len(lines) >= limit:
                lines = lines[: limit - rows]
                cut_short = True
            rows += len(lines)
            yield block, lines
            if cut_short:
                return

    def parse(part: tuple[Block, list[bytes]]) -> tuple[Batch, int]:
        block, lines = part
        batch = _parse_regular(lines, width) or _parse_by_line(block, len(lines), width, name, skipped is not None)
        return batch, len(lines) - len(batch[0])

    for batch, bad in in_threads(parse, wanted_lines()):
        if skipped is not None:
            skipped["malformed"] += bad
        yield batch
    if promised is not None and skipped is None and (rows > promised or (rows < promised and not cut_short)):
        raise bad_input(name, number + min(rows, promised) + 1, _broken_promise(promised, rows, cut_short))


def _first_line(stream: io.BufferedReader, name: str) -> tuple[int, bytes]:
    """The first line that is not blank, after its number."""
    number = 1
    line = read_line(stream, name, number).removeprefix(b"\xef\xbb\xbf")
    while line.isspace():
        number += 1
        line = read_line(stream, name, number)
    return number, line


def _numbers_columns(line: bytes, width: int) -> bool:
    """Whether it is a data frame's heading row, such as `word 0 1 2`."""
    fields = line.split()
    counted = [b"%d" % number for number in range(width + 1)]
    return fields[0].lower() in _KEY_HEADINGS and fields[1:] in (counted[:-1], counted[1:])


def _broken_promise(promised: int, rows: int, cut_short: bool) -> str:
    found = f"at least {rows}" if cut_short else rows
    remedy = "it is cut off, so fetch it again" if rows < promised else "correct the header"
    return (
        f"the header promises {promised} rows but the file has {found}; {remedy}, "
        "or take the rows as they are with --skip-bad"
    )


def _width(line: bytes, name: str, number: int) -> int:
    width = sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(line.split()[1:])))
    if not line:
        raise bad_input(name, None, "the file is empty")
    if width < 2:
        raise bad_input(name, number, f"expected a word and its numbers, or two counts, found {excerpt(line.strip())}")
    check_shape(1, width, name, number)
    return width


def _parse_regular(lines: list[bytes], width: int) -> Batch | None:
    """Rows that are each a word, a space and `width` numbers, or None if any is not."""
    text = b" ".join([*lines, b""])
    spaces = np.flatnonzero(np.frombuffer(text, np.uint8) == ord(" "))
    row_ends = np.cumsum([len(line) + 1 for line in lines]) - 1
    if not lines or not np.array_equal(spaces[width :: width + 1], row_ends):
        return None
    words = [line[: line.index(b" ")] for line in lines]
    if b"\t" in b"".join(words):
        return None
    try:
        return words, _numbers_between(spaces.reshape(-1, width + 1), text)
    except pa.ArrowInvalid:
        return None


def _numbers_between(spaces: Rows, text: bytes) -> Floats:
    """Arrow reads the text in place. Every other one of its strings lies between two numbers, and counts as missing."""
    bounds = np.empty((len(spaces), spaces.shape[1] - 1, 2), np.int32)
    np.add(spaces[:, :-1], 1, out=bounds[..., 0], casting="unsafe")
    bounds[..., 1] = spaces[:, 1:]
    present = np.full(bounds.size // 8 + 1, 0b01010101, np.uint8)
    fields = pa.StringArray.from_buffers(bounds.size - 1, *map(pa.py_buffer, (bounds, text, present)))
    numbers = np.frombuffer(fields.cast(pa.float32()).buffers()[1], np.float32, len(fields))[::2]
    return numbers.reshape(len(spaces), -1).copy()


def _parse_by_line(block: Block, count: int, width: int, name: str, skip_bad: bool) -> Batch:
    """The careful path, for words with spaces, other white space between the numbers, and faults."""
    numbered = [(number, line) for number, line in enumerate(block.data.split(b"\n"), block.first_line) if line.strip()]
    words = []
    rows = []
    for number, line in numbered[:count]:
        try:
            word, row = _parse_line(line, width)
        except ValueError as error:
            if skip_bad:
                continue
            raise bad_input(name, number, f"{error}; mend it, or leave such rows out with --skip-bad") from None
        words.append(word)
        rows.append(row)
    return words, np.array(rows, np.float32).reshape(-1, width)


def _parse_line(line: bytes, width: int) -> tuple[bytes, Floats]:
    """The last `width` fields are the vector, and the rest is the word."""
    word, *numbers = (b"\0" + line).rsplit(None, width)  # the mark keeps a word that is empty
    parts = word.split()
    word = word[1:].lstrip()
    # A number at the end of the word is far more likely one value too many.
    extra = sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(parts[1:])))
    found = len(numbers) + extra
    if found != width:
        raise ValueError(f"{excerpt(parts[0][1:])} has {found} numbers where {width} are expected")
    try:
        return word, pa.array(numbers, pa.binary()).view(pa.string()).cast(pa.float32()).to_numpy()
    except (pa.ArrowInvalid, UnicodeError):
        culprit = next((field for field in numbers if not _NUMBER.fullmatch(field)), numbers[0])
        raise ValueError(f"{excerpt(word)} has {excerpt(culprit)} where one of {width} numbers is expected") from None
