"""Telling at little cost whether anything that answers depend on has changed."""

from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, cast, func, select

from udict_db.schema import dictionaries, dictionary_languages, runs, sources, texts, vector_sets, verdicts


def version(connection: Connection) -> tuple[Any, ...]:
    """It differs whenever the dictionaries, texts, vectors, finished runs or verdicts do."""
    return tuple(connection.execute(_query()).one())


@cache
def _query() -> Select[Any]:
    def listed(name: ColumnElement[Any], content: ColumnElement[str]) -> ColumnElement[str]:
        return func.aggregate_strings(cast(name, Text) + " " + func.coalesce(content, ""), " ")

    parts = [
        select(listed(dictionaries.c.name, func.coalesce(dictionaries.c.graph, dictionaries.c.checksum))),
        select(func.count()).select_from(dictionary_languages),
        select(listed(sources.c.label, sources.c.checksum)).where(sources.c.checksum.is_not(None)),
        select(listed(texts.c.name + texts.c.language, texts.c.checksum)),
        select(listed(vector_sets.c.language, vector_sets.c.checksum)).where(vector_sets.c.is_default),
        select(listed(runs.c.name, runs.c.model)),
        select(func.count(verdicts.c.id) + func.count(verdicts.c.undone)),  # it only ever rises
    ]
    return select(*(part.scalar_subquery() for part in parts))
