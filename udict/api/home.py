"""A user's data: the database, and the folder with the files that it refers to."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sqlalchemy import Connection

from udict import model_files
from udict.addresses import Address
from udict.errors import UdictError, excerpt
from udict.files import SCRATCH_PREFIX, checksum, discard, file_checksum, new_file, scratch_folder
from udict.model import Model
from udict.reporting import QUIET, Reporter
from udict.vectors import Vectors
from udict_db import Store, StoreError, runs
from udict_db import vectors as vector_sets

if TYPE_CHECKING:
    from udict.download import Download

# Stored files carry this time. Any write changes it, so a read has to hash only what was touched since.
_SEAL = 1_000_000_000
_ABANDONED_SECONDS = 24 * 3600


class Home:
    """Where udict keeps its data.

    path: the folder; by default UDICT_HOME, or else the user's data folder.
    db: a database URL; by default UDICT_DB, or else an SQLite file in the folder.
    offline: never download.
    """

    def __init__(
        self,
        path: str | Path | None = None,
        db: str | None = None,
        *,
        offline: bool = False,
        reporter: Reporter = QUIET,
    ) -> None:
        if not (path := path or os.environ.get("UDICT_HOME")):
            import platformdirs

            path = platformdirs.user_data_path("udict", appauthor=False)
        self.path = Path(path).expanduser().absolute()
        self.offline, self.reporter = offline, reporter
        self._db = (os.environ.get("UDICT_DB") if db is None else db) or self.path / "udict.db"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        if store := vars(self).pop("store", None):
            store.close()

    @cached_property
    def store(self) -> Store:
        self.path.mkdir(parents=True, exist_ok=True)
        with _user_errors():
            return Store(self._db, lambda: self.reporter.say("Waiting for another udict to finish writing"))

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
        from udict.download import Download

        return Download(address, self.path / "downloads", self.reporter, offline=self.offline)

    def folder(self, kind: str, name: str = "") -> Path:
        """The folder of the `vectors` or `models` with the checksum `name`."""
        return self.path / "data" / self.store.identity / kind / name

    def open_vectors(self, name: str) -> Vectors:
        if fault := self.fault("vectors", name):
            raise UdictError(f"The vectors in {self.folder('vectors', name)} are {fault}; ingest their file again.")
        return Vectors.open(self.folder("vectors", name), name)

    def open_model(self, name: str) -> Model:
        if fault := self.fault("models", name):
            raise UdictError(f"The model in {self.folder('models', name)} is {fault}; delete its run and train again.")
        return model_files.read_model(self.folder("models", name), lambda _, vectors: self.open_vectors(vectors))

    def keep_vectors(self, vectors: Vectors) -> str:
        return self._keep("vectors", vectors.checksum, vectors.save)

    def keep_model(self, contents: dict[str, bytes]) -> str:
        def save(folder: Path) -> None:
            for file, content in contents.items():
                with new_file(folder / file) as stream:
                    stream.write(content)

        return self._keep("models", checksum(contents.values()), save)

    def fault(self, kind: str, name: str, *, thorough: bool = False) -> str | None:
        """`missing`, `altered` or None. Unless `thorough`, files that nobody has written to are not hashed."""
        folder = self.folder(kind, name)
        files = [folder / file for file in (Vectors.FILES if kind == "vectors" else model_files.FILES)]
        if not all(file.is_file() for file in files):
            return "missing"
        files += [file for file in folder.glob("*.npy") if file not in files]  # subwords
        if not thorough and all(file.stat().st_mtime == _SEAL for file in files):
            return None
        try:
            sound = name == (Vectors.open(folder).checksum if kind == "vectors" else file_checksum(*files))
        except UdictError:
            sound = False
        with suppress(OSError):  # a read-only copy is hashed each time
            for file in files:
                os.utime(file, (_SEAL, _SEAL) if sound else None)
        return None if sound else "altered"

    def tidy(self) -> None:
        """Delete the files that nothing refers to, and what killed processes left behind."""
        with self.write() as connection:
            in_use = {"vectors": vector_sets.checksums_in_use(connection), "models": runs.models_in_use(connection)}
            for kind, names in in_use.items():
                for path in list(self.folder(kind).glob("*")):
                    if path.name not in names:
                        discard(path)
                        for cached in self.cache.glob(f"arrays/{path.name[:16]}-*"):
                            discard(cached)
            for path in list(self.cache.glob(f"{SCRATCH_PREFIX}*")):
                if path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    discard(path)

    def _keep(self, kind: str, name: str, save: Callable[[Path], None]) -> str:
        if self.fault(kind, name):
            with scratch_folder(self.folder(kind)) as scratch:
                save(scratch)
                for file in scratch.iterdir():
                    os.utime(file, (_SEAL, _SEAL))
                discard(self.folder(kind, name))
                scratch.rename(self.folder(kind, name))
        return name


def checked_name(kind: str, name: str, reserved: str = "") -> str:
    """A name that a user gave. It is only ever a value in the database, never a path."""
    if not 0 < len(name) <= 200 or name != name.strip() or not name.isprintable() or set(name) & set(reserved):
        also = f", and no {' or '.join(reserved)}" if reserved else ""
        raise UdictError(
            f"{excerpt(name)} cannot name a {kind}; use 1 to 200 printable characters, with no space at an end{also}."
        )
    return name


@contextmanager
def _user_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:
        raise UdictError(str(error)) from None
