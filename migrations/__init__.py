"""Alembic revisions of udict's store, installed as `udict_db.migrations`."""
