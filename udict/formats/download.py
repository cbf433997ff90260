"""Cached downloads that resume, and that go only as far as they are read.

A copy counts as cached once its reader has accepted it. A reader's refusal may be the copy's fault or the user's, so
such a copy is neither trusted nor deleted: its next use compares it with the server's file, which costs little.
"""

import io
import re
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from udict.base.errors import UdictError
from udict.base.files import checksum, file_checksum
from udict.base.locks import exclusive
from udict.base.progress import Reporter
from udict.base.urls import without_secrets
from udict.formats.addresses import Address
from udict.formats.transfer import (
    BLOCK_BYTES,
    Answer,
    Interrupted,
    TransferError,
    Unreachable,
    Version,
    error_page,
    request,
)

# Tries in a row that get no further. Their pauses add up to five minutes, because the Web Archive throttles a client
# by refusing its connections for minutes.
ATTEMPTS = 11
FIRST_PAUSE_SECONDS = 1.0
_ATTEMPTS_IF_UNREACHABLE = 3
_LONGEST_PAUSE_SECONDS = 60
_LONGEST_REQUESTED_PAUSE_SECONDS = 300
_SAMPLE_BYTES = 2**18  # at each end of a copy, to compare with the server's file


class _Spoilt(TransferError):
    """The bytes that were fetched so far are of no use."""


class Download:
    """One address and its place in the cache."""

    def __init__(self, address: Address, cache: Path, reporter: Reporter, *, offline: bool) -> None:
        self._address = address
        self._reporter = reporter
        self._offline = offline
        self._url, _, self._sha256 = address.url.partition("#sha256=")
        self.shown = without_secrets(self._url)
        name = re.sub(r"[^\w.-]", "_", unquote(self.shown.rpartition("/")[2])).lstrip(".")[-100:]
        self._folder = cache / checksum([address.url.encode()])[:16]
        self.path = self._folder / (name or "download")
        self._part = self._folder / ".part"
        self._version = self._folder / ".version"  # of the server's file that the copy is of
        self._accepted = self._folder / ".accepted"  # exists while the copy counts as cached
        self._wants_check = False
        self._was_checked = False
        self._in_doubt = False  # the copy is in use, though the server could not be asked about it

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The block in which a reader takes `whole` or `open`. The copy counts as cached if the block ends well."""
        try:
            yield
        except Exception:
            self._accepted.unlink(missing_ok=True)
            raise
        if not self._in_doubt:
            self._accepted.touch()

    def recheck(self) -> None:
        """Have a cached copy compared with the server's file, which may have been corrected since."""
        self._wants_check = not self._offline

    def whole(self) -> Path:
        """The complete file."""
        if not (self.path.exists() and self._is_trusted()):
            with self.open() as stream:
                while not self.path.exists() and stream.read(BLOCK_BYTES):
                    pass
        return self.path

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """A stream of the file: from the cache as far as that goes, then from the server."""
        with exclusive(self._folder / ".lock", self._reporter, f"downloading {self.shown}"):
            if not self._is_trusted():
                self._check_copy()
            with closing(self._blocks()) as blocks:
                yield io.BufferedReader(_Joined(blocks), BLOCK_BYTES)
                if self._sha256 and not self.path.exists():  # a checksum can only be checked on the whole
                    for _ in blocks:
                        pass

    @property
    def _copy(self) -> Path:
        return self.path if self.path.exists() else self._part

    def _is_trusted(self) -> bool:
        passed_its_checksum = bool(self._sha256) and self.path.exists()
        return self._was_checked or passed_its_checksum or (self._accepted.exists() and not self._wants_check)

    def _check_copy(self) -> None:
        """Discard a copy that differs from the server's file."""
        self._was_checked = True
        if not self._copy.exists():
            return
        with self._copy.open("rb") as copy:
            beginning = copy.read(BLOCK_BYTES)
        if not beginning or error_page(beginning, self._url):
            self._forget()
            return
        if self._offline:
            self._in_doubt = True
            return
        try:
            if self._copy_differs():
                self._reporter.say(f"The earlier download of {self.shown} differs from the server's file")
                self._forget()
        except TransferError as error:
            self._reporter.say(f"The earlier download of {self.shown} is used unchecked: {error}")
            self._in_doubt = True

    def _copy_differs(self) -> bool:
        size = self._copy.stat().st_size
        is_whole = self.path.exists()
        known = self._known_version()
        expected = Version(known.tag, size) if is_whole else known
        for start in sorted({0, max(size - _SAMPLE_BYTES, 0)}):
            with request(self._url, start) as answer, self._copy.open("rb") as copy:
                if answer.version.contradicts(expected):
                    return True
                if answer.start != start:
                    # The end is out of reach, so only a stated size can show that a whole copy is not cut short.
                    return is_whole and answer.version.size is None
                copy.seek(start)
                sample = copy.read(_SAMPLE_BYTES)
                beyond = 1 if is_whole and copy.tell() == size else 0  # a byte that only a longer file has
                if answer.read(len(sample) + beyond) != sample:
                    return True
        return False

    def _known_version(self) -> Version:
        return Version.parse(self._version.read_text("utf-8")) if self._version.exists() else Version()

    def _forget(self) -> None:
        """Delete the copy. It must be closed, since Windows does not delete an open file."""
        for path in (self._accepted, self.path, self._part, self._version):
            path.unlink(missing_ok=True)

    def _blocks(self) -> Generator[bytes]:
        if self._copy.exists():
            with self._copy.open("rb") as copy:
                yield from iter(lambda: copy.read(BLOCK_BYTES), b"")
        if self.path.exists():
            return
        if self._offline:
            raise UdictError(f"{self.shown} is not in the cache and --offline is on; give a local file, or go online.")
        try:
            yield from self._extend_part()
            self._check_part()
        except TransferError as error:
            if isinstance(error, _Spoilt):
                self._forget()
            elsewhere = self._address.elsewhere or "fetch it another way and give its path"
            raise UdictError(f"Cannot download {self.shown}: {error}; {elsewhere}.") from None
        self._part.replace(self.path)

    def _extend_part(self) -> Iterator[bytes]:
        """The rest of the file, each block of which is added to the part."""
        self._accepted.unlink(missing_ok=True)
        with self._part.open("ab") as part, ExitStack() as progress:
            size = f" ({self._address.size})" if self._address.size else ""
            self._reporter.say(f"{'Resuming' if part.tell() else 'Downloading'} {self.shown}{size}")
            advance = None
            for block in self._fetch_with_retries(part):
                if advance is None:
                    task = self._reporter.task(f"Downloading {self.path.name}", self._known_version().size)
                    advance = progress.enter_context(task)
                    advance(part.tell())
                part.write(block)
                part.flush()
                advance(len(block))
                yield block

    def _check_part(self) -> None:
        if self._sha256 and not self._part_has_the_checksum():
            found = file_checksum(self._part)
            raise _Spoilt(f"its SHA-256 checksum is {found}, not {self._sha256}, so it was discarded")

    def _part_has_the_checksum(self) -> bool:
        return bool(self._sha256) and file_checksum(self._part) == self._sha256.lower()

    def _fetch_with_retries(self, part: IO[bytes]) -> Iterator[bytes]:
        failures = 0
        while True:
            start = part.tell()
            try:
                with request(self._url, start) as answer:
                    yield from self._new_blocks(answer, start)
            except Interrupted as error:
                failures = 1 if part.tell() > start else failures + 1
                self._wait_or_give_up(error, failures)
                continue
            # An end that nothing proves may be a dropped connection, so ask for more until no more comes.
            if answer.marks_its_end or part.tell() == start or self._part_has_the_checksum():
                return

    def _wait_or_give_up(self, error: Interrupted, failures: int) -> None:
        if failures >= (_ATTEMPTS_IF_UNREACHABLE if isinstance(error, Unreachable) else ATTEMPTS):
            raise TransferError(f"{error} ({failures} tries)")
        own_pause = min(FIRST_PAUSE_SECONDS * 2 ** (failures - 1), _LONGEST_PAUSE_SECONDS)
        pause = max(own_pause, min(error.pause, _LONGEST_REQUESTED_PAUSE_SECONDS))
        self._reporter.say(f"{self.shown}: {error}; trying again in {pause:.0f} s")
        time.sleep(pause)

    def _new_blocks(self, answer: Answer, start: int) -> Iterator[bytes]:
        """The answer's bytes from byte `start` of the file on."""
        known = self._known_version() if start else Version()
        version = answer.version.completed_by(known)
        has_shrunk = version.size is not None and version.size < start
        if has_shrunk or answer.start > start or answer.version.contradicts(known):
            raise _Spoilt("the file has changed on the server; run the command again to start afresh")
        self._version.write_text(str(version), "utf-8")
        position = answer.start
        for block in answer.blocks:
            fresh = block[max(start - position, 0) :]
            position += len(block)
            if fresh:
                yield fresh
        if position < (version.size or start):
            raise Interrupted("the connection was dropped")


class _Joined(io.RawIOBase):
    """Blocks of bytes as one readable stream."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        return size
