"""Tables, written as a stream: TSV, CSV, JSON Lines or Parquet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from udict.base.files import new_file
from udict.formats.writers.formats import TABLES, output_format

FORMULA_STARTS = ("=", "+", "-", "@")
_BATCH_ROWS = 50_000


def inert(text: str) -> str:
    """A cell that stays on its line, and that a spreadsheet shows instead of running."""
    text = text if text.isprintable() else text.translate(str.maketrans("\t\n\r", "   "))
    return f"'{text}" if text.lstrip("' ").startswith(FORMULA_STARTS) else text


def table_format(path: Path, kind: str | None = None) -> str:
    """The format `kind`, or else the one that the name suggests. A name that does not suit it is refused."""
    return output_format(path, TABLES, kind)


def write_table(path: Path, columns: Mapping[str, type], rows: Iterable[Sequence[Any]], kind: str | None = None) -> int:
    """`columns` gives each name's type: str, int or float. A cell may be None. Returns the number of rows."""
    kind = table_format(path, kind)
    remaining = iter(rows)
    count = 0
    batches = iter(lambda: list(islice(remaining, _BATCH_ROWS)), [])
    with new_file(path) as stream:
        if kind == "parquet":
            import pyarrow as pa
            import pyarrow.parquet

            types = {str: pa.string(), int: pa.int64(), float: pa.float64()}
            schema = pa.schema({name: types[column] for name, column in columns.items()})
            with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
                for batch in batches:
                    writer.write_table(pa.table(list(map(list, zip(*batch, strict=True))), schema=schema))
                    count += len(batch)
            return count
        stream.write(b"" if kind == "jsonl" else _delimited([list(columns)], kind))
        for batch in batches:
            if kind == "jsonl":
                stream.writelines(orjson.dumps(dict(zip(columns, row, strict=True))) + b"\n" for row in batch)
            else:
                stream.write(_delimited(batch, kind))
            count += len(batch)
    return count


def _delimited(rows: Iterable[Sequence[Any]], kind: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if kind == "tsv" else ",", lineterminator="\n")
    writer.writerows([inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue().encode()
