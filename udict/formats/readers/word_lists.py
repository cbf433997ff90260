"""Text as lines, and lists of words, one a line."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from udict.base import limits
from udict.base.errors import UdictError, bad_input
from udict.formats.readers.archives import Member, only_member
from udict.formats.readers.recognising import START_BYTES, refuse_other_format
from udict.formats.readers.streams import decode

PADDING = " \t\u00a0\u200b\ufeff"


def read_words(source: Path | IO[bytes], encoding: str | None = None) -> list[str]:
    if isinstance(source, Path):
        lines = read_lines(only_member(source, "words"), encoding)
    else:
        lines = lines_of(source, "standard input", encoding)
    return [word for line in lines if (word := line.strip(PADDING))]


def words_as_they_come(stream: Any, encoding: str | None = None) -> Iterator[list[str]]:
    """The whole lines that have arrived, each time there are any, so that a writer can wait for each one's answer."""
    if stream.seekable() or encoding:  # in some encodings, a line does not end at a byte
        yield read_words(stream, encoding)
        return
    pending = b""
    done = 0
    while block := stream.read1(limits.LINE_BYTES):
        lines, ending, pending = (pending + block).rpartition(b"\n")
        if len(pending) > limits.LINE_BYTES:
            raise bad_input("standard input", done + 1, f"it is over {limits.LINE_BYTES:,} bytes, the limit")
        yield _words_after(done, lines)
        done += lines.count(b"\n") + len(ending)
    yield _words_after(done, pending)


def _words_after(earlier_lines: int, data: bytes) -> list[str]:
    try:
        return read_words(io.BytesIO(data))
    except UdictError:  # again, so that the message counts the lines from the beginning
        return read_words(io.BytesIO(b"\n" * earlier_lines + data))


def read_lines(member: Member, encoding: str | None = None) -> list[str]:
    with member.open() as stream:
        return lines_of(stream, str(member), encoding)


def lines_of(stream: IO[bytes], name: str, encoding: str | None) -> list[str]:
    data = bytearray()
    while block := stream.read(limits.LINE_BYTES):
        data += block
        if len(block) == limits.LINE_BYTES and b"\n" not in block and b"\r" not in block:
            break  # refused below, without reading the rest
        if len(data) > limits.PAIR_FILE_BYTES:
            raise bad_input(
                name, None, f"it is over {limits.PAIR_FILE_BYTES // 2**20} MB, the limit for a list or a text"
            )
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise bad_input(name, None, "this is an old Excel workbook; save it as .xlsx or CSV")
    remedy = "name its encoding with --encoding, such as cp1252 or utf-16"
    try:
        text = decode(bytes(data), name, encoding or "utf-8", remedy).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise UdictError(f"Cannot read {name} in the encoding '{encoding}'; try cp1252, latin-1 or utf-16.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise bad_input(name, line, f"it holds a null byte; if it is text, {remedy}")
    refuse_other_format(text[:START_BYTES].encode(errors="replace"), name)
    # Unlike `splitlines`, this leaves alone the separators that Unicode has and words may hold.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
    longest = max(lines, key=len)
    if len(longest) >= limits.LINE_BYTES:
        raise bad_input(name, lines.index(longest) + 1, f"it is over {limits.LINE_BYTES:,} bytes, the limit")
    return lines
