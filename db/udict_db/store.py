"""Connections, transactions and the schema check."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, inspect, make_url, text

from udict_db.schema import REVISION

_WRITER_LOCK = 0x75646963  # the key of Postgres's advisory lock
_RETRY_SECONDS = 0.05


class StoreError(Exception):
    """The database cannot be opened, read or written. The message holds no password."""


class Store:
    """A database with the current schema. One writer works at a time, and readers never wait for it."""

    def __init__(self, location: str | Path, on_wait: Callable[[], None] = lambda: None) -> None:
        """Open an SQLite file or a database URL, creating or upgrading its tables.

        `on_wait` is called when a write has to wait for another process's.
        """
        self._url = _parse(location)
        self._on_wait = on_wait
        self._engine = _engine(self._url)
        self.name = self._url.set(query={}).render_as_string(hide_password=True)
        if (identity := self._current_identity()) is None:
            self._migrate()
            identity = self._current_identity()
        self.identity = str(identity)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one state of the database."""
        with self._plain_errors(), self._engine.connect() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that holds the writer's lock, and commits unless the block raises."""
        with self._plain_errors(), self._engine.connect() as connection:
            if not _try_lock(connection):
                self._on_wait()
                while not _try_lock(connection):
                    time.sleep(_RETRY_SECONDS)
            yield connection
            connection.commit()

    def _current_identity(self) -> str | None:
        """The store's identity, or None where the schema is absent or not this version's."""
        with self.read() as connection:
            try:
                row = connection.execute(text("SELECT version_num, id FROM alembic_version, identity")).first()
            except (exc.OperationalError, exc.ProgrammingError):
                return None
        return row.id if row and row.version_num == REVISION else None

    def _migrate(self) -> None:
        from importlib.resources import files

        from alembic import command
        from alembic.config import Config
        from alembic.runtime.migration import MigrationContext
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", str(files("udict_db.migrations")).replace("%", "%%"))
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        with self.write() as connection:
            found = MigrationContext.configure(connection).get_current_revision()
            if found and found not in known:
                ours = inspect(connection).has_table("vector_sets")
                raise StoreError(
                    f"The database {self.name} was written by a newer udict (schema {found}, this one knows "
                    f"{REVISION}); upgrade udict to open it."
                    if ours
                    else f"The database {self.name} belongs to another program; give udict one of its own."
                )
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, self._engine.dialect.loaded_dbapi.Error) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StoreError(f"Cannot use the database {self.name}: {cause}.") from None


def _parse(location: str | Path) -> URL:
    if isinstance(location, Path):
        return URL.create("sqlite", database=str(location))
    # The text is not repeated in these messages, since a password in a malformed URL cannot be found to hide it.
    examples = "sqlite:///path/udict.db or postgresql://user@host/name"
    try:
        url = make_url(location)
    except (exc.ArgumentError, ValueError):
        raise StoreError(f"The database URL is malformed; it looks like {examples}.") from None
    if "@" in f"{url.host}{url.database if url.password else ''}":
        raise StoreError("The database URL has more than one @; write an @ in a password as %40.")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise StoreError(f"udict stores its data in SQLite or Postgres; the URL looks like {examples}.")
    return url.set(drivername="sqlite")


def _engine(url: URL) -> Engine:
    if url.get_backend_name() == "postgresql":
        try:
            return create_engine(url, pool_pre_ping=True)
        except ImportError:
            raise StoreError("Postgres needs the psycopg driver; install udict with its `postgres` extra.") from None
    # With isolation_level=None the driver begins no transaction itself, so ours also cover reads and CREATE TABLE.
    engine = create_engine(url, connect_args={"isolation_level": None, "timeout": 60})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA cache_size = -131072")  # in KiB: room for the index that a bulk load fills

    return engine


def _try_lock(connection: Connection) -> bool:
    if connection.dialect.name == "postgresql":
        return bool(connection.scalar(text(f"SELECT pg_try_advisory_xact_lock({_WRITER_LOCK})")))
    connection.exec_driver_sql("PRAGMA busy_timeout = 200")
    locked = True
    try:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    except exc.OperationalError as error:
        if not getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise
        locked = False
    connection.exec_driver_sql("PRAGMA busy_timeout = 60000")
    return locked
