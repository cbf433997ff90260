"""Where a dictionary's file comes from, which is its identity as a source."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from udict.base.files import checksum
from udict.base.text import path_text
from udict.base.urls import is_url, without_secrets


@dataclass(frozen=True)
class Origin:
    """A place that can be read again, so that what it gives then replaces what it gave before."""

    place: str
    reading: str | None = None  # a checksum of a plugin reader's name and options


def origin_of(location: str | Path, reading: str | None = None) -> Origin | None:
    """None for a pipe or a device, whose name says nothing about its content."""
    if is_url(location):
        # A query may choose the file, so it counts; but it may hold a token, so only its checksum is stored.
        query = urlsplit(str(location)).query
        choice = f"?{checksum([path_text(query).encode()])[:16]}" if query else ""
        return Origin(without_secrets(str(location)) + choice, reading)
    path = Path(location).resolve()
    if path.is_relative_to("/dev/fd") or not (path.is_file() or path.is_dir()):
        return None
    return Origin(path_text(path), reading)
