"""Opening plain, compressed and archived files, and cutting them into blocks of whole lines."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

import numpy as np

from udict.base import limits
from udict.base.errors import bad_input
from udict.base.progress import Advance, Reporter

BLOCK_BYTES = 4 * 2**20
WEB_PAGE = re.compile(rb"\s*<(!doctype\s|html[\s>]|\?xml\s|head>)", re.IGNORECASE)
ZIP_MAGIC = b"PK\x03\x04"


def _open_zstd(stream: Any) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(stream, "zstd")


_DECOMPRESSORS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b\x08",): gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
    (b"\x28\xb5\x2f\xfd",): _open_zstd,
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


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
        _check_expansion(name, unpacked_bytes, packed_bytes)

    source: io.BufferedReader[Any] = io.BufferedReader(_Counted(stream, name, count_packed), 2**16)
    start = source.peek(16)
    for magic, decompress in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return io.BufferedReader(_Counted(decompress(source), name, count_unpacked), 2**16)
    return source


def _check_expansion(name: str, unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > max(limits.EXPANSION_FLOOR, limits.EXPANSION * packed_bytes):
        raise bad_input(name, None, f"it unpacks to more than {limits.EXPANSION} times its size, which is the limit")


@dataclass(frozen=True)
class Member:
    """A file, alone, in a folder or in a zip archive."""

    path: Path  # of the file, or of its archive
    inner: str = ""  # its name in the archive
    size: int = 0
    # The members of an archive share its open index, which is slow to read where they are thousands.
    archive: zipfile.ZipFile | None = field(default=None, compare=False, repr=False)

    @property
    def name(self) -> str:
        return PurePosixPath(self.inner).name if self.inner else self.path.name

    @property
    def parent(self) -> str:
        return PurePosixPath(self.inner).parent.name if self.inner else self.path.parent.name

    def __str__(self) -> str:
        return f"{self.path}: {self.inner}" if self.inner else str(self.path)

    @contextmanager
    def open(self, advance: Advance = lambda size: None) -> Iterator[io.BufferedReader]:
        """The unpacked content. `advance` is told of `size` bytes in all."""
        with ExitStack() as stack:
            if self.inner:
                with _zip_errors(self.path):
                    archive = self.archive or stack.enter_context(zipfile.ZipFile(self.path))
                    entry = archive.getinfo(self.inner)
                    _check_expansion(str(self), entry.file_size, entry.compress_size)
                    stream = stack.enter_context(archive.open(entry))
            else:
                stream = stack.enter_context(self.path.open("rb"))
            yield unpacked(stream, str(self), advance)

    @contextmanager
    def open_with_progress(self, reporter: Reporter, activity: str = "Reading") -> Iterator[io.BufferedReader]:
        with reporter.task(f"{activity} {self.name}", self.size) as advance, self.open(advance) as stream:
            yield stream


def refuse_web_page(start: bytes | bytearray, name: str) -> None:
    if WEB_PAGE.match(start):
        raise bad_input(name, 1, "this is a web page, probably an error page; download the file again")


def is_zip(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(4) == ZIP_MAGIC


def members(path: Path) -> list[Member]:
    """The files in a folder or a zip archive, without hidden ones; or the file itself."""
    if not path.exists():
        raise bad_input(path, None, "there is no such file or folder")
    if path.is_dir():
        files = [file for file in sorted(path.rglob("*")) if not _is_hidden(file.relative_to(path))]
        return [Member(file, size=file.stat().st_size) for file in files if file.is_file()]
    if is_zip(path):
        with _zip_errors(path):
            archive = zipfile.ZipFile(path)  # it closes with its last member
        entries = [entry for entry in archive.infolist() if not _is_hidden(PurePosixPath(entry.filename))]
        return [Member(path, entry.filename, entry.file_size, archive) for entry in entries if not entry.is_dir()]
    return [Member(path, size=path.stat().st_size)]


def _is_hidden(path: PurePath) -> bool:
    """Tools keep their own files in hidden folders, under names like those of the data."""
    return any(part.startswith(".") and part != ".." for part in path.parts)


def only_member(path: Path, content: str) -> Member:
    """The file itself, or the one file that its archive holds beside a licence or a note."""
    if path.is_dir():
        raise bad_input(path, None, f"this is a folder; name the file that holds the {content}")
    found = members(path)
    if len(found) > 1:
        found = [member for member in found if not member.name.upper().startswith(("README", "LICEN"))]
    text = [member for member in found if member.name.endswith(".vec")]
    if len(text) == 1:
        found = text  # fastText ships its text file beside the binary model
    if len(found) != 1:
        listing = ", ".join(member.name for member in found[:5])
        raise bad_input(
            path, None, f"the archive holds {len(found)} files ({listing}); unpack the one with the {content}"
        )
    return found[0]


@contextmanager
def _zip_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError, ValueError, OSError) as error:
        if isinstance(error, PermissionError):
            raise
        raise bad_input(path, None, f"the zip archive is cut off, damaged or locked ({error})") from None


@dataclass(frozen=True)
class Block:
    data: bytes  # whole lines; only a file's last may lack its line feed
    first_line: int
    lines: int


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
        yield Block(b"".join(parts), first_line, lines)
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
