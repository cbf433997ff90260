"""Looking for damage in the database."""

from sqlalchemy import Connection, exists, func, select

from udict_db.schema import denotations, expressions, meanings, sources


def faults(connection: Connection) -> list[str]:
    found = []
    if connection.dialect.name == "sqlite":
        found += [text for (text,) in connection.exec_driver_sql("PRAGMA integrity_check(5)") if text != "ok"]
    # The references that no foreign key guards.
    for column, owner in (
        (denotations.c.meaning_id, meanings),
        (denotations.c.expression_id, expressions),
        (meanings.c.source_id, sources),
    ):
        query = select(func.count()).select_from(column.table).where(~exists().where(owner.c.id == column))
        if orphans := connection.scalar(query):
            found.append(f"{orphans:,} {column.table.name} refer to missing {owner.name}")
    return found
