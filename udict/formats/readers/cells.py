"""Small tables as rows of text: from a workbook, or from lines with whichever separator they use."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from udict.base import limits
from udict.base.errors import bad_input, excerpt
from udict.formats.readers.streams import Member, is_zip, members, only_member
from udict.formats.readers.word_lists import PADDING, read_lines

Row = tuple[int, list[str]]  # line number, cells
HEADER_ROWS = 12  # how far down a header or the first row may stand
_SEPARATORS = "\t;|, "  # of two that fit equally, the earlier is less likely to stand inside a cell


@dataclass(frozen=True)
class Table:
    name: str
    separator: str
    rows: list[Row]  # without empty rows, empty leading columns and empty trailing cells
    empty_rows: int


def read_table(file: Path | Member, encoding: str | None = None) -> Table:
    if isinstance(file, Path) and is_zip(file) and any(part.inner == "xl/workbook.xml" for part in members(file)):
        return _tidy(str(file), "\t", _workbook_rows(file))
    member = only_member(file, "pairs") if isinstance(file, Path) else file
    lines = read_lines(member, encoding)
    separator = _separator([line for line in lines[:5000] if line.strip(PADDING + _SEPARATORS)])
    return _tidy(str(member), separator, (_cells(line, separator) for line in lines))


def cell_at(cells: Sequence[str], position: int | None) -> str:
    """Empty where there is no such column, or the row ends before it."""
    return cells[position] if position is not None and position < len(cells) else ""


def position_of(headings: Sequence[str], names: Container[str]) -> int | None:
    return next((position for position, heading in enumerate(headings) if heading in names), None)


def _separator(lines: list[str]) -> str:
    """A tab, or else the punctuation, that divides most lines into the same number of cells; or else the best."""
    lines = [re.sub(r"(;-?[0-9]+),(?=[0-9])", r"\1.", line) for line in lines]  # a decimal comma separates nothing

    def share(separator: str) -> float:
        counts = Counter(sum(map(bool, _cells(line, separator))) for line in lines)
        if separator == "\t":  # nobody types one inside a cell, so the rows need not agree
            return sum(rows for cells, rows in counts.items() if cells > 1) / max(len(lines), 1)
        return max((rows for cells, rows in counts.items() if cells > 1), default=0) / max(len(lines), 1)

    shares = {separator: share(separator) for separator in _SEPARATORS}
    punctuation = max(";|,", key=shares.__getitem__)
    return next((mark for mark in ("\t", punctuation) if shares[mark] >= 0.5), max(shares, key=shares.__getitem__))


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.strip(PADDING)
    cells = line.split(separator)
    if '"' in line:
        try:
            quoted = next(csv.reader([line.rstrip(" ")], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:  # the quote is part of a word
            quoted = cells
        # In a tabbed file, a lone quote on each side is a word and its translation.
        cells = cells if separator == "\t" and len(quoted) < 2 else quoted
    return [cell.strip(PADDING) for cell in cells if cell or separator != " "]


def _workbook_rows(path: Path) -> list[list[str]]:
    import openpyxl

    if sum(part.size for part in members(path)) > limits.PAIR_FILE_BYTES:
        cause = f"it unpacks to over {limits.PAIR_FILE_BYTES // 2**20} MB, the limit for a word list"
        raise bad_input(path, None, cause)
    sheets = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()
                sheets[sheet.title] = [
                    ["" if cell is None else _cell_text(cell) for cell in row]
                    for row in sheet.iter_rows(values_only=True)
                ]
    except Exception as error:  # openpyxl passes on whatever its XML parser raises
        raise bad_input(path, None, f"the workbook is damaged ({error})") from None
    filled = {title: rows for title, rows in sheets.items() if any(map(any, rows))}
    if len(filled) > 1:
        raise bad_input(path, None, f"it has several sheets ({', '.join(map(excerpt, filled))}); keep the pairs' alone")
    return next(iter(filled.values()), [])


def _cell_text(cell: object) -> str:
    # A spreadsheet turns the words "true" and "false" into truth values.
    return str(cell).lower() if isinstance(cell, bool) else str(cell).strip(PADDING)


def _tidy(name: str, separator: str, lines: Iterable[list[str]]) -> Table:
    rows = []
    line = 0
    for line, cells in enumerate(lines, 1):
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((line, cells))
    while _first_column_is_empty(rows):
        rows = [(number, cells[1:] or cells) for number, cells in rows]
    return Table(name, separator, rows, line - len(rows))


def _first_column_is_empty(rows: list[Row]) -> bool:
    """A row of one cell, such as a title, does not count."""
    wide = (cells for _, cells in rows if len(cells) > 1)
    first = next(wide, None)
    return first is not None and not first[0] and not any(cells[0] for cells in wide)
