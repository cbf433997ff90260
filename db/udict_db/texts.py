"""What is known of each text. The sentences themselves are files, named by their checksum."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, insert, select

from udict_db.schema import texts


@dataclass(frozen=True)
class StoredText:
    name: str  # texts of one name translate each other
    language: str
    origin: str | None  # the file or URL; a pipe has none
    checksum: str
    sentences: int
    tokens: int
    words: int  # distinct ones
    has_ids: bool


def every(connection: Connection) -> list[StoredText]:
    query = select(texts).order_by(texts.c.name, texts.c.language)
    return [StoredText(*row) for row in connection.execute(query)]


def add(connection: Connection, text: StoredText) -> None:
    connection.execute(insert(texts).values(asdict(text)))


def remove(connection: Connection, text: StoredText) -> None:
    connection.execute(delete(texts).filter_by(name=text.name, language=text.language))
