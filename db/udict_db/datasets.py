"""Named data sets: pairs that were split once, and stay as they are whatever happens to their dictionaries."""

from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import Connection, delete, insert, select

from udict_db import bulk
from udict_db.schema import dataset_pairs, datasets

COLUMNS = pa.schema(
    [
        *((name, pa.string()) for name in ("split", "first_language", "second_language", "first", "second")),
        ("score", pa.float64()),
    ]
)


def recipes(connection: Connection) -> dict[str, dict[str, Any]]:
    return {row.name: row.recipe for row in connection.execute(select(datasets).order_by(datasets.c.id))}


def create(connection: Connection, name: str, recipe: dict[str, Any], pairs: pa.Table) -> None:
    """`pairs` has the `COLUMNS`."""
    connection.execute(insert(datasets).values(name=name, recipe=recipe))
    number = connection.scalar(select(datasets.c.id).where(datasets.c.name == name))
    rows = pairs.append_column("position", pa.array(np.arange(len(pairs))))
    bulk.insert(connection, dataset_pairs, rows.append_column("dataset_id", pa.repeat(number, len(pairs))))


def pairs_of(connection: Connection, name: str) -> pa.Table:
    query = select(*(dataset_pairs.c[column] for column in COLUMNS.names)).join(datasets).where(datasets.c.name == name)
    rows = connection.execute(query.order_by(dataset_pairs.c.position)).all()
    return pa.table(list(map(list, zip(*rows, strict=True))), schema=COLUMNS) if rows else COLUMNS.empty_table()


def remove(connection: Connection, name: str) -> None:
    connection.execute(delete(datasets).where(datasets.c.name == name))
