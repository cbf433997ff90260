"""Connections, transactions and the schema check."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, exc, inspect, text

from udict_db import database_urls
from udict_db.errors import StoreError
from udict_db.postgres import Postgres, encoding_fault
from udict_db.schema import READABLE_REVISIONS, REVISION
from udict_db.sqlite import open_sqlite

_RETRY_SECONDS = 0.05


class Store:
    """A database with the current schema.

    One writer works at a time. Readers never wait for it, except in an SQLite file on a network file system.
    """

    def __init__(self, location: str | Path, on_wait: Callable[[], None] = lambda: None) -> None:
        """Open an SQLite file or a database URL, creating or upgrading its tables.

        `on_wait` is called when a transaction has to wait for another process's.
        """
        url = database_urls.parse(location)
        self.name = url.set(query={}).render_as_string(hide_password=True)
        self._on_wait = on_wait
        self._writers: dict[int, Connection] = {}  # by thread
        self._readers: Counter[int] = Counter()  # by thread
        try:
            self._database = Postgres(url) if url.get_backend_name() == "postgresql" else open_sqlite(url)
            self._engine = self._database.engine
            with self._plain_errors():
                self._wait_for(self._database.try_open)
        except (exc.ArgumentError, ValueError, TypeError, OverflowError):
            raise database_urls.unusable(url) from None
        identity = self._current_identity()
        self.was_upgraded = identity is None
        if self.was_upgraded:
            self._migrate()
            identity = self._current_identity()
        self.identity = str(identity)

    def close(self) -> None:
        self._engine.dispose()

    @property
    def writer(self) -> Connection | None:
        """The write that this thread is in."""
        return self._writers.get(threading.get_ident())

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one state of the database."""
        if self._database.readers_wait and self.writer is not None:  # a second connection would wait for ever
            yield self.writer
            return
        thread = threading.get_ident()
        with self._plain_errors(), self._database.reading(), self._engine.connect() as connection:
            self._wait_for(lambda: self._database.try_read(connection))
            self._readers[thread] += 1
            try:
                yield connection
            finally:
                self._readers[thread] -= 1

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that holds the writer's lock, and commits unless the block raises."""
        thread = threading.get_ident()
        if self._database.readers_wait and self._readers[thread]:
            raise StoreError(f"{self.name} is not on a local disk, so a write cannot begin in a read; end that first.")
        with self._plain_errors(), self._engine.connect() as connection:
            self._wait_for(lambda: self._database.try_write(connection))
            self._writers[thread] = connection
            try:
                yield connection
            finally:
                del self._writers[thread]
            connection.commit()

    def _wait_for(self, attempt: Callable[[], bool]) -> None:
        if not attempt():
            self._on_wait()
            while not attempt():
                time.sleep(_RETRY_SECONDS)

    def _current_identity(self) -> str | None:
        """The store's identity, or None where the schema is absent or has to be upgraded."""
        with self.read() as connection:
            try:
                row = connection.execute(text("SELECT version_num, id FROM alembic_version, identity")).first()
            except (exc.OperationalError, exc.ProgrammingError):
                return None
        usable = READABLE_REVISIONS if self._database.read_only else [REVISION]
        return row.id if row and row.version_num in usable else None

    def _migrate(self) -> None:
        from importlib.resources import files

        from alembic import command
        from alembic.config import Config
        from alembic.runtime.migration import MigrationContext
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", str(files("udict_db.migrations")).replace("%", "%%"))
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        with self.read() if self._database.read_only else self.write() as connection:
            found = MigrationContext.configure(connection).get_current_revision()
            if found and found not in known:
                if not inspect(connection).has_table("vector_sets"):
                    raise StoreError(f"The database {self.name} belongs to another program; give udict one of its own.")
                raise StoreError(
                    f"The database {self.name} was written by a newer udict (schema {found}, this one knows "
                    f"{REVISION}); upgrade udict to open it."
                )
            if self._database.read_only:
                raise StoreError(f"The database {self.name} has to be set up or upgraded; open a writable copy of it.")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, self._engine.dialect.loaded_dbapi.Error) as error:
            original = getattr(error, "orig", error)
            cause = encoding_fault(original) or str(original).strip().partition("\n")[0]
            raise StoreError(f"Cannot use the database {self.name}: {cause}.") from None
