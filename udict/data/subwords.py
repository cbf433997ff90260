"""fastText's vectors for pieces of words, which give a vector to a word that the vocabulary lacks."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Subwords:
    matrix: np.ndarray  # (buckets, width)
    shortest: int
    longest: int

    def vector(self, word: str) -> np.ndarray:
        """The mean over the word's character n-grams; zero if it has none."""
        marked = f"<{word[:200]}>"
        sizes = range(max(self.shortest, 1), min(self.longest, len(marked)) + 1)
        pieces = [marked[start : start + size] for size in sizes for start in range(len(marked) - size + 1)]
        rows = [_hash(piece) % len(self.matrix) for piece in pieces if piece not in ("<", ">")]
        return self.matrix[rows].sum(axis=0) / np.float32(max(len(rows), 1))


def _hash(piece: str) -> int:
    """32-bit FNV-1a, over bytes that fastText reads as signed."""
    value = 2166136261
    for byte in np.frombuffer(piece.encode(errors="replace"), np.int8).tolist():
        value = (value ^ byte) * 16777619 & 0xFFFFFFFF
    return value
