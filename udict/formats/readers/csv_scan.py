"""Scanning a large CSV table on all cores, keeping only some of its rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.csv

from udict.base.errors import UdictError, bad_input, excerpt
from udict.base.progress import QUIET, Reporter
from udict.base.threads import in_threads
from udict.formats.readers.streams import Block, Member, blocks, decode, read_line

ID = pa.uint32()
TEXT = pa.string()
# For each column of the result: its type, and its names in the file. The types are never guessed, and no text
# stands for a missing value, because `nan` is a language and `null` a word.
Columns = Mapping[str, tuple[pa.DataType, Sequence[str]]]
_HEADER_LINES = 12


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
    with reporter.task(f"Reading {member.name}", member.size) as advance, member.open(advance) as stream:
        line, separator, header = _header(stream, name, {key: columns[key][1] for key in columns.keys() - optional})
        found = {key: next((n for n in names if n in header), f"absent {key}") for key, (_, names) in columns.items()}
        types = {found[key]: kind for key, (kind, _) in columns.items()}
        conversion = pyarrow.csv.ConvertOptions(
            column_types=types, include_columns=list(types), include_missing_columns=True, null_values=[""]
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            invalid_row_handler=lambda row: "error" if row.text.strip() else "skip",
        )
        required = [key for key in columns if key not in optional]

        def parse(block: Block) -> pa.Table:
            reading = pyarrow.csv.ReadOptions(use_threads=False, block_size=len(block.data) + 1, column_names=header)
            try:
                rows = pyarrow.csv.read_csv(pa.py_buffer(block.data), reading, parsing, conversion)
                rows = rows.rename_columns(list(columns))
                if any(rows[key].null_count for key in required):
                    rows = _without_empty_rows(rows, required)
            except (pa.ArrowInvalid, UnicodeError) as error:
                numeric = {
                    header.index(found[k]): k in optional
                    for k in columns
                    if columns[k][0] != TEXT and found[k] in header
                }
                raise _locate_fault(block, name, separator, header, numeric, error) from None
            return rows.filter(keep(rows)) if keep else rows

        filled = (block for block in blocks(stream, name, first_line=line + 1, quoted=True) if not block.data.isspace())
        yield from in_threads(parse, filled)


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


def _locate_fault(
    block: Block, name: str, separator: str, header: list[str], numeric: dict[int, bool], error: Exception
) -> UdictError:
    """Find the line that Arrow refused. `numeric` says of each column of numbers whether it may be empty."""
    try:
        text = block.data.decode()
    except UnicodeDecodeError as fault:
        return bad_input(name, block.first_line + block.data.count(b"\n", 0, fault.start), "the text is not UTF-8")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    line = block.first_line
    try:
        for cells in rows:
            if "".join(cells).strip() and len(cells) != len(header):
                return bad_input(name, line, f"the row has {len(cells)} fields where the header has {len(header)}")
            for position, may_be_empty in numeric.items() if "".join(cells).strip() else ():
                cell = cells[position].strip()
                if (cell or not may_be_empty) and not (re.fullmatch("[0-9]{1,10}", cell) and int(cell) < 2**32):
                    return bad_input(
                        name, line, f"{header[position]} is {excerpt(cell)}, not a whole number below 2^32"
                    )
            line = block.first_line + rows.line_num
    except csv.Error:
        return bad_input(name, line, "a quote is never closed")
    return bad_input(name, block.first_line, f"a row from here on is not valid CSV ({excerpt(str(error))})")
