"""A file, folder or URL that a reader is given. Nothing is fetched before the reader asks for it."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

from udict.api.home.home import Home
from udict.api.ingest.origins import Origin, origin_of
from udict.base.files import scratch_folder
from udict.base.locks import explaining_read_only
from udict.base.urls import is_url, without_secrets
from udict.formats.addresses import Address
from udict.formats.readers.archives import ZIP_MAGIC, Member, begins_as_tar, members, only_member
from udict.formats.readers.streams import unpacked

if TYPE_CHECKING:
    from udict.data.lexicon import Meaning, Source
    from udict.data.volumes import Volumes
    from udict.formats.download import Download


class Input(ExitStack):
    """Read it inside its `with` block.

    A download counts as cached only if the block ends well; otherwise it is kept, and compared with the server's
    file before its next use. With `recheck`, a cached one is compared too, unless it is a public copy's `Address`.
    With `until`, the `scratch` folder outlasts the block, and goes when that stack is closed.
    """

    def __init__(
        self, home: Home, location: str | Path | Address, *, recheck: bool = False, until: ExitStack | None = None
    ) -> None:
        super().__init__()
        self._scratch_keeper = until or self
        self.home = home
        self.is_public = isinstance(location, Address)
        self.location = location.url if isinstance(location, Address) else location
        self.is_remote = self.is_public or is_url(location)
        self._address = location if isinstance(location, Address) else Address(str(location))
        self._recheck = recheck and not self.is_public

    def __str__(self) -> str:
        """As it may be shown or stored."""
        return without_secrets(str(self.location)) if self.is_remote else str(self.path)

    @property
    def file_name(self) -> str:
        return self._download.path.name if self.is_remote else Path(self.location).name

    @cached_property
    def path(self) -> Path:
        """The absolute path of the file or folder, or of the whole download."""
        return self._download.whole() if self.is_remote else Path(self.location).absolute()

    def members(self) -> list[Member]:
        """The files in the folder or archive, or the file itself."""
        return members(self.path)

    @contextmanager
    def open(self, endings: Sequence[str] = ()) -> Iterator[io.BufferedReader]:
        """The unpacked bytes of the one file, with progress. A URL is fetched only as far as it is read.

        `endings` choose among the files of an archive.
        """
        with self.open_download() as stream:
            if stream:
                yield stream
                return
        with only_member(self.path, "data", endings).open_with_progress(self.home.reporter) as stream:
            yield stream

    @contextmanager
    def open_download(self) -> Iterator[io.BufferedReader | None]:
        """The unpacked bytes as they arrive. None for a local file, and for an archive, which is searched."""
        if not self.is_remote:
            yield None
            return
        with self._download.open() as stream:
            content = None if stream.peek(4).startswith(ZIP_MAGIC) else unpacked(stream, str(self))
            yield None if content is None or begins_as_tar(content) else content

    def note(self, text: str) -> None:
        """Tell the user something about this input, such as what was passed over."""
        self.home.reporter.say(f"{self}: {text}")

    @cached_property
    def scratch(self) -> Path:
        """An empty folder, which is removed once the content is stored."""
        with explaining_read_only(self.home.cache):
            return self._scratch_keeper.enter_context(scratch_folder(self.home.cache))

    def lexicon(self, sources: Sequence["Source"], meanings: Iterable["Meaning"]) -> "Volumes":
        """Like `Lexicon.of`, for more meanings than fit in memory. They wait on the disk until they are stored."""
        from udict.data.volumes import Volumes

        return Volumes.of(sources, meanings, Path(mkdtemp(dir=self.scratch)))

    def origin(self, member: Member | None, reading: str | None) -> Origin | None:
        """What the content of this input, or of one of its members, is known by when it comes again."""
        if member and not member.inner and not self.is_remote:
            return origin_of(member.path, reading)
        whole = origin_of(self.location, reading)
        if whole and member and member.inner:
            return Origin(f"{whole.place}: {member.inner}", reading)
        return whole

    @cached_property
    def _download(self) -> "Download":
        download = self.home.download(self._address)
        if self._recheck:
            download.recheck()
        self.enter_context(download.reading())
        return download
