"""Words with their vectors."""

import mmap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from udict.base.errors import UdictError
from udict.base.files import checksum, new_file
from udict.data.subwords import Subwords
from udict.data.words import changed_by_folding, fold, folding, lower_case

Floats = NDArray[np.floating]
Rows = NDArray[np.integer]
MISSING = -1
_FEW_WORDS = 16
_ROWS_HASHED_AT_ONCE = 50_000
_LARGEST_SQUARED_LENGTH = 1e36  # beyond it, float32 overflows when the length is taken


def near_spellings(word: str, among: Sequence[str], lang: str, count: int = 3) -> list[str]:
    """The words at the fewest typing slips from this one; of equals, the earlier."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    slips = min(len(word) // 3, 2)
    near = extract(fold(word, lang), among, scorer=OSA.distance, score_cutoff=slips, limit=count)
    return [found for found, _, _ in near]


def usable_rows(matrix: Floats, left_out: Counter[str]) -> np.ndarray:
    """Which rows have a direction. The others are counted in `left_out`."""
    with np.errstate(over="ignore", invalid="ignore"):
        squared_lengths = np.vecdot(matrix, matrix)
    finite = squared_lengths < _LARGEST_SQUARED_LENGTH
    zero = squared_lengths == 0
    left_out.update({"non-finite": int((~finite).sum()), "zero": int(zero.sum())})
    return finite & ~zero


@dataclass(eq=False)
class Vectors:
    """Distinct words, commonest first, and one float32 row for each."""

    FILES: ClassVar = ("words.txt", "matrix.npy")

    words: Sequence[str]
    matrix: Floats
    subwords: Subwords | None = None
    folder: Path | None = None  # where they were opened from
    whole: "Vectors | None" = None  # of which these are the `head`
    language: str = ""  # by whose rules a word is found; see `in_language`
    _sought = 0  # words that `find` has been asked for

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the folder to map, not a copy of the matrix."""
        if self.folder:
            return Vectors.open, (self.folder, self.checksum, self.language)
        return Vectors, (self.words, self.matrix, self.subwords, None, None, self.language)

    @classmethod
    def of(cls, given: Any) -> "Vectors":
        """From gensim's KeyedVectors, (words, matrix), or a bare matrix, whose words are then its row numbers."""
        if isinstance(given, Vectors):
            return given
        if hasattr(given, "index_to_key"):
            given = given.index_to_key, given.vectors
        words, numbers = given if isinstance(given, tuple) and len(given) == 2 else (None, given)
        try:
            matrix = np.ascontiguousarray(numbers, np.float32)
        except (TypeError, ValueError):
            raise UdictError("Vectors are gensim's KeyedVectors, (words, matrix) or a matrix of numbers.") from None
        words = list(map(str, range(len(matrix)) if words is None else words))
        if matrix.ndim != 2 or len(words) != len(matrix) or any("\n" in word for word in words):
            raise UdictError(f"{len(words)} words, each on one line, need as many rows; the matrix is {matrix.shape}.")
        rows: dict[str, int] = {}
        for row in np.flatnonzero(usable_rows(matrix, Counter())).tolist():
            rows.setdefault(words[row], row)
        if not rows:
            raise UdictError("None of the vectors is finite and other than zero.")
        return cls(list(rows), matrix if len(rows) == len(words) else matrix[list(rows.values())])

    def __len__(self) -> int:
        return len(self.words)

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def head(self, count: int) -> "Vectors":
        """The `count` commonest words."""
        if count >= len(self):
            return self
        return Vectors(self.words[:count], self.matrix[:count], whole=self.whole or self, language=self.language)

    def in_language(self, lang: str) -> "Vectors":
        """The same vectors, in which words are found by that language's rules of spelling."""
        if folding(lang) is folding(self.language):
            return self
        changed = replace(self, language=lang)
        changed.checksum = self.checksum
        return changed

    def begins_as(self, other: "Vectors") -> bool:
        """Whether the two come from one file, however far each was read."""
        count = min(len(self), len(other), 100)
        same_words = list(self.words[:count]) == list(other.words[:count])
        return same_words and np.array_equal(self.matrix[:count], other.matrix[:count])

    def find(self, words: Iterable[str], *, fold_case: bool = True) -> Rows:
        """Each word's row, or MISSING. A word that is absent as written takes the commonest that folds like it."""
        words = list(words)
        self._sought += len(words)
        if self._sought <= _FEW_WORDS and "_rows" not in vars(self):  # a few scans beat building the index
            with suppress(ValueError):
                return np.array([self.words.index(word) for word in words], np.int64)
        exact = self._rows
        if not fold_case:
            return np.array([exact.get(word, MISSING) for word in words], np.int64)
        return np.array([exact[word] if word in exact else self._row_like(word) for word in words], np.int64)

    def near_spellings(self, word: str, count: int = 3) -> list[str]:
        return near_spellings(word, self.words, self.language, count)

    def _row_like(self, word: str) -> int:
        folded = fold(word, self.language)
        row = min((rows[folded] for rows in (self._rows, self._variant_rows) if folded in rows), default=MISSING)
        if row == MISSING or (lower := lower_case(word, self.language)) == folded:
            return row
        return self._rows.get(lower, row)  # its marks tell more than frequency does

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _variant_rows(self) -> dict[str, int]:
        """By folded form, the commonest word that is written otherwise."""
        rows: dict[str, int] = {}
        for row, form in changed_by_folding(self.words, self.language):
            rows.setdefault(form, row)
        return rows

    @cached_property
    def checksum(self) -> str:
        def parts() -> Iterator[bytes | memoryview]:
            yield self._word_bytes()
            for array in self._arrays().values():
                for start in range(0, len(array), _ROWS_HASHED_AT_ONCE):
                    yield np.ascontiguousarray(array[start : start + _ROWS_HASHED_AT_ONCE]).data
                    self.release()

        return checksum(parts())

    def release(self) -> None:
        """Give back the pages of a mapped matrix after a pass over it. They are read again when needed."""
        base = self.matrix.base
        while isinstance(base, np.ndarray) and not (isinstance(base, np.memmap) and base.mode != "r"):
            base = base.base
        if isinstance(base, mmap.mmap) and hasattr(base, "madvise"):
            base.madvise(mmap.MADV_DONTNEED)

    def save(self, folder: Path) -> None:
        self.save_words(folder)
        for name, array in self._arrays().items():
            with new_file(folder / name) as stream:
                np.save(stream, array)

    def save_words(self, folder: Path) -> None:
        with new_file(folder / "words.txt") as stream:
            stream.write(self._word_bytes())

    @classmethod
    def open(cls, folder: Path, known_checksum: str | None = None, language: str = "") -> "Vectors":
        """Map saved vectors into memory. With `known_checksum`, they are not hashed again."""
        try:
            words = (folder / "words.txt").read_bytes().decode().split("\n")[:-1]
            matrix = np.asarray(np.load(folder / "matrix.npy", mmap_mode="r"))
            if matrix.ndim != 2 or len(matrix) != len(words) or matrix.dtype != np.float32:
                raise ValueError("the words do not match the matrix")
            subwords = None
            if (folder / "subwords.npy").exists():
                shortest, longest = np.load(folder / "sizes.npy").tolist()
                subwords = Subwords(np.load(folder / "subwords.npy", mmap_mode="r"), shortest, longest)
        except (FileNotFoundError, ValueError, EOFError, SyntaxError, TokenError) as error:
            cause = "a file is missing" if isinstance(error, FileNotFoundError) else error
            raise UdictError(f"The vectors in {folder} are damaged ({cause}); ingest them again.") from None
        vectors = cls(words, matrix, subwords, folder, language=language)
        if known_checksum:
            vectors.checksum = known_checksum
        return vectors

    def _arrays(self) -> dict[str, np.ndarray]:
        pieces = self.subwords
        if not pieces:
            return {"matrix.npy": self.matrix}
        sizes = np.array([pieces.shortest, pieces.longest], "<i8")
        return {"matrix.npy": self.matrix, "subwords.npy": pieces.matrix, "sizes.npy": sizes}

    def _word_bytes(self) -> bytes:
        return ("\n".join(self.words) + "\n").encode()
