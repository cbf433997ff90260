"""Opening plain and compressed files, and cutting them into blocks of whole lines."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from udict.base import limits
from udict.base.errors import bad_input
from udict.base.progress import Advance

BLOCK_BYTES = 4 * 2**20


def _open_zstd(stream: Any) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(stream, "zstd")


_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b\x08",): gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
    (b"\x28\xb5\x2f\xfd",): _open_zstd,
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


class _Counted(io.RawIOBase):
    """Passes a stream through, and tells `on_read` how many bytes each read gave."""

    def __init__(self, stream: Any, name: str, on_read: Advance) -> None:
        self._stream = stream
        self._name = name
        self._on_read = on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._stream.readinto(buffer)
        except (*_DAMAGE, OSError) as error:
            if getattr(error, "errno", None):  # the system's own failure, not the content's
                raise
            raise bad_input(self._name, None, f"the file is cut off or damaged ({error}); fetch it again") from None
        self._on_read(size)
        return size


def unpacked(stream: IO[bytes], name: str, advance: Advance = lambda size: None) -> io.BufferedReader:
    """The content of a stream that may be gzip, bzip2, xz or zstd, as its first bytes tell."""
    packed_bytes = unpacked_bytes = 0

    def count_packed(size: int) -> None:
        nonlocal packed_bytes
        packed_bytes += size
        advance(size)

    def count_unpacked(size: int) -> None:
        nonlocal unpacked_bytes
        unpacked_bytes += size
        check_expansion(name, unpacked_bytes, packed_bytes)

    source: io.BufferedReader[Any] = io.BufferedReader(_Counted(stream, name, count_packed), 2**16)
    start = source.peek(16)
    for magic, decompress in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return io.BufferedReader(_Counted(decompress(source), name, count_unpacked), 2**16)
    return source


def check_expansion(name: str, unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > max(limits.EXPANSION_FLOOR, limits.EXPANSION * packed_bytes):
        raise bad_input(name, None, f"it unpacks to more than {limits.EXPANSION} times its size, which is the limit")


@dataclass(frozen=True)
class Block:
    data: bytes  # whole lines; only a file's last may lack its line feed
    first_line: int
    lines: int
    has_odd_quotes: bool = False


def blocks(stream: IO[bytes], name: str, *, first_line: int = 1, quoted: bool = False) -> Iterator[Block]:
    """Blocks that end at a line feed. With `quoted`, line feeds between double quotes end no block."""
    while data := stream.read(BLOCK_BYTES):
        lines = _count(data, b"\n")
        parts = [data]
        in_quotes = quoted and b'"' in data and _count(data, b'"') % 2 == 1
        room = limits.LINE_BYTES - (len(data) - 1 - data.rfind(b"\n"))
        while in_quotes or not parts[-1].endswith(b"\n"):
            line = stream.readline(max(room, 0) + 1)
            if len(line) > room:
                cause = "a quote is never closed" if in_quotes else f"it is over {limits.LINE_BYTES:,} bytes, the limit"
                raise bad_input(name, first_line + _count(data, b"\n"), cause)
            if not line:
                break
            parts.append(line)
            room -= len(line)
            lines += line.endswith(b"\n")
            in_quotes ^= quoted and line.count(b'"') % 2 == 1
        yield Block(b"".join(parts), first_line, lines, in_quotes)
        first_line += lines


def read_line(stream: IO[bytes], name: str, number: int) -> bytes:
    line = stream.readline(limits.LINE_BYTES + 1)
    if b"\r" in line.strip():
        raise bad_input(name, number, "lines end in carriage returns alone, or it is not text; save it with line feeds")
    if len(line) > limits.LINE_BYTES:
        raise bad_input(name, number, f"it is over {limits.LINE_BYTES:,} bytes, the limit")
    return line


def decode(data: bytes, name: str, encoding: str = "utf-8-sig", remedy: str = "save it as UTF-8") -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise bad_input(name, line, f"the text is not {error.encoding.upper()}; {remedy}") from None


def _count(data: bytes, byte: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == byte[0]))
