"""Scanning a large CSV table on all cores, keeping only some of its rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.csv

from udict.base.errors import bad_input, excerpt
from udict.base.progress import QUIET, Reporter
from udict.base.threads import in_threads
from udict.formats.readers.archives import Member
from udict.formats.readers.streams import Block, blocks, decode, read_line

ID = pa.uint32()
TEXT = pa.string()
# For each column of the result: its type, and its names in the file. The types are never guessed, and no text
# stands for a missing value, because `nan` is a language and `null` a word.
Columns = Mapping[str, tuple[pa.DataType, Sequence[str]]]
_HEADER_LINES = 12
_END = "end of the block"


def scan(
    member: Member,
    columns: Columns,
    keep: Callable[[pa.Table], np.ndarray] | None = None,
    *,
    optional: Sequence[str] = (),
    reporter: Reporter = QUIET,
) -> pa.Table:
    """The `columns` of the rows that `keep` marks. An `optional` column may be absent, or have empty cells."""
    empty = pa.schema({key: kind for key, (kind, _) in columns.items()}).empty_table()
    return pa.concat_tables([empty, *scan_batches(member, columns, keep, optional=optional, reporter=reporter)])


def scan_batches(
    member: Member,
    columns: Columns,
    keep: Callable[[pa.Table], np.ndarray] | None = None,
    *,
    optional: Sequence[str] = (),
    reporter: Reporter = QUIET,
) -> Iterator[pa.Table]:
    """`scan`, a block at a time."""
    name = str(member)
    with member.open_with_progress(reporter) as stream:
        line, separator, header = _header(stream, name, {key: columns[key][1] for key in columns.keys() - optional})
        parser = _Parser(name, separator, header, columns, optional)

        def kept_rows(block: Block) -> pa.Table:
            rows = parser.parse(block)
            return rows.filter(keep(rows)) if keep else rows

        filled = (block for block in blocks(stream, name, first_line=line + 1, quoted=True) if not block.data.isspace())
        yield from in_threads(kept_rows, filled)


class _Parser:
    """Turns the blocks of one file into tables."""

    def __init__(self, name: str, separator: str, header: list[str], columns: Columns, optional: Sequence[str]) -> None:
        self._name = name
        self._separator = separator
        self._header = header
        self._keys = list(columns)
        self._required = [key for key in columns if key not in optional]
        self._numeric: dict[int, bool] = {}  # by position: whether a column of numbers may have empty cells
        types = {}
        for key, (kind, names) in columns.items():
            heading = next((name for name in names if name in header), f"absent {key}")
            types[heading] = kind
            if kind != TEXT and heading in header:
                self._numeric[header.index(heading)] = key in optional
        self._conversion = pyarrow.csv.ConvertOptions(
            column_types=types, include_columns=list(types), include_missing_columns=True, null_values=[""]
        )

    def parse(self, block: Block) -> pa.Table:
        try:
            self._check_quotes(block)
            rows = self._rows(block)
            rows = rows.rename_columns(self._keys)
            has_gaps = any(rows[key].null_count for key in self._required)
            return _without_empty_rows(rows, self._required) if has_gaps else rows
        except (pa.ArrowInvalid, UnicodeError) as error:
            raise bad_input(self._name, *self._locate_fault(block, error)) from None

    def _check_quotes(self, block: Block) -> None:
        """Arrow takes all that follows a quote that is never closed for one cell. Only a file's end can be so."""
        if not block.has_odd_quotes:
            return
        rows = csv.reader(io.StringIO(f"{block.data.decode()}\n{_END}", newline=""), delimiter=self._separator)
        line = block.first_line
        with suppress(csv.Error):
            for cells in rows:
                if cells and cells[-1].endswith(f"\n{_END}"):
                    break
                line = block.first_line + rows.line_num
            else:
                return
        raise bad_input(self._name, line, "a quote is never closed")

    def _rows(self, block: Block) -> pa.Table:
        reading = pyarrow.csv.ReadOptions(use_threads=False, block_size=len(block.data) + 1, column_names=self._header)
        parsing = pyarrow.csv.ParseOptions(delimiter=self._separator, newlines_in_values=True)
        with suppress(pa.ArrowInvalid):
            return pyarrow.csv.read_csv(pa.py_buffer(block.data), reading, parsing, self._conversion)
        block.data.decode()  # Arrow prints a traceback if it has to hand over a row that is not UTF-8
        parsing.invalid_row_handler = lambda row: "error" if row.text.strip() else "skip"
        return pyarrow.csv.read_csv(pa.py_buffer(block.data), reading, parsing, self._conversion)

    def _locate_fault(self, block: Block, error: Exception) -> tuple[int, str]:
        """The line that Arrow refused, and why."""
        try:
            text = block.data.decode()
        except UnicodeDecodeError as fault:
            return block.first_line + block.data.count(b"\n", 0, fault.start), "the text is not UTF-8"
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=self._separator)
        line = block.first_line
        try:
            for cells in rows:
                if cause := self._fault(cells):
                    return line, cause
                line = block.first_line + rows.line_num
        except csv.Error:
            return line, "a quote is never closed"
        return block.first_line, f"a row from here on is not valid CSV ({excerpt(str(error))})"

    def _fault(self, cells: list[str]) -> str | None:
        if not "".join(cells).strip():
            return None
        if len(cells) != len(self._header):
            return f"the row has {len(cells)} fields where the header has {len(self._header)}"
        for position, may_be_empty in self._numeric.items():
            cell = cells[position].strip()
            is_id = re.fullmatch("[0-9]{1,10}", cell) and int(cell) < 2**32
            if not is_id and (cell or not may_be_empty):
                return f"{self._header[position]} is {excerpt(cell)}, not a whole number below 2^32"
        return None


def _header(stream: io.BufferedReader, name: str, wanted: Mapping[str, Sequence[str]]) -> tuple[int, str, list[str]]:
    """The line, separator and names of the first row that has every wanted column."""
    for number in range(1, _HEADER_LINES + 1):
        line = decode(read_line(stream, name, number), name)
        for separator in ",\t;":
            header = [cell.strip().strip('"').lower() for cell in line.split(separator)]
            if all(set(names) & set(header) for names in wanted.values()):
                return number, separator, header
    expected = ", ".join(sorted(names[0] for names in wanted.values()))
    raise bad_input(name, 1, f"expected a header with the columns {expected}")


def _without_empty_rows(rows: pa.Table, required: Sequence[str]) -> pa.Table:
    missing = np.array([rows[key].is_null().to_numpy() for key in required if rows[key].type != TEXT])
    if (missing.any(axis=0) != missing.all(axis=0)).any():
        raise pa.ArrowInvalid("a number is missing")
    return rows.filter(~missing.all(axis=0))
