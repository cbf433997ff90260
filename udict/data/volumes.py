"""A lexicon that waits on the disk in parts, so that the largest dictionary takes no more memory than a small one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import orjson
import pyarrow as pa
import pyarrow.feather

from udict.base.files import checksum
from udict.data.lexicon import Lexicon, Meaning, Source

_TABLES = ("expressions", "meanings", "denotations", "glosses", "parts")
WORDS_PER_VOLUME = 400_000


@dataclass(frozen=True)
class Volumes:
    sources: Sequence[Source]
    folder: Path
    count: int
    size: int  # meanings
    spoken: Sequence[str]  # the languages, as they first appear
    content: str  # a checksum of the meanings

    @classmethod
    def of(cls, sources: Sequence[Source], meanings: Iterable[Meaning], folder: Path) -> "Volumes":
        """`folder` must be empty, and last until they are stored."""
        checksums = []
        size = 0
        spoken: dict[str, None] = {}
        for number, batch in enumerate(_batches(meanings)):
            volume = Lexicon.of(sources, batch)
            for name in _TABLES:
                pyarrow.feather.write_feather(getattr(volume, name), folder / f"{number}.{name}", "lz4")
            checksums.append(checksum([orjson.dumps(batch)]))
            size += volume.size
            spoken |= dict.fromkeys(volume.expressions["language"].unique().to_pylist())
        return cls(sources, folder, len(checksums), size, list(spoken), checksum(map(str.encode, checksums)))

    def volumes(self) -> Iterator[Lexicon]:
        for number in range(self.count):
            tables: list[pa.Table] = [pyarrow.feather.read_table(self.folder / f"{number}.{name}") for name in _TABLES]
            yield Lexicon(self.sources, *tables)

    def languages(self) -> set[str]:
        return set(self.spoken)

    def with_checksums(self) -> "Volumes":
        content = checksum([ascii((self.sources, self.content)).encode()])
        return replace(self, sources=[replace(source, checksum=source.checksum or content) for source in self.sources])


AnyLexicon = Lexicon | Volumes


def _batches(meanings: Iterable[Meaning]) -> Iterator[list[Meaning]]:
    batch = []
    words = 0
    for meaning in meanings:
        batch.append(meaning)
        words += len(meaning.words)
        if words >= WORDS_PER_VOLUME:
            yield batch
            batch = []
            words = 0
    if batch:
        yield batch
