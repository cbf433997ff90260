"""What is known of each vector set. The matrices themselves are files, named by their checksum."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, insert, select, union, update

from udict_db.schema import run_vectors, vector_sets


@dataclass(frozen=True)
class VectorSet:
    language: str
    name: str
    origin: str
    checksum: str
    words: int
    width: int
    was_cut: bool
    is_default: bool
    licence: str | None = None


def every(connection: Connection, language: str | None = None) -> list[VectorSet]:
    query = select(*list(vector_sets.c)[1:]).order_by(vector_sets.c.id)
    if language is not None:
        query = query.where(vector_sets.c.language == language)
    return [VectorSet(*row) for row in connection.execute(query)]


def add(connection: Connection, vector_set: VectorSet) -> None:
    connection.execute(insert(vector_sets).values(asdict(vector_set)))


def remove(connection: Connection, language: str, name: str) -> None:
    connection.execute(delete(vector_sets).where(vector_sets.c.language == language, vector_sets.c.name == name))


def make_default(connection: Connection, language: str, name: str) -> None:
    own = vector_sets.c.language == language
    connection.execute(update(vector_sets).where(own).values(is_default=vector_sets.c.name == name))


def checksums_in_use(connection: Connection) -> set[str]:
    return set(connection.scalars(union(select(vector_sets.c.checksum), select(run_vectors.c.checksum))))
