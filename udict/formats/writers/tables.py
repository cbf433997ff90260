"""Tables, written as a stream: TSV, CSV, JSON Lines or Parquet."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

import orjson

from udict.base.files import new_file
from udict.formats.writers.formats import TABLES, output_format

FORMULA_STARTS = ("=", "+", "-", "@")
_BATCH_ROWS = 50_000


def inert(text: str) -> str:
    """A cell that stays on its line, and that a spreadsheet shows instead of running."""
    text = text if text.isprintable() else text.translate(str.maketrans("\t\n\r", "   "))
    return f"'{text}" if text.replace("'", "").lstrip().startswith(FORMULA_STARTS) else text


def table_format(path: Path, kind: str | None = None) -> str:
    """The format `kind`, or else the one that the name suggests. A name that does not suit it is refused."""
    return output_format(path, TABLES, kind)


def write_table(path: Path, columns: Mapping[str, type], rows: Iterable[Sequence[Any]], kind: str | None = None) -> int:
    """`columns` gives each name's type: str, int or float. A cell may be None. Returns the number of rows."""
    kind = table_format(path, kind)
    count = 0

    def batches() -> Iterator[list[Sequence[Any]]]:
        nonlocal count
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            count += len(batch)
            yield batch

    with new_file(path) as stream:
        if kind == "parquet":
            _write_parquet(stream, columns, batches())
        elif kind == "jsonl":
            for batch in batches():
                stream.writelines(orjson.dumps(dict(zip(columns, row, strict=True))) + b"\n" for row in batch)
        else:
            stream.write(_delimited([list(columns)], kind))
            stream.writelines(_delimited(batch, kind) for batch in batches())
    return count


def _write_parquet(stream: IO[bytes], columns: Mapping[str, type], batches: Iterable[list[Sequence[Any]]]) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    types = {str: pa.string(), int: pa.int64(), float: pa.float64()}
    schema = pa.schema({name: types[column] for name, column in columns.items()})
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        for batch in batches:
            writer.write_table(pa.table(list(map(list, zip(*batch, strict=True))), schema=schema))


def _delimited(rows: Iterable[Sequence[Any]], kind: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if kind == "tsv" else ",", lineterminator="\n")
    writer.writerows([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode()
