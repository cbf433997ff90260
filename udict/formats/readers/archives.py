"""The files in a folder, or in a zip or tar archive."""

import io
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from udict.base.errors import bad_input
from udict.base.progress import Advance, Reporter
from udict.formats.readers.streams import check_expansion, unpacked

ZIP_MAGIC = b"PK\x03\x04"
_TAR_MAGIC = slice(257, 262)
_PAPERWORK = ("README", "LICEN", "COPYING", "META.JSON")


@dataclass(frozen=True)
class Member:
    """A file, alone, in a folder or in an archive."""

    path: Path  # of the file, or of its archive
    inner: str = ""  # its name in the archive
    size: int = 0
    # The members of an archive share its open index, which is slow to read where they are thousands.
    archive: zipfile.ZipFile | None = field(default=None, compare=False, repr=False)
    is_in_tar: bool = False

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
            if self.is_in_tar:
                tar = stack.enter_context(_open_tar(self.path))
                stream = _extracted(tar, self.inner)
            elif self.inner:
                with _zip_errors(self.path):
                    archive = self.archive or stack.enter_context(zipfile.ZipFile(self.path))
                    entry = archive.getinfo(self.inner)
                    check_expansion(str(self), entry.file_size, entry.compress_size)
                    stream = stack.enter_context(archive.open(entry))
            else:
                stream = stack.enter_context(self.path.open("rb"))
            yield unpacked(stream, str(self), advance)

    @contextmanager
    def open_with_progress(self, reporter: Reporter, activity: str = "Reading") -> Iterator[io.BufferedReader]:
        with reporter.task(f"{activity} {self.name}", self.size) as advance, self.open(advance) as stream:
            yield stream


def is_zip(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(4) == ZIP_MAGIC


def members(path: Path) -> list[Member]:
    """The files in a folder or an archive, without hidden ones; or the file itself."""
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
    if _is_tar(path):
        with _open_tar(path) as tar:
            packed = [entry for entry in tar if entry.isreg() and not _is_hidden(PurePosixPath(entry.name))]
        return [Member(path, entry.name, entry.size, is_in_tar=True) for entry in packed]
    return [Member(path, size=path.stat().st_size)]


def begins_as_tar(content: io.BufferedReader) -> bool:
    start = content.peek(512)
    return start[_TAR_MAGIC] == b"ustar" and b"\0" in start


def _is_tar(path: Path) -> bool:
    if not path.is_file():
        return False
    with Member(path).open() as content:
        return begins_as_tar(content)


@contextmanager
def _open_tar(path: Path) -> Iterator[tarfile.TarFile]:
    """To be read once, from start to end."""
    try:
        with Member(path).open() as content, tarfile.open(fileobj=content, mode="r|", bufsize=2**16) as tar:
            yield tar
    except tarfile.TarError as error:
        raise bad_input(path, None, f"the tar archive is cut off or damaged ({error}); fetch it again") from None


def _extracted(tar: tarfile.TarFile, name: str) -> IO[bytes]:
    stream = next((tar.extractfile(entry) for entry in tar if entry.name == name and entry.isreg()), None)
    if stream is None:
        raise tarfile.TarError(f"{name} is gone")
    return stream


def _is_hidden(path: PurePath) -> bool:
    """Tools keep their own files in hidden folders, under names like those of the data."""
    return any(part.startswith(".") and part != ".." for part in path.parts)


def only_member(path: Path, content: str, endings: Sequence[str] = ()) -> Member:
    """The file itself, or its archive's one file beside a licence or a note. Of several, the first of the `endings`
    that any has decides."""
    if path.is_dir():
        raise bad_input(path, None, f"this is a folder; name the file that holds the {content}")
    found = members(path)
    if len(found) > 1:
        found = [member for member in found if not member.name.upper().startswith(_PAPERWORK)]
    suitable = ([member for member in found if member.name.lower().endswith(ending)] for ending in endings)
    found = next(filter(None, suitable), found)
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
