"""Writing files so that nobody ever sees half of one, and naming them by their content."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from udict.base.errors import UdictError

SCRATCH_PREFIX = ".partial-"
STANDARD_OUTPUT = Path("-")
_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(?P<process>[0-9]+)(?:/task/[0-9]+)?)/fd/(?P<number>[0-9]+)")
_MOST_LINKS = 40  # as many as Linux follows


def checksum(parts: Iterable[bytes | memoryview]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()


def file_checksum(*paths: Path) -> str:
    """The SHA-256 of the files' bytes, one after the other."""

    def blocks() -> Iterator[bytes]:
        for path in paths:
            with path.open("rb") as stream:
                yield from iter(lambda: stream.read(2**20), b"")

    return checksum(blocks())


def scratch_name(folder: Path) -> Path:
    return folder / f"{SCRATCH_PREFIX}{os.urandom(8).hex()}"


def is_stream(path: Path) -> bool:
    """Whether the path is `-`, an open descriptor, a pipe or a device, which are written to and never replaced."""
    if path == STANDARD_OUTPUT or _descriptor(path):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


def check_writable(path: Path) -> None:
    """Refuse a path at which `new_file` is sure to fail."""
    if _descriptor(path) and not path.exists():
        raise UdictError(f"Cannot write {path}: that descriptor is not open; redirect it, or name a file.")
    if is_stream(path):
        return
    if path.is_dir():
        raise UdictError(f"Cannot write {path}: it is a folder; name a file.")
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise UdictError(f"Cannot write {path}: the folder {folder} does not exist.")


@contextmanager
def new_file(path: Path, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """A stream whose content takes the place of `path` once the block has ended well, unless that `is_stream`."""
    check_writable(path)
    writing = _written_to(path) if is_stream(path) else _replaced(Path(os.path.realpath(path)), durable=durable)
    with writing as stream:
        yield stream


def write_behind(stream: IO[bytes]) -> None:
    """Send what a long file holds so far on its way to the disk, and free the memory of what has arrived.

    Its next part then uses the same memory again, and little is left to wait for at its end.
    """
    if hasattr(os, "posix_fadvise"):
        with suppress(OSError):  # a pipe takes no advice
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def write_to_cache(path: Path, content: bytes) -> None:
    """Write what can be computed again. Where that fails, as in a read-only home, it will be."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with new_file(path, durable=False) as stream:
            stream.write(content)


def _descriptor(path: Path) -> re.Match[str] | None:
    """The open descriptor that a path such as /dev/stdout leads to.

    Links are followed one at a time, since the last leads on to whatever file the shell opened.
    """
    for _ in range(_MOST_LINKS):
        path = Path(os.path.realpath(path.parent)) / path.name
        if found := _DESCRIPTOR.fullmatch(str(path)):
            return found
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _written_to(path: Path) -> Iterator[IO[bytes]]:
    if sys.stdout:
        sys.stdout.flush()  # what was printed before comes first
    if path == STANDARD_OUTPUT:
        if not hasattr(sys.stdout, "buffer"):
            raise UdictError("Standard output takes no bytes here; name a file instead of -.")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    descriptor = _descriptor(path)
    if descriptor and descriptor["process"] in (None, str(os.getpid())):
        # Opening the path again would start at the file's beginning. A copy goes on where the shell left off.
        stream = os.fdopen(os.dup(int(descriptor["number"])), "wb")
    else:
        stream = path.open("ab") if descriptor else path.open("wb")
    with stream:
        yield stream


@contextmanager
def _replaced(path: Path, *, durable: bool) -> Iterator[IO[bytes]]:
    scratch = scratch_name(path.parent)
    try:
        with scratch.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, scratch)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder, which is removed at the end unless it was renamed."""
    folder = scratch_name(parent)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def discard(path: Path) -> None:
    """Remove a file or a folder. A folder loses its name first, so that no half of it stays in use."""
    if path.is_dir():
        shutil.rmtree(path.rename(scratch_name(path.parent)), ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
