"""Which homes hold each stored folder, and the size and time that its files had there when they were last sound."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from udict_db import runs, vectors
from udict_db.schema import dictionaries, stored_files, texts

Stamps = Mapping[str, tuple[int, int]]  # by file name: the size, and the time of the last write in nanoseconds


@dataclass(frozen=True)
class Place:
    """A home. Several can share one database."""

    host: str
    home: str


def in_use(connection: Connection) -> dict[str, set[str]]:
    """The checksums that some row refers to, by kind of folder."""
    graphs = select(dictionaries.c.graph).where(dictionaries.c.graph.is_not(None))
    return {
        "vectors": vectors.checksums_in_use(connection),
        "models": runs.models_in_use(connection),
        "graphs": set(connection.scalars(graphs)),
        "texts": set(connection.scalars(select(texts.c.checksum))),
    }


def copies(connection: Connection, kind: str, checksum: str) -> dict[Place, Stamps]:
    query = select(stored_files).where(stored_files.c.kind == kind, stored_files.c.checksum == checksum)
    found: dict[Place, dict[str, tuple[int, int]]] = {}
    for row in connection.execute(query):
        found.setdefault(Place(row.host, row.home), {})[row.name] = (row.size, row.modified)
    return dict(found)


def recorded(connection: Connection, home: str | None = None) -> set[tuple[str, str]]:
    """The kind and checksum of each folder that the home at this path has stored, or that any has."""
    query = select(stored_files.c.kind, stored_files.c.checksum).distinct()
    if home is not None:
        query = query.where(stored_files.c.home == home)
    return {(row.kind, row.checksum) for row in connection.execute(query)}


def record(connection: Connection, kind: str, checksum: str, place: Place, stamps: Stamps) -> None:
    key = {"kind": kind, "checksum": checksum, "host": place.host, "home": place.home}
    connection.execute(delete(stored_files).filter_by(**key))
    rows = [{**key, "name": name, "size": size, "modified": modified} for name, (size, modified) in stamps.items()]
    connection.execute(insert(stored_files), rows)


def forget(connection: Connection, kind: str, checksum: str) -> None:
    connection.execute(delete(stored_files).filter_by(kind=kind, checksum=checksum))
