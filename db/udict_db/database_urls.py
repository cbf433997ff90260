"""Database URLs. No message repeats one, since a password in a malformed URL cannot be found to hide it."""

from collections.abc import Collection
from pathlib import Path

from sqlalchemy import URL, exc, make_url

from udict_db.errors import StoreError

EXAMPLES = "sqlite:///path/udict.db or postgresql://user@host:5432/name"


def parse(location: str | Path) -> URL:
    if isinstance(location, Path):
        return URL.create("sqlite", database=str(location))
    try:
        url = make_url(location)
    except (exc.ArgumentError, ValueError):
        raise StoreError(f"The database URL is malformed; it looks like {EXAMPLES}.") from None
    if "@" in f"{url.host}{url.database if url.password else ''}":
        raise StoreError("The database URL has more than one @; write an @ in a password as %40.")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise StoreError(f"udict stores its data in SQLite or Postgres; the URL looks like {EXAMPLES}.")
    return url.set(drivername="sqlite")


def check_options(url: URL, known: Collection[str]) -> None:
    if strangers := url.query.keys() - set(known):
        raise StoreError(f"The database URL has the unknown option {min(strangers)!r}; correct it or leave it out.")


def unusable(url: URL) -> StoreError:
    """For a URL that has the right form, but that the driver cannot take."""
    parts = "host, path or port"
    if url.query:
        parts += f", or in the value of {' or '.join(sorted(url.query))}"
    return StoreError(f"The database URL has a mistake in its {parts}; it looks like {EXAMPLES}.")
