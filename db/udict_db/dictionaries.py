"""Dictionaries, and the translation pairs that they attest."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Select, delete, func, insert, select, update

from udict_db.schema import (
    claims,
    denotations,
    dictionaries,
    dictionary_languages,
    expressions,
    meanings,
    sources,
)

_FETCH_ROWS = 50_000


@dataclass(frozen=True)
class Dictionary:
    id: int
    name: str
    kind: str
    origin: str | None
    checksum: str | None
    licence: str | None
    citation: str | None
    graph: str | None
    languages: tuple[str, ...]


def every(connection: Connection) -> dict[str, Dictionary]:
    """By name. A partial copy of PanLex does not list a language that was asked for, but has no words anywhere."""
    listed = dictionary_languages.c
    has_words = select(denotations.c.language).where(denotations.c.language == listed.language).exists()
    found = {}
    for row in connection.execute(select(dictionaries).order_by(dictionaries.c.id)).all():
        # One value for all, since a whole copy has thousands, and every command waits for them.
        query = select(func.aggregate_strings(listed.language, " ")).where(listed.dictionary_id == row.id)
        if row.origin and not row.graph:
            query = query.where(has_words)
        languages = (connection.scalar(query) or "").split()
        found[row.name] = Dictionary(**row._asdict(), languages=tuple(sorted(languages)))
    return found


def asked_languages(connection: Connection, dictionary: Dictionary) -> set[str]:
    """The dictionary's languages, with those for which it had nothing."""
    return set(connection.scalars(select(dictionary_languages.c.language).filter_by(dictionary_id=dictionary.id)))


def create(connection: Connection, name: str, kind: str, **details: str | None) -> Dictionary:
    connection.execute(insert(dictionaries).values(name=name, kind=kind, **details))
    return every(connection)[name]


def describe(connection: Connection, dictionary: Dictionary, **details: str | None) -> Dictionary:
    """Set some columns of a dictionary's entry."""
    if any(getattr(dictionary, column) != value for column, value in details.items()):
        connection.execute(update(dictionaries).where(dictionaries.c.id == dictionary.id).values(**details))
    return every(connection)[dictionary.name]


def add_languages(connection: Connection, dictionary: Dictionary, languages: Collection[str]) -> None:
    if new := sorted(set(languages) - asked_languages(connection, dictionary)):
        rows = [{"dictionary_id": dictionary.id, "language": language} for language in new]
        connection.execute(insert(dictionary_languages), rows)


def clear(connection: Connection, dictionary: Dictionary) -> None:
    """Delete a dictionary's content, and keep its entry."""
    own_sources = select(sources.c.id).where(sources.c.dictionary_id == dictionary.id)
    own_expressions = select(expressions.c.id).where(expressions.c.dictionary_id == dictionary.id)
    connection.execute(delete(denotations).where(denotations.c.expression_id.in_(own_expressions)))
    connection.execute(delete(meanings).where(meanings.c.source_id.in_(own_sources)))
    for table in (expressions, sources, claims, dictionary_languages):
        connection.execute(delete(table).where(table.c.dictionary_id == dictionary.id))


def remove(connection: Connection, dictionary: Dictionary) -> None:
    clear(connection, dictionary)
    connection.execute(delete(dictionaries).where(dictionaries.c.id == dictionary.id))


def file_sources(connection: Connection, dictionary_ids: Collection[int]) -> Sequence[Row[Any]]:
    """The sources that came from files, oldest first."""
    query = select(sources).where(sources.c.dictionary_id.in_(dictionary_ids), sources.c.checksum.is_not(None))
    return connection.execute(query.order_by(sources.c.id)).all()


def licences(connection: Connection, dictionary: Dictionary) -> dict[str, str | None]:
    """Of its sources, by their labels."""
    query = select(sources.c.label, sources.c.licence).filter_by(dictionary_id=dictionary.id)
    return {row.label: row.licence for row in connection.execute(query)}


def attestations(
    connection: Connection, first: str, second: str, dictionary_ids: Collection[int], splits: Collection[str]
) -> Iterator[Sequence[Row[Any]]]:
    """Batches of (first word, second word, dictionary id, source group, quality), one row per shared meaning."""
    query = _attestations(first, second).where(sources.c.dictionary_id.in_(dictionary_ids), sources.c.split.in_(splits))
    yield from connection.execute(query.execution_options(yield_per=_FETCH_ROWS)).partitions()


def count_links(connection: Connection, first: str, second: str, dictionary_ids: Collection[int], most: int) -> int:
    """The training attestations of two languages, counted only up to `most`."""
    query = _attestations(first, second).where(sources.c.dictionary_id.in_(dictionary_ids), sources.c.split == "train")
    return connection.scalar(select(func.count()).select_from(query.limit(most).subquery())) or 0


def neighbours(connection: Connection, dictionary: Dictionary, language: str) -> dict[str, int]:
    """The dictionary's other languages, each with the number of training meanings that it shares with this one."""
    counts = {}
    for other in set(dictionary.languages) - {language}:
        ours = denotations.alias()
        theirs = denotations.alias()
        query = (
            select(func.count(ours.c.meaning_id.distinct()))
            .select_from(ours)
            .join(theirs, (theirs.c.language == other) & (theirs.c.meaning_id == ours.c.meaning_id))
            .join(meanings, meanings.c.id == ours.c.meaning_id)
            .join(sources, sources.c.id == meanings.c.source_id)
            .where(ours.c.language == language, sources.c.dictionary_id == dictionary.id, sources.c.split == "train")
        )
        if count := connection.scalar(query):
            counts[other] = count
    return counts


def _attestations(first: str, second: str) -> Select[Any]:
    left = denotations.alias()
    right = denotations.alias()
    left_word = expressions.alias()
    right_word = expressions.alias()
    return (
        select(
            left_word.c.text.label("first"),
            right_word.c.text.label("second"),
            sources.c.dictionary_id,
            func.coalesce(sources.c.source_group, -meanings.c.id).label("source_group"),
            func.coalesce(meanings.c.weight, sources.c.quality).label("quality"),
        )
        .select_from(left)
        .join(right, (right.c.language == second) & (right.c.meaning_id == left.c.meaning_id))
        .join(meanings, meanings.c.id == left.c.meaning_id)
        .join(sources, sources.c.id == meanings.c.source_id)
        .join(left_word, left_word.c.id == left.c.expression_id)
        .join(right_word, right_word.c.id == right.c.expression_id)
        .where(left.c.language == first)
    )
