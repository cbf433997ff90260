"""Moving Arrow tables in and out by each database's fastest route, inside the open transaction."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from sqlalchemy import Connection, Select, Table, func, select

from udict_db import schema

_BATCH_ROWS = 65_536
_FETCHED_ROWS = 500  # few enough to be gone before Python looks among them for garbage
_ARROW_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string()}


class StoredLexicon(NamedTuple):
    """A dictionary's rows, with their ids and under the names of their columns."""

    sources: pa.Table
    expressions: pa.Table
    meanings: pa.Table
    denotations: pa.Table


def read_lexicon(connection: Connection, dictionary_id: int) -> StoredLexicon:
    sources = select(schema.sources).filter_by(dictionary_id=dictionary_id)
    expressions = select(schema.expressions).filter_by(dictionary_id=dictionary_id)
    own_sources = sources.with_only_columns(schema.sources.c.id)
    own_expressions = expressions.with_only_columns(schema.expressions.c.id)
    meanings = select(schema.meanings).where(schema.meanings.c.source_id.in_(own_sources))
    links = schema.denotations.c
    denotations = select(links.meaning_id, links.expression_id).where(links.expression_id.in_(own_expressions))
    return StoredLexicon(*(fetch(connection, query) for query in (sources, expressions, meanings, denotations)))


def append_sources(connection: Connection, dictionary_id: int, sources: pa.Table) -> np.ndarray:
    """Add rows with the columns of `schema.sources` but the two ids. Returns their ids."""
    return _append(connection, schema.sources, _owned(sources, dictionary_id))


def append_lexicon(
    connection: Connection,
    dictionary_id: int,
    sources: pa.Table,
    expressions: pa.Table,
    meanings: pa.Table,
    denotations: pa.Table,
) -> None:
    """Add a dictionary's content. Rows refer to each other by position, and are given ids here.

    sources: as for `append_sources`. expressions: language, text. meanings: source, weight, and
    perhaps gloss and part. denotations: meaning, expression.
    In the first three, a row that has an `id` is stored, and only referred to.
    """
    source_ids = append_sources(connection, dictionary_id, sources)

    # Ids follow the order of the texts, so that the key and the text index both grow at their ends.
    languages = expressions["language"].cast(pa.string())
    words = _owned(expressions.drop_columns("language").append_column("language", languages), dictionary_id)
    by_text = pc.sort_indices(words["text"]).to_numpy()
    expression_ids = np.empty(len(words), np.int64)
    expression_ids[by_text] = _append(connection, schema.expressions, words.take(by_text))

    owners = pa.array(source_ids[meanings["source"].to_numpy()])
    entries = meanings.drop_columns("source").append_column("source_id", owners)
    meaning_ids = _append(connection, schema.meanings, entries)

    positions = denotations["expression"].to_numpy()
    links = pa.table(
        {
            "language": languages.take(positions),
            "meaning_id": meaning_ids[denotations["meaning"].to_numpy()],
            "expression_id": expression_ids[positions],
        }
    )
    insert(connection, schema.denotations, links.sort_by([(name, "ascending") for name in links.column_names]))


def analyse(connection: Connection) -> None:
    """Call it after appending. Without statistics, a planner looks one word up by reading all of its language."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA analysis_limit = 20000")
    for table in (schema.sources, schema.expressions, schema.meanings, schema.denotations):
        connection.exec_driver_sql(f"ANALYZE {table.name}")


def _owned(rows: pa.Table, dictionary_id: int) -> pa.Table:
    return rows.append_column("dictionary_id", pa.repeat(dictionary_id, len(rows)))


def _append(connection: Connection, table: Table, rows: pa.Table) -> np.ndarray:
    """Insert the rows that have no id yet. Returns the ids of all."""
    ids = np.zeros(len(rows), np.int64)  # a stored id is never 0
    if "id" in rows.column_names:
        ids[:] = rows["id"].fill_null(0).to_numpy()
        rows = rows.filter(ids == 0).drop_columns("id")
    first_id = connection.scalar(select(func.coalesce(func.max(table.c.id), 0))) + 1
    new_ids = np.arange(first_id, first_id + len(rows))
    ids[ids == 0] = new_ids
    insert(connection, table, rows.append_column("id", pa.array(new_ids)))
    return ids


def fetch(connection: Connection, query: Select[Any]) -> pa.Table:
    columns = pa.schema({column.name: _ARROW_TYPES[column.type.python_type] for column in query.selected_columns})
    batches = connection.execute(query.execution_options(yield_per=_FETCHED_ROWS)).partitions()
    return pa.Table.from_batches(
        (pa.record_batch(list(map(list, zip(*rows, strict=True))), schema=columns) for rows in batches), columns
    ).combine_chunks()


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
    # SQLite spends more on starting a statement than on a row.
    step = schema.MOST_PARAMETERS // rows.num_columns * rows.num_columns
    cursor = connection.connection.cursor()
    for batch in rows.to_batches(_BATCH_ROWS):
        values = list(chain.from_iterable(zip(*map(_python_values, batch.columns), strict=True)))
        for start in range(0, len(values), step):
            part = values[start : start + step]
            all_placeholders = ", ".join([placeholders] * (len(part) // rows.num_columns))
            cursor.execute(f"INSERT INTO {target} VALUES {all_placeholders}", part)


def _python_values(column: pa.Array) -> list[object]:
    # NumPy's conversion is the faster one, but turns a missing number into NaN.
    return column.to_pylist() if column.null_count else column.to_numpy(zero_copy_only=False).tolist()
