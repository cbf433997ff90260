"""One stored folder, which is named by the checksum of its files: whether it is sound, and how it is put in place."""

import json
import os
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from udict.base.errors import UdictError
from udict.base.files import discard, file_checksum, scratch_folder, write_to_cache
from udict.data.vectors import Vectors
from udict.model import files as model_files
from udict_db.stored_files import Stamps

Save = Callable[[Path], None] | Path  # what fills an empty folder, or a full folder to take over

_OLD_SEAL = 10**18  # udict 0.1.0 gave sound files this time, in 2001, and recorded none


@dataclass(frozen=True)
class Kind:
    subject: str
    remedy: str
    required: Collection[str]  # the files that every such folder has


KINDS = {
    "vectors": Kind("The vectors", "ingest their file again", Vectors.FILES),
    "models": Kind("The model's files", "delete the run and train it again", model_files.FILES),
    "graphs": Kind("PanLex's files", "ingest PanLex again with `udict ingest panlex`", ()),
    "texts": Kind("The files", "ingest its file again with `udict ingest text`", ()),
}


@dataclass(frozen=True)
class StoredFolder:
    kind: str
    path: Path
    cache: Path

    def fault(self, recorded: Collection[Stamps], *, thorough: bool = False) -> str | None:
        """`missing`, `altered` or None. Unless `thorough`, files that nobody has written to are not hashed."""
        stamps = self.stamps()
        expected = set(KINDS[self.kind].required).union(*recorded)
        if not stamps or not expected <= stamps.keys():
            return "missing"
        sound = None if thorough else self._known_soundness(stamps, recorded)
        if sound is None:
            sound = self._matches_its_name()
            write_to_cache(self._verdict, _verdict_bytes(stamps, sound))
        return None if sound else "altered"

    def stamps(self) -> Stamps:
        statuses = {file.name: file.stat() for file in self._files() if file.is_file()}
        return {name: (status.st_size, status.st_mtime_ns) for name, status in statuses.items()}

    def fill(self, save: Save) -> None:
        with scratch_folder(self.path.parent) as scratch:
            if isinstance(save, Path):
                for file in list(save.iterdir()):
                    shutil.move(file, scratch)  # a rename, unless the two are on different disks
            else:
                save(scratch)
            discard(self.path)
            scratch.rename(self.path)
        self._verdict.unlink(missing_ok=True)

    def give_true_dates(self) -> None:
        """Date the files of 0.1.0 to the present, since a purge by age would take them."""
        for name, (_, modified) in self.stamps().items():
            if modified == _OLD_SEAL:
                with suppress(OSError):  # another user's file keeps its date, and stays usable
                    os.utime(self.path / name)

    def discard(self) -> None:
        """Delete the folder, and what was computed from it."""
        discard(self.path)
        for part in ("arrays", "verdicts"):
            for cached in list((self.cache / part).glob(f"{self.path.name[:16]}-*")):
                discard(cached)

    def _files(self) -> list[Path]:
        """In the order of the checksum. Hidden files, such as a file manager leaves, are no part of it."""
        if self.kind in ("graphs", "texts"):
            return sorted(self.path.glob("[!.]*"), key=lambda file: file.name)
        required = [self.path / name for name in KINDS[self.kind].required]
        subwords = [file for file in self.path.glob("*.npy") if file not in required]
        return required + subwords

    def _matches_its_name(self) -> bool:
        if self.kind != "vectors":
            return file_checksum(*self._files()) == self.path.name
        try:
            return Vectors.open(self.path).checksum == self.path.name
        except UdictError:
            return False

    # A command that reads writes nothing to the database. What it learns by hashing goes to the cache, so that a
    # home that was copied without its dates is hashed only once.
    @property
    def _verdict(self) -> Path:
        return self.cache / "verdicts" / f"{self.path.name[:16]}-{self.kind}.json"

    def _known_soundness(self, stamps: Stamps, recorded: Collection[Stamps]) -> bool | None:
        with suppress(OSError):
            verdict = self._verdict.read_bytes()
            for sound in (True, False):
                if verdict == _verdict_bytes(stamps, sound):
                    return sound
        if stamps in recorded or all(modified == _OLD_SEAL for _, modified in stamps.values()):
            return True
        return None


def _verdict_bytes(stamps: Stamps, sound: bool) -> bytes:
    return json.dumps({"files": stamps, "sound": sound}, sort_keys=True).encode()
