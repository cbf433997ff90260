"""A local path for whatever a user names as a source."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from udict.api.home.home import Home
from udict.base.urls import is_url
from udict.formats.addresses import Address


@contextmanager
def fetched(home: Home, location: str | Path | Address, *, recheck: bool = False) -> Iterator[Path]:
    """The absolute path of a file or folder, or of the whole download of a URL.

    Read it inside the block. A download counts as cached only if the block ends well; otherwise it is kept, and
    compared with the server's file before its next use. With `recheck`, a cached one is compared too.
    """
    if not isinstance(location, Address) and not is_url(location):
        yield Path(location).absolute()
        return
    download = home.download(location if isinstance(location, Address) else Address(str(location)))
    if recheck:
        download.recheck()
    with download.reading():
        yield download.whole()
