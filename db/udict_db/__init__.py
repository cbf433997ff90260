"""udict's SQL store: the schema, bulk loading and queries, on SQLite and Postgres."""

from udict_db.store import Store, StoreError

__all__ = ["Store", "StoreError"]
