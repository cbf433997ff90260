"""A table of text, whichever kind of file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.base import limits
from udict.base.errors import bad_input
from udict.formats.readers.word_lists import PADDING

DIVIDER = "\0"  # between the cells of a record; no text that udict reads has it
HEADER_ROWS = 12  # how far down a header or the first entry may stand


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    name: str  # as messages call it
    rows: pa.ListArray  # of cells without padding; no row is empty
    lines: np.ndarray  # where each row begins
    separator: str = ""  # of a text file
    empty_rows: int = 0
    comments: Sequence[Row] = ()  # a header may be written as one
    has_keys: bool = False  # its first row is known to be the header
    ignored: frozenset[int] = field(default_factory=frozenset)  # columns that the file itself says hold no words

    @classmethod
    def of(cls, name: str, records: Sequence[str], lines: Sequence[int] | np.ndarray) -> "Sheet":
        """From each row's cells, joined by DIVIDER."""
        split = pc.split_pattern(pa.array(map(partial(normalize, "NFC"), records), pa.string()), DIVIDER)
        cells = pc.utf8_trim(split.values, PADDING + "\r\n")
        every = cls(name, pa.ListArray.from_arrays(split.offsets, cells), np.array(lines))
        if len(wide := np.flatnonzero(every.filled_widths > limits.COLUMNS)):
            raise bad_input(name, int(lines[wide[0]]), f"it has over {limits.COLUMNS:,} columns, the limit")
        filled = every.filled_widths > 0
        return replace(every.only(filled), empty_rows=int(np.count_nonzero(~filled)))

    def __len__(self) -> int:
        return len(self.rows)

    def row(self, number: int) -> Row:
        """Without its trailing empty cells."""
        return Row(int(self.lines[number]), self.rows[number].values[: self.filled_widths[number]].to_pylist())

    def column(self, position: int) -> pa.StringArray:
        """A row that ends before it has an empty text there."""
        places = self.rows.offsets.to_numpy()[:-1] + position
        return self.rows.values.take(pa.array(places, mask=self.widths <= position)).fill_null("")

    def only(self, wanted: np.ndarray) -> "Sheet":
        return self if wanted.all() else replace(self, rows=self.rows.filter(wanted), lines=self.lines[wanted])

    @cached_property
    def widths(self) -> np.ndarray:
        return np.diff(self.rows.offsets.to_numpy())

    @cached_property
    def filled_widths(self) -> np.ndarray:
        """Of each row, up to its last cell that is not empty."""
        starts = self.rows.offsets.to_numpy()[:-1]
        is_filled = pc.binary_length(self.rows.values).to_numpy() > 0
        ends = np.where(is_filled, np.arange(1, len(is_filled) + 1), 0)
        return np.maximum(np.maximum.reduceat(ends, starts) - starts, 0) if len(starts) else starts


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Where a regular expression, in RE2's syntax, is found. A missing text has nothing."""
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def is_filled(texts: pa.Array) -> np.ndarray:
    return pc.binary_length(texts).fill_null(0).to_numpy() > 0
