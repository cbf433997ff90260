"""A sheet from records with keys: JSON Lines, a JSON document, or Parquet."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from udict.base import limits
from udict.base.errors import bad_input, excerpt
from udict.formats.readers.lists.sheet import DIVIDER, Sheet

PARQUET_MAGIC = b"PAR1"
_JSON_START = re.compile(r'\s*(\{\s*"(?:[^"\\]|\\.)*"\s*:|\[\s*(\{|\[|"(?:[^"\\]|\\.)*"\s*,))')
_DEEPEST = 3  # of the objects within a record that are read


def is_json(lines: list[str]) -> bool:
    return bool(_JSON_START.match("\n".join(_without_remarks(lines[:20]))))


def json_sheet(name: str, lines: list[str]) -> Sheet:
    """In a document, a record's number stands for its line."""
    lines = _without_remarks(lines)
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if len(numbered) > 1 and _is_whole(numbered[0][1]):
        return _sheet(name, ((number, _parsed(name, number, line)) for number, line in numbered))
    return _sheet(name, enumerate(_records_in(_parsed(name, 1, "\n".join(lines))), 1))


def parquet_sheet(path: Path) -> Sheet:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(path)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if max(sum(group.total_byte_size for group in groups), 10 * file.metadata.num_rows) > limits.PAIR_FILE_BYTES:
            raise bad_input(path, None, f"it unpacks to over {limits.PAIR_FILE_BYTES // 2**20} MB, the limit")
        return _sheet(str(path), enumerate((row for batch in file.iter_batches() for row in batch.to_pylist()), 1))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise bad_input(path, None, f"the Parquet file is cut off or damaged ({error})") from None


def _without_remarks(lines: list[str]) -> list[str]:
    """No line of JSON begins as a comment or a Markdown fence does."""
    return ["" if line.startswith(("#", "//", "```")) else line for line in lines]


def _is_whole(line: str) -> bool:
    try:
        orjson.loads(line)
    except orjson.JSONDecodeError:
        return False
    return True


def _parsed(name: str, first_line: int, text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise bad_input(name, first_line + error.lineno - 1, f"it is not JSON ({error.msg})") from None


def _records_in(document: Any) -> Iterable[Any]:
    if isinstance(document, list):
        return document
    tables = [value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(tables) == 1:  # as in {"title": ..., "entries": [...]}
        return tables[0]
    return [document] if len(document) == 2 else map(list, document.items())  # as in {"dog": "cane", ...}


def _sheet(name: str, records: Iterable[tuple[int, Any]]) -> Sheet:
    keys: dict[str, None] = {}
    rows = []
    lines = []
    for line, record in records:
        if isinstance(record, dict):
            cells = dict(_flattened(record))
            keys |= dict.fromkeys(cells)
            row = [cells.get(key, "") for key in keys]
        elif isinstance(record, list):
            row = list(map(_text, record))
        else:
            raise bad_input(name, line, f"expected an object or an array, found {excerpt(str(record))}")
        if len(keys) > limits.COLUMNS:
            raise bad_input(name, line, f"it has over {limits.COLUMNS:,} keys, the limit")
        rows.append(DIVIDER.join(row))
        lines.append(line)
        if rows[-1].count(DIVIDER) >= max(len(row), 1):
            raise bad_input(name, line, "it holds a null character")
    if not keys:
        return Sheet.of(name, rows, lines)
    header = DIVIDER.join(key.replace(DIVIDER, "") for key in keys)
    return replace(Sheet.of(name, [header, *rows], [0, *lines]), has_keys=True)


def _flattened(record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            yield from _flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, _text(value)


def _text(value: Any) -> str:
    """A list of words is a cell with one on each line. Anything deeper is no word."""
    items = value if isinstance(value, list) else [value]
    return "\n".join(str(item) for item in items if item is not None and not isinstance(item, list | dict))
