"""The sheets of an .xlsx workbook."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

from udict.base import limits
from udict.base.errors import UdictError, bad_input, excerpt
from udict.formats.readers.archives import members
from udict.formats.readers.lists.sheet import DIVIDER, Sheet

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
_MOST_ROWS = 2**20  # that a spreadsheet can have


def workbook_sheets(path: Path, wanted: str | None = None) -> list[Sheet]:
    """The one `wanted`, or all that are neither empty nor hidden."""
    import openpyxl

    if sum(part.size for part in members(path)) > limits.PAIR_FILE_BYTES:
        cause = f"it unpacks to over {limits.PAIR_FILE_BYTES // 2**20} MB, the limit for a word list"
        raise bad_input(path, None, cause)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
            chosen = _chosen(path, workbook.worksheets, wanted)
            names = [f"{path}, sheet {excerpt(sheet.title)}" for sheet in chosen] if len(chosen) > 1 else [str(path)]
            return list(filter(len, map(_sheet, names, chosen)))
    except UdictError:
        raise
    except Exception as error:  # openpyxl passes on whatever its XML parser raises
        raise bad_input(path, None, f"the workbook is damaged ({error})") from None


def _chosen(path: Path, sheets: list[Any], wanted: str | None) -> list[Any]:
    if wanted is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if named := [sheet for sheet in sheets if sheet.title.lower() == wanted.lower()]:
        return named
    titles = ", ".join(excerpt(sheet.title) for sheet in sheets)
    raise bad_input(path, None, f"it has no sheet {excerpt(wanted)}, only {titles}")


def _sheet(name: str, sheet: Any) -> Sheet:
    sheet.reset_dimensions()  # some programs write wrong ones
    rows: list[list[str]] = []
    for row in sheet.iter_rows(values_only=True):
        if len(rows) == _MOST_ROWS:
            raise bad_input(name, None, f"it has over {_MOST_ROWS:,} rows, the limit")
        rows.append(list(map(_text, row[: limits.COLUMNS + 1])))
    _fill_merged(rows, sheet)
    return Sheet.of(name, list(map(DIVIDER.join, rows)), range(1, len(rows) + 1))


def _text(cell: object) -> str:
    # A spreadsheet turns the words "true" and "false" into truth values.
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)


def _fill_merged(rows: list[list[str]], sheet: Any) -> None:
    """A cell that is merged downwards belongs to each of its rows. So does a heading to each of its columns."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:  # the streaming reader does not pass merged cells on
        ranges = _MERGED.findall(source.read())
    header = next((number for number, row in enumerate(rows, 1) if sum(map(bool, row)) > 1), 0)
    for merged in ranges:
        left, top, right, bottom = range_boundaries(merged.decode())
        if not 0 < top <= len(rows) or len(rows[top - 1]) < left:
            continue
        copies = [rows[top - 1][left - 1]] * (right - left + 1 if top == header else 1)
        for row in rows[top - 1 : bottom]:
            row += [""] * (left - 1 - len(row))
            row[left - 1 : left - 1 + len(copies)] = copies
