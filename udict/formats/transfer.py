"""One HTTP request for a file from some byte on, and what the answer proves about that file."""

import json
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain

import requests
from urllib3.exceptions import HTTPError

from udict.base.errors import excerpt
from udict.formats.readers.recognising import format_of

BLOCK_BYTES = 2**18
_TIMEOUT_SECONDS = 30


class TransferError(Exception):
    """The server did not give the file. The text is a clause for a message, and never holds the URL."""


class Interrupted(TransferError):
    """A failure that may pass. `pause` is how many seconds the server asked to be left alone."""

    def __init__(self, cause: str, pause: int = 0) -> None:
        super().__init__(cause)
        self.pause = pause


class Unreachable(Interrupted):
    """A failure that waiting seldom cures."""


@dataclass(frozen=True)
class Version:
    """What tells one state of a file from another. A server may leave out either part, in any of its answers."""

    tag: str | None = None  # the ETag, or else the date
    size: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Version":
        tag, _, size = text.rpartition(" ")
        return cls(None if tag in ("", "None") else tag, _number(size))

    def __str__(self) -> str:
        return f"{self.tag} {self.size}"

    def contradicts(self, other: "Version") -> bool:
        parts = ((self.tag, other.tag), (self.size, other.size))
        return any(ours is not None and theirs is not None and ours != theirs for ours, theirs in parts)

    def completed_by(self, other: "Version") -> "Version":
        return Version(self.tag or other.tag, self.size or other.size)


@dataclass(frozen=True)
class Answer:
    start: int  # of the blocks in the file; a server may ignore the range, and begin at 0
    blocks: Iterator[bytes]
    version: Version
    marks_its_end: bool  # if not, a dropped connection looks like the end of the file

    def read(self, size: int) -> bytes:
        """The first `size` bytes, or all if there are fewer."""
        content = bytearray()
        for block in self.blocks:
            content += block
            if len(content) >= size:
                break
        return bytes(content[:size])


@contextmanager
def request(url: str, start: int) -> Iterator[Answer]:
    """Ask for the bytes from `start` on. Any failure, also while the answer is read, is a `TransferError`."""
    headers = {"Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    try:
        with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            yield _checked(_answer(response, start), url)
    except (requests.ConnectionError, requests.Timeout, HTTPError) as error:
        raise _connection_failure(error) from None
    except requests.RequestException as error:  # its text would repeat the URL, password and all
        raise TransferError(f"the address is not usable ({type(error).__name__})") from None


def error_page(beginning: bytes, url: str) -> str | None:
    """What a body is, if it is a server's message in place of the file. It could pass for a list of pairs."""
    if format_of(beginning) == "web":
        return "a web page"
    if _is_json_object(beginning) and "json" not in url.lower():
        return f"the message {excerpt(beginning.strip())}"
    return None


def _is_json_object(content: bytes) -> bool:
    try:
        return content.lstrip().startswith(b"{") and isinstance(json.loads(content), dict)
    except (ValueError, RecursionError):
        return False


def _checked(answer: Answer, url: str) -> Answer:
    """The answer, unless it is a failure that came with status 200."""
    if answer.start:
        return answer
    beginning = next(answer.blocks, b"")
    if not beginning and not answer.marks_its_end:
        raise Interrupted("the connection was dropped")
    if not beginning:
        raise TransferError("the server sent an empty file")
    if page := error_page(beginning, url):
        raise TransferError(f"the server sent {page} instead")
    return replace(answer, blocks=chain([beginning], answer.blocks))


def _answer(response: requests.Response, start: int) -> Answer:
    status = response.status_code
    headers = response.headers
    content_range = headers.get("Content-Range", "")
    size = _number(content_range.rpartition("/")[2])
    if status == 416:  # the file has nothing from `start` on
        return Answer(start, iter(()), Version(size=start if size is None else size), marks_its_end=True)
    if status in (408, 429) or status >= 500:
        raise Interrupted(f"the server answered {status}", _number(headers.get("Retry-After", "")) or 0)
    if status not in (200, 206):
        raise TransferError(f"the server answered {status}")

    first_byte = re.match(r"bytes (\d+)-", content_range) if status == 206 else None
    position = int(first_byte[1]) if first_byte else 0
    length = _number(headers.get("Content-Length", ""))
    if size is None and length is not None:
        size = position + length
    version = Version(headers.get("ETag") or headers.get("Last-Modified"), size)
    # Unlike `read`, `read1` hands over the bytes that came before a connection dropped.
    blocks = iter(lambda: response.raw.read1(BLOCK_BYTES), b"")
    return Answer(position, blocks, version, marks_its_end=size is not None or response.raw.chunked)


def _connection_failure(error: BaseException) -> Interrupted:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, socket.gaierror):
            return Unreachable("the server's name was not found, so check the address and the network")
        if isinstance(cause, ssl.SSLCertVerificationError):
            return Unreachable("the server's certificate is not trusted")
        cause = cause.__cause__ or cause.__context__
    return Interrupted("the connection failed")


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() else None
