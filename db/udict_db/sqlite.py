"""What is particular to SQLite: its locks, its journal on each kind of disk, and files that cannot be written."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, event, exc

from udict_db import database_urls, disks, schema
from udict_db.errors import StoreError

_OPTIONS = ("timeout", "uri", "check_same_thread", "cached_statements", "detect_types", "isolation_level")
_TIMEOUT_SECONDS = 60
_TRY_MILLISECONDS = 200  # longer waits happen in Python, where Ctrl-C can end them
# In KiB: room for the index that a bulk load fills. It reads the file, so it has to be able to wait for a lock.
_LARGE_CACHE = "PRAGMA cache_size = -131072"
_ANY_READ = "SELECT count(*) FROM sqlite_master"


class SQLite:
    """A database that can be written.

    On a local disk it has a write-ahead log, so that readers never wait. That log needs memory which all processes
    share, so on any other disk it has a rollback journal, and readers and the writer take turns.
    """

    read_only = False

    def __init__(self, url: URL, file: Path | None) -> None:
        if "uri" not in url.query:  # with it, the other options are SQLite's own
            database_urls.check_options(url, _OPTIONS)
        self.readers_wait = file is not None and not disks.is_local(file)
        # With isolation_level=None the driver begins no transaction itself, so ours also cover reads and CREATE TABLE.
        self.engine = create_engine(url, connect_args={"isolation_level": None, "timeout": _TIMEOUT_SECONDS})
        self._file = file
        event.listen(self.engine, "connect", _configure)

    def try_open(self) -> bool:
        self.engine.connect().close()
        if self.readers_wait and self._file and self._file.exists():
            return _leave_write_ahead_log(self._file)
        return True

    @contextmanager
    def reading(self) -> Iterator[None]:
        yield

    def try_read(self, connection: Connection) -> bool:
        if self.readers_wait:
            return _try(connection, _LARGE_CACHE, "BEGIN", _ANY_READ)
        connection.exec_driver_sql(_LARGE_CACHE)
        connection.exec_driver_sql("BEGIN")
        return True

    def try_write(self, connection: Connection) -> bool:
        if self.readers_wait:
            return _try(connection, _LARGE_CACHE, "BEGIN EXCLUSIVE")
        return _try(connection, _LARGE_CACHE, "PRAGMA journal_mode = WAL", "BEGIN IMMEDIATE")


class ReadOnlySQLite:
    """A database whose file or folder cannot be written, though its owner may still write it."""

    read_only = True
    readers_wait = False

    def __init__(self, file: Path) -> None:
        self._file = file.resolve()
        self._log = Path(f"{self._file}-wal")
        self._has_locks = True
        # No connection is used twice: one without locks would not notice the owner's writes.
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

    def try_open(self) -> bool:
        return True

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Refuse what was read without locks while the file changed."""
        before = self._file.stat().st_mtime_ns
        yield
        if not self._has_locks and self._file.stat().st_mtime_ns != before:
            raise StoreError(f"{self._file} was written by its owner while it was read; run the command again.")

    def try_read(self, connection: Connection) -> bool:
        connection.exec_driver_sql("BEGIN")
        return True

    def try_write(self, connection: Connection) -> bool:
        raise StoreError(
            f"The database {self._file} is read-only; to change anything, copy the home to a folder that you can "
            "write to, and give that with --home."
        )

    def _connect(self) -> sqlite3.Connection:
        try:
            return self._open("mode=ro")
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
                raise
            if Path(f"{self._file}-journal").exists():  # half a transaction, which only a writer can undo
                raise
        # The locks of a write-ahead log lie in a file beside it, which is not there and cannot be made.
        self._has_locks = False
        if self._log.exists():
            without_locks = "win32-none" if os.name == "nt" else "unix-none"
            return self._open(f"mode=ro&vfs={without_locks}", "PRAGMA locking_mode = EXCLUSIVE")
        return self._open("immutable=1")

    def _open(self, options: str, *pragmas: str) -> sqlite3.Connection:
        uri = f"{self._file.as_uri()}?{options}"
        connection = sqlite3.connect(uri, timeout=_TIMEOUT_SECONDS, isolation_level=None, uri=True)
        try:
            for statement in (*pragmas, "PRAGMA temp_store = MEMORY", _ANY_READ):
                connection.execute(statement).fetchall()
            _stand_in_for_additions(connection)
        except sqlite3.Error:
            connection.close()
            raise
        return connection


def open_sqlite(url: URL) -> SQLite | ReadOnlySQLite:
    if url.database in (None, "", ":memory:"):
        return SQLite(url, None)
    file = Path(str(url.database).removeprefix("file:") if "uri" in url.query else str(url.database))
    is_writable = os.access(file, os.W_OK) and os.access(file.resolve().parent, os.W_OK)
    return ReadOnlySQLite(file) if file.is_file() and not is_writable else SQLite(url, file)


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")


def _try(connection: Connection, *statements: str) -> bool:
    """Begin a transaction by these statements, unless another process holds the lock that they need."""
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {_TRY_MILLISECONDS}")
    began = True
    try:
        for statement in statements:
            connection.exec_driver_sql(statement).close()
    except exc.OperationalError as error:
        if not _is_busy(error.orig):
            raise
        connection.rollback()
        began = False
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {_TIMEOUT_SECONDS * 1000}")
    return began


def _is_busy(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _leave_write_ahead_log(file: Path) -> bool:
    """Change a database that came from a local disk, or from 0.1.0, unless another process holds it."""
    with closing(sqlite3.connect(file, timeout=_TRY_MILLISECONDS / 1000, isolation_level=None)) as connection:
        try:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")  # which reads the log without shared memory
            connection.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            if not _is_busy(error):
                raise
            return False
    return True


def _stand_in_for_additions(connection: sqlite3.Connection) -> None:
    """Show an older database in the current schema, by temporary views in which everything newer is empty."""
    for table in schema.metadata.tables.values():
        present = {row[1] for row in connection.execute(f"PRAGMA main.table_info({table.name})")}
        wanted = table.c.keys()
        if present.issuperset(wanted):
            continue
        columns = ", ".join(f'"{name}"' if name in present else f'NULL AS "{name}"' for name in wanted)
        rows = f"FROM main.{table.name}" if present else "WHERE 0"
        connection.execute(f"CREATE TEMP VIEW {table.name} AS SELECT {columns} {rows}")
