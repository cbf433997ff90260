"""Where the content of a dictionary of lists came from, and taking a source out of it again.

Equal content is stored once, under its checksum. Each place that gave it has a claim on it, and it stays for as long
as any claim does.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, insert, select, update

from udict_db.dictionaries import Dictionary
from udict_db.schema import claims, denotations, dictionary_languages, expressions, meanings, sources

_MEANINGS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Claim:
    checksum: str
    label: str
    origin: str | None  # a path or URL; empty for a pipe or a program, and None where 0.1.0 did not record it
    languages: str | None  # of all that the origin gave, sorted, between spaces
    reading: str | None  # a checksum of a plugin reader's name and options


def claims_on(connection: Connection, dictionary: Dictionary) -> list[Claim]:
    """Oldest first."""
    columns = (claims.c[name] for name in Claim.__annotations__)
    query = select(*columns).where(claims.c.dictionary_id == dictionary.id).order_by(claims.c.id)
    return [Claim(*row) for row in connection.execute(query)]


def add_claim(connection: Connection, dictionary: Dictionary, claim: Claim) -> None:
    connection.execute(insert(claims).values(dictionary_id=dictionary.id, **asdict(claim)))


def drop_claim(connection: Connection, dictionary: Dictionary, claim: Claim) -> None:
    connection.execute(delete(claims).filter_by(dictionary_id=dictionary.id, **asdict(claim)))


def relabel(connection: Connection, source_id: int, label: str) -> None:
    connection.execute(update(sources).where(sources.c.id == source_id).values(label=label))


def members(connection: Connection, dictionary: Dictionary, source_ids: Collection[int]) -> Iterator[Sequence[Any]]:
    """Of some sources, in batches of whole meanings: (meaning, split, weight, gloss, part, language, text)."""
    weight = func.coalesce(meanings.c.weight, sources.c.quality)
    query = (
        select(meanings.c.id, sources.c.split, weight, meanings.c.gloss, meanings.c.part)
        .add_columns(expressions.c.language, expressions.c.text)
        .select_from(denotations)
        .join(meanings, meanings.c.id == denotations.c.meaning_id)
        .join(sources, sources.c.id == meanings.c.source_id)
        .join(expressions, expressions.c.id == denotations.c.expression_id)
        .where(_among(meanings.c.source_id, source_ids))
    )
    lowest, highest = _meaning_span(connection, source_ids)
    for start in range(lowest, highest + 1, _MEANINGS_AT_ONCE):
        yield connection.execute(query.where(_within(dictionary, (start, start + _MEANINGS_AT_ONCE - 1)))).all()


def remove_sources(connection: Connection, dictionary: Dictionary, source_ids: Collection[int]) -> None:
    """Delete sources, with the words and the languages that nothing else in the dictionary has."""
    span = _meaning_span(connection, source_ids)
    own_meanings = meanings.c.id.between(*span) & _among(meanings.c.source_id, source_ids)
    own_denotations = _within(dictionary, span) & exists().where(
        meanings.c.id == denotations.c.meaning_id, own_meanings
    )
    word_span = _span(connection, denotations.c.expression_id, own_denotations)
    languages = connection.scalars(select(denotations.c.language).where(own_denotations).distinct()).all()

    connection.execute(delete(denotations).where(own_denotations))
    connection.execute(delete(meanings).where(own_meanings))
    connection.execute(delete(sources).where(_among(sources.c.id, source_ids)))
    own_words = expressions.c.dictionary_id == dictionary.id
    unused = ~exists().where(denotations.c.expression_id == expressions.c.id)
    connection.execute(delete(expressions).where(expressions.c.id.between(*word_span), own_words, unused))
    for language in languages:
        if not _has_language(connection, dictionary, language):
            connection.execute(delete(dictionary_languages).filter_by(dictionary_id=dictionary.id, language=language))


def _has_language(connection: Connection, dictionary: Dictionary, language: str) -> bool:
    remaining = select(sources.c.first_language, sources.c.second_language).filter_by(dictionary_id=dictionary.id)
    columns = connection.execute(remaining).all()
    if not columns:
        return False
    if any(language in pair for pair in columns):  # which spares a search of every dictionary's words
        return True
    words = select(expressions.c.id).filter_by(dictionary_id=dictionary.id, language=language)
    return connection.scalar(words.limit(1)) is not None


# The rows of one ingest have consecutive ids. With their span, each query reads one stretch of a primary key, however
# many millions of rows lie around it, and bulk loads need fill no further index.
def _meaning_span(connection: Connection, source_ids: Collection[int]) -> tuple[int, int]:
    return _span(connection, meanings.c.id, _among(meanings.c.source_id, source_ids))


def _span(connection: Connection, column: ColumnElement[int], condition: ColumnElement[bool]) -> tuple[int, int]:
    lowest, highest = connection.execute(select(func.min(column), func.max(column)).where(condition)).one()
    return lowest or 0, highest or 0


def _within(dictionary: Dictionary, span: tuple[int, int]) -> ColumnElement[bool]:
    languages = select(dictionary_languages.c.language).filter_by(dictionary_id=dictionary.id)
    return denotations.c.language.in_(languages) & denotations.c.meaning_id.between(*span)


def _among(column: ColumnElement[int], ids: Collection[int]) -> ColumnElement[bool]:
    """The numbers are written into the statement, since an old SQLite takes only 999 parameters."""
    return column.in_(bindparam(None, list(ids), expanding=True, literal_execute=True))
