"""Cached downloads that resume, and that go only as far as they are read."""

import io
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

import requests
from urllib3.exceptions import HTTPError

from udict.addresses import Address, without_secrets
from udict.errors import UdictError
from udict.files import checksum, file_checksum
from udict.locks import exclusive
from udict.readers.streams import WEB_PAGE
from udict.reporting import Reporter

ATTEMPTS = 6  # in a row, none of which got further than the one before
FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 60
_TIMEOUT_SECONDS = 30
_BLOCK = 2**18


class _Transient(Exception):
    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


class Download:
    """One address and its place in the cache."""

    def __init__(self, address: Address, cache: Path, reporter: Reporter, *, offline: bool) -> None:
        self._address, self._reporter, self._offline = address, reporter, offline
        self._url, _, self._sha256 = address.url.partition("#sha256=")
        self.shown = without_secrets(self._url)
        name = re.sub(r"[^\w.-]", "_", unquote(self.shown.rpartition("/")[2])).lstrip(".")[-100:]
        self._folder = cache / checksum([address.url.encode()])[:16]
        self.path = self._folder / (name or "download")
        self._part = self._folder / ".part"
        self._version = self._folder / ".version"  # the server's ETag or date for the bytes in the part

    def whole(self) -> Path:
        """The complete file."""
        if not self.path.exists():
            with self.open() as stream:
                while stream.read(_BLOCK):
                    pass
        return self.path

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """A stream of the file: from the cache as far as that goes, then from the server."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with exclusive(self._folder / ".lock", self._reporter, f"downloading {self.shown}"), ExitStack() as stack:
            blocks = self._blocks(stack)
            yield io.BufferedReader(_Joined(blocks), _BLOCK)
            if self._sha256:  # a checksum can only be checked on the whole
                for _ in blocks:
                    pass

    def _forget(self) -> None:
        for path in (self.path, self._part, self._version):
            path.unlink(missing_ok=True)

    def _blocks(self, stack: ExitStack) -> Iterator[bytes]:
        complete = self.path.exists()
        cached: IO[bytes] = self.path.open("rb") if complete else self._part.open("a+b")
        stack.enter_context(cached)
        cached.seek(0)
        yield from iter(lambda: cached.read(_BLOCK), b"")
        if complete:
            return
        if self._offline:
            raise UdictError(f"{self.shown} is not in the cache and --offline is on; give a local file, or go online.")
        size = f" ({self._address.size})" if self._address.size else ""
        self._reporter.say(f"{'Resuming' if cached.tell() else 'Downloading'} {self.shown}{size}")
        advance = None
        for block, total in self._fetch_with_retries(cached):
            if advance is None:
                advance = stack.enter_context(self._reporter.task(f"Downloading {self.path.name}", total))
                advance(cached.tell())
            cached.write(block)
            advance(len(block))
            yield block
        cached.close()
        if self._sha256 and (found := file_checksum(self._part)) != self._sha256.lower():
            self._forget()
            raise self._failure(f"its SHA-256 checksum is {found}, not {self._sha256}, so it was discarded")
        self._part.replace(self.path)

    def _fetch_with_retries(self, part: IO[bytes]) -> Iterator[tuple[bytes, int | None]]:
        failures = 0
        while True:
            start = part.tell()
            try:
                yield from self._fetch(start)
                return
            except (_Transient, requests.ConnectionError, requests.Timeout, HTTPError) as error:
                failures = 1 if part.tell() > start else failures + 1
                if failures >= ATTEMPTS:
                    cause = error if isinstance(error, _Transient) else "the connection failed"
                    raise self._failure(f"{cause} ({ATTEMPTS} tries)") from None
                pause = max(getattr(error, "pause", 0), FIRST_PAUSE_SECONDS * 2 ** (failures - 1))
                time.sleep(min(pause, _LONGEST_PAUSE_SECONDS))
            except requests.RequestException as error:  # its text would repeat the URL, password and all
                raise self._failure(f"the address is not usable ({type(error).__name__})") from None

    def _fetch(self, start: int) -> Iterator[tuple[bytes, int | None]]:
        """The blocks from byte `start` on, each with the file's size where the server tells it."""
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        with requests.get(self._url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            status, answer = response.status_code, response.headers
            if status == 416 and answer.get("Content-Range", f"/{start}").endswith(f"/{start}"):
                return
            if status in (408, 429) or status >= 500:
                wait = answer.get("Retry-After", "")
                raise _Transient(f"the server answered {status}", int(wait) if wait.isdecimal() else 0)
            if status not in (200, 206, 416):
                raise self._failure(f"the server answered {status}")
            length = answer.get("Content-Length", "")
            first = re.match(r"bytes (\d+)-", answer.get("Content-Range", "")) if status == 206 else None
            position = int(first[1]) if first else 0  # a server may ignore the range, and start again from 0
            total = position + int(length) if length.isdecimal() else None
            version = f"{answer.get('ETag') or answer.get('Last-Modified')} {total}"
            if start and (status == 416 or position > start or version != self._version.read_text()):
                self._forget()
                raise self._failure("the file has changed on the server; run the command again to start afresh")
            if not start:
                self._version.write_text(version)
            while block := response.raw.read1(_BLOCK):
                if not position and WEB_PAGE.match(block):
                    raise self._failure("the server sent a web page instead")
                fresh = block[max(start - position, 0) :]
                position += len(block)
                if fresh:
                    yield fresh, total
            if total and position < total:
                raise _Transient("the connection was dropped")

    def _failure(self, cause: str) -> UdictError:
        elsewhere = self._address.elsewhere or "fetch it another way and give its path"
        return UdictError(f"Cannot download {self.shown}: {cause}; {elsewhere}.")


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
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
