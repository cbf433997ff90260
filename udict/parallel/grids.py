"""Sentence pairs of like lengths, side by side, so that one array operation serves hundreds of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from udict.graph.storage import Lists

LONGEST = 128  # words; a longer sentence is aligned piece by piece, since the cost grows with the cube
_MOST_UNEQUAL = 6  # times as long as its translation, beyond which a sentence has other content
_LEEWAY = 4  # words, which are added to the shorter one first
_SIZE_STEP = 1.2  # between the lengths that share a grid
_CELLS = 150_000  # of a grid, whose arrays then fit in the processor's cache
_FEW_CELLS = 20_000  # below which padding costs less than another grid


@dataclass(frozen=True)
class Spans:
    """Stretches of two corpora that translate each other. Each array is (2, pairs), with a row for each language."""

    starts: np.ndarray  # among the tokens
    lengths: np.ndarray

    @classmethod
    def of(cls, tokens: tuple[Lists, Lists], sentences: tuple[np.ndarray, np.ndarray]) -> "Spans":
        starts = np.stack([own.starts[rows] for own, rows in zip(tokens, sentences, strict=True)]).astype(np.int64)
        lengths = np.stack([own.sizes(rows) for own, rows in zip(tokens, sentences, strict=True)]).astype(np.int64)
        shorter = lengths.min(axis=0)
        longer = lengths.max(axis=0)
        pieces = -(-longer // LONGEST) * ((shorter > 0) & (longer <= _MOST_UNEQUAL * (shorter + _LEEWAY)))
        owners = np.repeat(np.arange(len(pieces)), pieces)
        numbers = np.arange(len(owners)) - np.searchsorted(owners, owners)
        begins = lengths[:, owners] * numbers // pieces[owners]
        ends = lengths[:, owners] * (numbers + 1) // pieces[owners]
        return cls(starts[:, owners] + begins, ends - begins)

    def __len__(self) -> int:
        return self.starts.shape[1]

    def __getitem__(self, which: np.ndarray) -> "Spans":
        return Spans(self.starts[:, which], self.lengths[:, which])

    def parts(self, most_cells: int) -> list["Spans"]:
        """Neighbouring spans, in equal parts of about `most_cells` pairs of words or fewer."""
        cells = np.cumsum(self.lengths.prod(axis=0))
        if not len(cells):
            return []
        count = -(-int(cells[-1]) // most_cells)
        cuts = np.searchsorted(cells, cells[-1] * np.arange(1, count) // count)
        return [self[rows] for rows in np.split(np.arange(len(self)), cuts) if len(rows)]

    def by_size(self) -> Iterator["Spans"]:
        """In groups that need little padding."""
        classes = np.ceil(np.log(self.lengths + 2) / np.log(_SIZE_STEP)).astype(np.int64)
        for size in np.unique(classes[0]):
            rows = np.flatnonzero(classes[0] == size)
            rows = rows[np.argsort(self.lengths[1, rows], kind="stable")]
            height = self.lengths[0, rows].max()
            while len(rows):
                ahead = rows[:_CELLS]
                cells = height * self.lengths[1, ahead] * np.arange(1, len(ahead) + 1)
                alike = (classes[1, ahead] <= classes[1, rows[0]] + 1) & (cells <= _CELLS)
                taken = max(int(np.sum(alike | (cells <= _FEW_CELLS))), 1)
                yield self[rows[:taken]]
                rows = rows[taken:]


@dataclass(frozen=True)
class Side:
    """One language's sentences in a grid, each a column. Arrays are (positions, sentences)."""

    words: np.ndarray  # with 0 past a sentence's end
    present: np.ndarray
    starts: np.ndarray  # (sentences,): among the tokens
    lengths: np.ndarray  # (sentences,)

    @classmethod
    def of(cls, tokens: Lists, starts: np.ndarray, lengths: np.ndarray) -> "Side":
        positions = np.arange(lengths.max())[:, None]
        present = positions < lengths
        words = np.where(present, tokens.items.take(starts + positions, mode="clip"), 0)
        return cls(words, present, starts, lengths)

    @cached_property
    def shares(self) -> np.ndarray:
        """How far through its sentence each word stands, from 0 to 1."""
        return ((np.arange(len(self.words))[:, None] + 0.5) / self.lengths).astype(np.float32)


@dataclass(frozen=True)
class Grid:
    """A cell for each word of a sentence with each word of its translation."""

    first: Side
    second: Side
    cells: slice  # its place in the flat arrays that hold all grids' cells

    def view(self, flat: np.ndarray) -> np.ndarray:
        """(positions of the first, positions of the second, sentences)."""
        return flat[self.cells].reshape(len(self.first.words), len(self.second.words), -1)


def grids_of(tokens: tuple[Lists, Lists], spans: Spans) -> list[Grid]:
    grids = []
    start = 0
    for group in spans.by_size():
        first, second = map(Side.of, tokens, group.starts, group.lengths)
        stop = start + first.words.size * len(second.words)
        grids.append(Grid(first, second, slice(start, stop)))
        start = stop
    return grids
