"""Telling which kind of table a file holds."""

from pathlib import Path

from udict.base.errors import bad_input
from udict.formats.readers.archives import Member, is_zip, members, only_member
from udict.formats.readers.lists.delimited import delimited_sheet
from udict.formats.readers.lists.records import PARQUET_MAGIC, is_json, json_sheet, parquet_sheet
from udict.formats.readers.lists.sheet import Sheet
from udict.formats.readers.lists.workbook import workbook_sheets
from udict.formats.readers.word_lists import read_lines

_SUFFIXES = (".tsv", ".csv", ".jsonl", ".txt")


def read_sheets(file: Path | Member, encoding: str | None = None, sheet: str | None = None) -> list[Sheet]:
    if isinstance(file, Path) and is_zip(file):
        parts = {part.inner for part in members(file)}
        if "xl/workbook.xml" in parts:
            return workbook_sheets(file, sheet)
        if parts & {"content.xml", "word/document.xml"}:
            raise bad_input(file, None, "this is an OpenDocument or Word file; save its table as .xlsx or CSV")
    if sheet is not None:
        raise bad_input(file, None, "it is no workbook, so leave out --sheet")
    if isinstance(file, Path) and _is_parquet(file):
        return [parquet_sheet(file)]
    member = only_member(file, "pairs", _SUFFIXES) if isinstance(file, Path) else file
    lines = read_lines(member, encoding)
    return [(json_sheet if is_json(lines) else delimited_sheet)(str(member), lines)]


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(5) == PARQUET_MAGIC + b"\x15"  # a page's header follows, which no text has
