"""udict's SQL store: the schema, bulk loading and queries, on SQLite and Postgres."""

from udict_db.errors import StoreError
from udict_db.store import Store

__all__ = ["Store", "StoreError"]
