"""Writing files so that nobody ever sees half of one, and naming them by their content."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from udict.errors import UdictError

SCRATCH_PREFIX = ".partial-"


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


@contextmanager
def new_file(path: Path, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """A stream whose content takes the place of `path` once the block has ended well."""
    if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise UdictError(f"Cannot write {path}: the folder {path.parent} does not exist.")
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
