"""Reading the rows of many dictionaries at once, as arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, Text, cast, func, or_, select

from udict_db.schema import denotations, dictionaries, expressions, meanings, sources

if TYPE_CHECKING:
    import pyarrow as pa

_IDS_AT_ONCE = 2**21


class Contents(NamedTuple):
    """It may hold further rows than were asked for."""

    meanings: np.ndarray  # (n, 2): id, source id
    details: "pa.Table"  # id, weight, gloss and part of the meanings that have any, by id
    denotations: np.ndarray  # (n, 2): meaning id, expression id
    expressions: "pa.Table"  # id, language, text


def stored_sources(connection: Connection) -> Sequence[Row[Any]]:
    """The sources whose content is rows, oldest first."""
    query = select(sources).join(dictionaries).where(dictionaries.c.graph.is_(None))
    return connection.execute(query.order_by(sources.c.id)).all()


def count_meanings(connection: Connection, first_source: int) -> int:
    """Of the sources from an id on."""
    return connection.scalar(select(func.count()).where(meanings.c.source_id >= first_source)) or 0


def read_contents(connection: Connection, first_source: int) -> Contents:
    """Of the sources from an id on."""
    from udict_db.bulk import fetch  # Arrow is slow to import, and `translate` seldom needs it

    own = meanings.c.source_id >= first_source
    owners = _number_pairs(connection, meanings.c.id, meanings.c.source_id, own)
    first_meaning = int(owners[:, 0].min(initial=2**31 - 1))
    links = _number_pairs(
        connection, denotations.c.meaning_id, denotations.c.expression_id, denotations.c.meaning_id >= first_meaning
    )
    details = [meanings.c.weight, meanings.c.gloss, meanings.c.part]
    detailed = select(meanings.c.id, *details).where(own, or_(*(column.is_not(None) for column in details)))
    words = select(expressions.c.id, expressions.c.language, expressions.c.text).where(
        expressions.c.id >= int(links[:, 1].min(initial=2**31 - 1))
    )
    return Contents(owners, fetch(connection, detailed.order_by(meanings.c.id)), links, fetch(connection, words))


def _number_pairs(
    connection: Connection, first: ColumnElement[int], second: ColumnElement[int], wanted: ColumnElement[bool]
) -> np.ndarray:
    """Two columns of whole numbers. They come as one text, which is several times as fast as a row for each."""
    lowest, highest = connection.execute(select(func.min(first), func.max(first)).where(wanted)).one()
    text = func.aggregate_strings(cast(first, Text) + " " + cast(second, Text), " ")
    parts = [np.empty(0, np.int64)]
    for start in range(lowest or 0, (highest or 0) + 1, _IDS_AT_ONCE):
        found = connection.scalar(select(text).where(wanted, first.between(start, start + _IDS_AT_ONCE - 1)))
        parts.append(np.fromstring(found or "", np.int64, sep=" "))
    return np.concatenate(parts).reshape(-1, 2)
