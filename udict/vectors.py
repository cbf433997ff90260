"""Words with their vectors."""

import mmap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from udict.errors import UdictError
from udict.files import checksum, new_file

if TYPE_CHECKING:
    from udict.retrieval.spelling import Spellings

Floats = NDArray[np.floating]
Rows = NDArray[np.integer]
MISSING = -1


def fold(word: str) -> str:
    """The form in which words that differ only by letter case or by the encoding of accents are equal."""
    return unicodedata.normalize("NFC", word.lower())


@dataclass(eq=False)
class Vectors:
    """Distinct words, commonest first, and one float32 row for each."""

    FILES: ClassVar = ("words.txt", "matrix.npy")

    words: Sequence[str]
    matrix: Floats
    folder: Path | None = None  # where they were opened from

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the folder to map, not a copy of the matrix."""
        return (Vectors.open, (self.folder, self.checksum)) if self.folder else (Vectors, (self.words, self.matrix))

    def __len__(self) -> int:
        return len(self.words)

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def head(self, count: int) -> "Vectors":
        """The `count` commonest words."""
        if count >= len(self):
            return self
        part = Vectors(self.words[:count], self.matrix[:count])
        part.spellings = self.spellings
        return part

    def find(self, words: Iterable[str], *, fold_case: bool = True) -> Rows:
        """Each word's row, or MISSING. A word that is absent as written takes the commonest that folds like it."""
        exact = self._rows
        if not fold_case:
            return np.array([exact.get(word, MISSING) for word in words], np.int64)
        rows = [exact[word] if word in exact else self._folded_rows.get(fold(word), MISSING) for word in words]
        return np.array(rows, np.int64)

    @cached_property
    def spellings(self) -> "Spellings":
        from udict.retrieval.spelling import Spellings

        return Spellings(self.words)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _folded_rows(self) -> dict[str, int]:
        return dict(zip(map(fold, reversed(self.words)), reversed(range(len(self.words))), strict=True))

    @cached_property
    def checksum(self) -> str:
        return checksum([self._word_bytes(), np.ascontiguousarray(self.matrix).data])

    def release(self) -> None:
        """Give back the pages of a mapped matrix after a pass over it. They are read again when needed."""
        base = self.matrix.base
        while isinstance(base, np.ndarray) and not (isinstance(base, np.memmap) and base.mode != "r"):
            base = base.base
        if isinstance(base, mmap.mmap) and hasattr(base, "madvise"):
            base.madvise(mmap.MADV_DONTNEED)

    def save(self, folder: Path) -> None:
        with new_file(folder / "words.txt") as stream:
            stream.write(self._word_bytes())
        with new_file(folder / "matrix.npy") as stream:
            np.save(stream, self.matrix)

    @classmethod
    def open(cls, folder: Path, known_checksum: str | None = None) -> "Vectors":
        """Map saved vectors into memory. With `known_checksum`, they are not hashed again."""
        try:
            words = (folder / "words.txt").read_bytes().decode().split("\n")[:-1]
            matrix = np.asarray(np.load(folder / "matrix.npy", mmap_mode="r"))
            if matrix.ndim != 2 or len(matrix) != len(words) or matrix.dtype != np.float32:
                raise ValueError("the words do not match the matrix")
        except (FileNotFoundError, ValueError, EOFError, SyntaxError, TokenError) as error:
            cause = "a file is missing" if isinstance(error, FileNotFoundError) else error
            raise UdictError(f"The vectors in {folder} are damaged ({cause}); ingest them again.") from None
        vectors = cls(words, matrix, folder)
        if known_checksum:
            vectors.checksum = known_checksum
        return vectors

    def _word_bytes(self) -> bytes:
        return ("\n".join(self.words) + "\n").encode()
