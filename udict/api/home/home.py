"""A user's data: the database, and the folder with the files that it refers to."""

import os
import platform
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sqlalchemy import Connection

from udict.api.home.folders import KINDS, Save, StoredFolder
from udict.base.errors import UdictError, excerpt
from udict.base.files import SCRATCH_PREFIX, checksum, discard
from udict.base.progress import QUIET, Reporter
from udict.base.text import path_text
from udict.data.vectors import Vectors
from udict.formats.addresses import Address
from udict.model import files as model_files
from udict.model.data import ModelData
from udict_db import Store, StoreError, stored_files
from udict_db.stored_files import Place, Stamps

if TYPE_CHECKING:
    from udict.formats.download import Download

_ABANDONED_SECONDS = 24 * 3600


class Home:
    """Where udict keeps its data.

    path: the folder; by default UDICT_HOME, or else the user's data folder.
    db: a database URL; by default UDICT_DB, or else an SQLite file in the folder.
    offline: never download; by default as UDICT_OFFLINE says.
    """

    def __init__(
        self,
        path: str | Path | None = None,
        db: str | None = None,
        *,
        offline: bool | None = None,
        reporter: Reporter = QUIET,
    ) -> None:
        self.path = Path(path or os.environ.get("UDICT_HOME") or _user_data_folder()).expanduser().absolute()
        self.offline = _offline_by_environment() if offline is None else offline
        self.reporter = reporter
        self._store: Store | None = None
        self._db = (os.environ.get("UDICT_DB") if db is None else db) or self.path / "udict.db"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._store:
            self._store.close()
        self._store = None

    @property
    def store(self) -> Store:
        if self._store is None:
            self.path.mkdir(parents=True, exist_ok=True)
            with _user_errors():
                self._store = Store(self._db, lambda: self.reporter.say("Waiting for another udict to finish writing"))
            if self._store.was_upgraded:
                with self.write() as connection:
                    self._record_unrecorded(connection, stored_files.in_use(connection))
        return self._store

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with _user_errors(), self.store.read() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Files are added only inside one, so that `tidy` never sees them without their rows."""
        with _user_errors(), self.store.write() as connection:
            yield connection

    @property
    def cache(self) -> Path:
        """Everything in this folder can be computed again."""
        return self.path / "cache"

    def download(self, address: Address) -> "Download":
        from udict.formats.download import Download

        return Download(address, self.path / "downloads", self.reporter, offline=self.offline)

    def folder(self, kind: str, name: str = "") -> Path:
        """The folder of the `vectors`, `models`, `graphs` or `texts` with the checksum `name`."""
        return self.path / "data" / self.store.identity / kind / name

    def checked_folder(self, kind: str, name: str) -> Path:
        """The same, once its files are known to be there and unaltered."""
        if fault := self.fault(kind, name):
            raise UdictError(f"{KINDS[kind].subject} {self.explain(kind, name, fault)}.")
        return self.folder(kind, name)

    def open_vectors(self, name: str, lang: str = "") -> Vectors:
        return Vectors.open(self.checked_folder("vectors", name), name, lang)

    def open_model(self, name: str) -> ModelData:
        folder = self.checked_folder("models", name)
        return model_files.read_model(folder, lambda lang, vectors: self.open_vectors(vectors, lang))

    def keep(self, kind: str, name: str, save: Save) -> str:
        """Store a folder under its checksum `name`, unless a sound one is there. Call this inside `write`.

        `save` fills an empty folder. Or it is a full one, such as a `scratch_folder(home.cache)`, whose files are
        then taken by renaming. Nothing is hashed: the caller vouches for `name`.
        """
        folder = self._stored(kind, name)
        with self._joined(self.write()) as connection:
            if self.fault(kind, name):
                folder.fill(save)
            stored_files.record(connection, kind, name, self._place, folder.stamps())
        return name

    def keep_vectors(self, vectors: Vectors) -> str:
        """Vectors that were read into a scratch folder of the cache are taken from there."""
        scratch = vectors.folder if vectors.folder and vectors.folder.parent == self.cache else None
        return self.keep("vectors", vectors.checksum, scratch or vectors.save)

    def keep_model(self, contents: dict[str, bytes]) -> str:
        return self.keep("models", checksum(contents.values()), lambda folder: model_files.write(folder, contents))

    def fault(self, kind: str, name: str, *, thorough: bool = False) -> str | None:
        """`missing`, `elsewhere` (in another home), `altered` or None. Only `thorough` hashes untouched files."""
        copies = self._copies(kind, name)
        fault = self._stored(kind, name).fault(copies.values(), thorough=thorough)
        if fault == "missing" and self._other_homes(kind, name):
            return "elsewhere"
        return fault

    def explain(self, kind: str, name: str, fault: str) -> str:
        """A fault with its remedy, as the rest of a sentence that starts with the files."""
        folder = self.folder(kind, name)
        if fault == "elsewhere":
            other = self._other_homes(kind, name)[0]
            return (
                f"lie in another home that shares this database, {other.home} on {other.host}; "
                f"use that one with --home, or copy its {folder.relative_to(self.path)} into {self.path}"
            )
        if fault == "missing" and self._may_be_shared and not self._copies(kind, name):  # 0.1.0 recorded no homes
            return (
                f"are missing in {folder}; if another home that shares this database holds them, use that one "
                f"with --home or copy its data folder into {self.path}, and only otherwise {KINDS[kind].remedy}"
            )
        return f"are {fault} in {folder}; {KINDS[kind].remedy}"

    def tidy(self) -> None:
        """Delete the files that nothing refers to, and what killed processes left behind."""
        with self.write() as connection:
            in_use = stored_files.in_use(connection)
            for kind, names in in_use.items():
                for path in list(self.folder(kind).glob("*")):
                    if path.name not in names:
                        self._stored(kind, path.name).discard()
            for kind, name in stored_files.recorded(connection):
                if name not in in_use[kind]:
                    stored_files.forget(connection, kind, name)
            self._record_unrecorded(connection, in_use)
            for path in list(self.cache.glob(f"{SCRATCH_PREFIX}*")):
                if path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    discard(path)

    def _record_unrecorded(self, connection: Connection, in_use: dict[str, set[str]]) -> None:
        """Take up the sound folders that 0.1.0 stored, or that were copied here."""
        recorded = stored_files.recorded(connection, self._place.home)
        for kind, names in in_use.items():
            for name in names:
                folder = self._stored(kind, name)
                if (kind, name) not in recorded and folder.path.exists() and not self.fault(kind, name):
                    folder.give_true_dates()
                    stored_files.record(connection, kind, name, self._place, folder.stamps())

    @property
    def _place(self) -> Place:
        return Place(platform.node(), path_text(self.path))

    @property
    def _may_be_shared(self) -> bool:
        return not isinstance(self._db, Path)

    def _other_homes(self, kind: str, name: str) -> list[Place]:
        """The homes that hold a folder, as far as can be told from here."""
        if not self._may_be_shared:
            return []
        here = self._place
        inner = self.folder(kind, name).relative_to(self.path)
        others = [place for place in self._copies(kind, name) if place != here]
        return [place for place in others if place.host != here.host or not _is_gone(place.home / inner)]

    def _stored(self, kind: str, name: str) -> StoredFolder:
        return StoredFolder(kind, self.folder(kind, name), self.cache)

    def _copies(self, kind: str, name: str) -> dict[Place, Stamps]:
        with self._joined(self.read()) as connection:
            return stored_files.copies(connection, kind, name)

    def _joined(self, transaction: AbstractContextManager[Connection]) -> AbstractContextManager[Connection]:
        """The write that this thread is in, which a second transaction might wait for; or else `transaction`."""
        writing = self.store.writer
        return transaction if writing is None else nullcontext(writing)


def _user_data_folder() -> Path:
    import platformdirs

    return platformdirs.user_data_path("udict", appauthor=False)


def _offline_by_environment() -> bool:
    """The command line's flag takes the same words."""
    value = os.environ.get("UDICT_OFFLINE", "").strip().lower()
    if value in ("1", "true", "t", "yes", "y", "on"):
        return True
    if value in ("", "0", "false", "f", "no", "n", "off"):
        return False
    raise UdictError(f"UDICT_OFFLINE is {excerpt(value)}; set it to 1 or 0.")


def _is_gone(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:  # another user's home may be closed to this one
        return isinstance(error, FileNotFoundError)
    return False


@contextmanager
def _user_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise UdictError(str(error)) from None
