"""Loading Arrow tables by each database's fastest route, inside the open transaction."""

from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from sqlalchemy import Connection, Table, func, select

from udict_db import schema

_BATCH_ROWS = 65_536
_ROWS_PER_INSERT = 128  # SQLite spends more on starting a statement than on a row


def append_lexicon(
    connection: Connection,
    dictionary_id: int,
    sources: pa.Table,
    expressions: pa.Table,
    meanings: pa.Table,
    denotations: pa.Table,
) -> None:
    """Add a dictionary's content. Rows refer to each other by position, and are given ids here.

    sources: the columns of `schema.sources` but the two ids. expressions: language, text.
    meanings: source, weight. denotations: meaning, expression.
    """
    first_source, first_expression, first_meaning = (
        connection.scalar(select(func.coalesce(func.max(table.c.id), 0))) + 1
        for table in (schema.sources, schema.expressions, schema.meanings)
    )

    def owned(rows: pa.Table, first_id: int) -> pa.Table:
        rows = rows.append_column("id", pa.array(np.arange(first_id, first_id + len(rows))))
        return rows.append_column("dictionary_id", pa.repeat(dictionary_id, len(rows)))

    # Ids follow the order of the texts, so that the key and the text index both grow at their ends.
    by_text = pc.sort_indices(expressions["text"]).to_numpy()
    expression_ids = np.empty(len(expressions), np.int64)
    expression_ids[by_text] = np.arange(first_expression, first_expression + len(expressions))
    positions = denotations["expression"].to_numpy()
    links = pa.table(
        {
            "language": expressions["language"].take(positions),
            "meaning_id": denotations["meaning"].to_numpy() + np.int64(first_meaning),
            "expression_id": expression_ids[positions],
        }
    )
    entries = pa.table(
        {
            "id": np.arange(first_meaning, first_meaning + len(meanings)),
            "source_id": meanings["source"].to_numpy() + np.int64(first_source),
            "weight": meanings["weight"],
        }
    )
    insert(connection, schema.sources, owned(sources, first_source))
    insert(connection, schema.expressions, owned(expressions.take(by_text), first_expression))
    insert(connection, schema.meanings, entries)
    insert(connection, schema.denotations, links.sort_by([(name, "ascending") for name in links.column_names]))
    # Without statistics, a planner looks one word up by reading all of its target language.
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA analysis_limit = 20000")
    for table in (schema.sources, schema.expressions, schema.meanings, schema.denotations):
        connection.exec_driver_sql(f"ANALYZE {table.name}")


def insert(connection: Connection, table: Table, rows: pa.Table) -> None:
    target = f"{table.name} ({', '.join(table.c[name].name for name in rows.column_names)})"
    load = _copy if connection.dialect.name == "postgresql" else _insert_many
    load(connection, target, rows)


def _copy(connection: Connection, target: str, rows: pa.Table) -> None:
    # Arrow quotes every string and leaves nulls bare, which is how COPY tells an empty text from a null.
    with connection.connection.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv)") as copy:  # type: ignore[attr-defined]
        for batch in rows.to_batches(_BATCH_ROWS):
            block = pa.BufferOutputStream()
            pyarrow.csv.write_csv(batch, block, pyarrow.csv.WriteOptions(include_header=False))
            copy.write(memoryview(block.getvalue()))


def _insert_many(connection: Connection, target: str, rows: pa.Table) -> None:
    placeholders = f"({', '.join('?' * rows.num_columns)})"
    step = min(_ROWS_PER_INSERT, schema.MOST_PARAMETERS // rows.num_columns) * rows.num_columns
    cursor = connection.connection.cursor()
    for batch in rows.to_batches(_BATCH_ROWS):
        values = list(chain.from_iterable(zip(*map(_python_values, batch.columns), strict=True)))
        for start in range(0, len(values), step):
            part = values[start : start + step]
            cursor.execute(
                f"INSERT INTO {target} VALUES {', '.join([placeholders] * (len(part) // rows.num_columns))}", part
            )


def _python_values(column: pa.Array) -> list[object]:
    # NumPy's conversion is the faster one, but turns a missing number into NaN.
    return column.to_pylist() if column.null_count else column.to_numpy(zero_copy_only=False).tolist()
