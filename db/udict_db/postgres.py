"""What is particular to Postgres: its connections, its writer's lock and its encodings."""

import re
from contextlib import AbstractContextManager, nullcontext

from sqlalchemy import URL, Connection, create_engine, text

from udict_db import database_urls
from udict_db.errors import StoreError

_WRITER_LOCK = 0x75646963  # the key of the advisory lock
_UNTRANSLATABLE_CHARACTER = "22P05"


class Postgres:
    read_only = False
    readers_wait = False

    def __init__(self, url: URL) -> None:
        try:
            from psycopg.pq import Conninfo
        except ImportError:
            raise StoreError("Postgres needs the psycopg driver; install udict with its `postgres` extra.") from None
        database_urls.check_options(url, [option.keyword.decode() for option in Conninfo.get_defaults()])
        # Bulk loads send UTF-8. The server converts it to the database's encoding, or refuses what does not fit.
        self.engine = create_engine(url, pool_pre_ping=True, connect_args={"client_encoding": "utf8"})

    def try_open(self) -> bool:
        self.engine.connect().close()
        return True

    def reading(self) -> AbstractContextManager[None]:
        return nullcontext()

    def try_read(self, connection: Connection) -> bool:
        connection.execution_options(isolation_level="REPEATABLE READ")
        return True

    def try_write(self, connection: Connection) -> bool:
        return bool(connection.scalar(text(f"SELECT pg_try_advisory_xact_lock({_WRITER_LOCK})")))


def encoding_fault(error: BaseException) -> str | None:
    """The cause and the remedy, if the error is about a character that the database's encoding lacks."""
    if getattr(error, "sqlstate", None) != _UNTRANSLATABLE_CHARACTER:
        return None
    message = str(error).partition("\n")[0]
    character = bytes.fromhex("".join(re.findall(r"0x([0-9a-f]{2})", message))).decode(errors="replace")
    encodings = [name for name in re.findall(r"\b[A-Z][A-Z0-9_]{3,}\b", message) if name != "UTF8"]
    return (
        f"its encoding {''.join(encodings[-1:])} cannot hold the character {character!r}; "
        "give udict a database made by `createdb --encoding UTF8 --template template0`"
    )
