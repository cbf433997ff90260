"""People's verdicts on pairs. Each is a new row, so that none overwrites another, and any can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, insert, select, update

from udict_db.schema import verdicts

Pair = tuple[str, str, str, str]  # the earlier language in the alphabet and its word, then the other's


@dataclass(frozen=True)
class StoredVerdict:
    id: int
    pair: Pair
    is_accepted: bool
    created: datetime  # UTC


def current(connection: Connection) -> dict[Pair, StoredVerdict]:
    """Each pair's latest verdict that has not been undone, oldest first."""
    columns = verdicts.c
    query = select(verdicts).where(columns.undone.is_(None)).order_by(columns.id)
    found: dict[Pair, StoredVerdict] = {}
    for row in connection.execute(query):
        pair = row.first_language, row.first, row.second_language, row.second
        found.pop(pair, None)
        found[pair] = StoredVerdict(row.id, pair, row.is_accepted, row.created)
    return found


def add(connection: Connection, judged: Sequence[tuple[Pair, bool]]) -> None:
    names = ("first_language", "first", "second_language", "second")
    rows = [dict(zip(names, pair, strict=True), is_accepted=accepted, created=_now()) for pair, accepted in judged]
    if rows:
        connection.execute(insert(verdicts), rows)


def undo(connection: Connection, verdict: StoredVerdict) -> None:
    connection.execute(update(verdicts).where(verdicts.c.id == verdict.id).values(undone=_now()))


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
