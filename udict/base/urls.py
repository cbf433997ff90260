"""URLs, which may hold passwords and tokens."""

from urllib.parse import urlsplit


def is_url(location: object) -> bool:
    return isinstance(location, str) and location.lower().startswith(("http://", "https://"))


def without_secrets(url: str) -> str:
    """The URL as it may be shown or stored: no user or password, and no query or parameters, where tokens live."""
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 - raises if a bare / ? or # in a password made its beginning look like the port
    except ValueError:
        return f"{url.partition('://')[0]}://(a malformed address)"
    host = parts.netloc.rpartition("@")[2]
    path = parts.path.partition(";")[0]
    return f"{parts.scheme}://{host}{path}"
