"""The words in a table's columns. Most cells are one word as they stand, and only the others are looked at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.formats.readers import cells
from udict.formats.readers.lists.sheet import matches

NEXT_WORD = "\n"  # between the words of a cell that has been read
_PLACEHOLDERS = pa.array(
    [
        *("", "?", "??", "???", "-", "--", "---", "–", "—", "...", "…"),
        *("N/A", "n/a", "N/a", "n.a.", "NaN", "NULL", "\\N", "<NA>", "<eps>", "<null>"),  # of tools and aligners
        *("#N/A", "#VALUE!", "#REF!", "#NAME?", "#ERROR!", "#DIV/0!"),
    ]
)
# As udict's own tables write -kubwa, so that a spreadsheet does not run it.
_GUARDED = r"^'(['\s\p{Z}\x0b\x1c-\x1f\x85]*[-=+@])"
_LEAST_LISTS = 0.01  # of a column's cells, for it to count as using a sign between words
_MANY_LISTS = 0.15
_PHRASE_SPACES = 2


@dataclass
class WordColumn:
    words: pa.StringArray  # each row's, between NEXT_WORD; missing for a gap
    notes: dict[int, list[str]]  # by row


def read_words(columns: Sequence[Sequence[pa.StringArray]], *, as_written: bool) -> list[WordColumn]:
    """For each language, from its one or more columns."""
    found = [_joined([_read(column, as_written=as_written) for column in own]) for own in columns]
    if not as_written:
        _divide(found, cells.WITH_COMMAS, cells.at_commas)
        _divide(found, cells.WITH_SLASHES, cells.at_slashes)
    return found


def _read(column: pa.StringArray, *, as_written: bool) -> WordColumn:
    if pc.any(pc.starts_with(column, "'")).as_py():
        column = pc.replace_substring_regex(column, _GUARDED, r"\1")
    if as_written:
        column = pc.replace_substring(pc.replace_substring_regex(column, r"\s*\n\s*", NEXT_WORD), "\t", " ")
        return WordColumn(_without(column, _PLACEHOLDERS[:1]), {})
    column = _without(column, _PLACEHOLDERS)
    rows = np.flatnonzero(matches(column, cells.WRITTEN_UP))
    read = list(map(cells.read_cell, column.take(rows).to_pylist()))
    notes = {row: cell.notes for row, cell in zip(rows.tolist(), read, strict=True) if cell.notes}
    gaps = set(_PLACEHOLDERS.to_pylist()) if read else set()
    words = [NEXT_WORD.join(word for word in cell.words if word not in gaps) or None for cell in read]
    return WordColumn(_with_rows(column, rows, words), notes)


def _joined(columns: list[WordColumn]) -> WordColumn:
    joined, *others = columns
    for other in others:
        both = pc.binary_join_element_wise(joined.words, other.words, NEXT_WORD)
        joined = WordColumn(pc.coalesce(both, joined.words, other.words), other.notes | joined.notes)
    return joined


def _divide(columns: list[WordColumn], sign: str, at_sign: Callable[[str], list[str]]) -> None:
    """Divide cells at a sign that may also stand inside a phrase, in the columns that use it between words.

    `testa, capo` beside `head` is a list. `sì, grazie` beside `yes, please` is not, unless the file is full of lists.
    """
    partners = [columns[1].words, *[columns[0].words] * (len(columns) - 1)]
    doubts = [
        _doubtful(column.words, partner, sign, at_sign) for column, partner in zip(columns, partners, strict=True)
    ]
    shares = [_share_of_lists(column.words, lists) for column, (lists, _) in zip(columns, doubts, strict=True)]
    for number, (column, (lists, mirrored)) in enumerate(zip(columns, doubts, strict=True)):
        if min(shares[number], shares[number == 0]) >= _MANY_LISTS:
            lists |= mirrored
        if shares[number] >= _LEAST_LISTS:
            rows = sorted(lists)
            column.words = _with_rows(column.words, np.array(rows, int), [lists[row] for row in rows])


def _doubtful(
    words: pa.StringArray, partners: pa.StringArray, sign: str, at_sign: Callable[[str], list[str]]
) -> tuple[dict[int, str], dict[int, str]]:
    """By row, as they would be divided: the cells that look like lists, and those whose partner is divided alike."""
    lists = {}
    mirrored = {}
    rows = np.flatnonzero(matches(words, sign))
    for row, cell, partner in zip(
        rows.tolist(), *(side.take(rows).to_pylist() for side in (words, partners)), strict=True
    ):
        pieces = [piece for word in cell.split(NEXT_WORD) for piece in at_sign(word)]
        signs = len(pieces) - 1 - cell.count(NEXT_WORD)
        if not signs or not partner:
            continue
        if signs == sum(partner.count(mark) for mark in sign.strip("[]")):
            mirrored[row] = NEXT_WORD.join(pieces)
        elif _are_alternatives(pieces, partner.partition(NEXT_WORD)[0]):
            lists[row] = NEXT_WORD.join(pieces)
    return lists, mirrored


def _are_alternatives(pieces: list[str], partner: str) -> bool:
    """A phrase is about as long as its translation, so each piece must be nearer to that length than all together."""
    whole = sum(map(len, pieces))
    return partner.count(" ") < _PHRASE_SPACES or len(partner) ** 2 < whole * whole / len(pieces)


def _share_of_lists(words: pa.StringArray, lists: dict[int, str]) -> float:
    """One cell alone shows no habit, unless others have several words in another way."""
    if not lists or len(lists) + np.count_nonzero(matches(words, NEXT_WORD)) < 2:
        return 0
    return len(lists) / (len(words) - words.null_count)


def _without(column: pa.StringArray, gaps: pa.StringArray) -> pa.StringArray:
    return pc.if_else(pc.is_in(column, gaps), None, column)


def _with_rows(column: pa.StringArray, rows: np.ndarray, values: Sequence[str | None]) -> pa.StringArray:
    mask = np.zeros(len(column), bool)
    mask[rows] = True
    return pc.replace_with_mask(column, mask, pa.array(values, pa.string())) if len(rows) else column
