"""Text that is safe to show and to store."""

import re

from udict.base.errors import UdictError, excerpt

# Control codes, the marks that reverse the direction of text, and bytes that were not UTF-8.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object, keep: str = "") -> str:
    """Text that a terminal shows and does not obey."""
    return UNPRINTABLE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], str(text))


def marked(sentence: str, start: int, end: int) -> str:
    """With one of its words between asterisks, which a text seldom has of its own."""
    return f"{sentence[:start]}*{sentence[start:end]}*{sentence[end:]}"


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if value is None else str(value)


def path_text(path: object) -> str:
    """A path as a database can hold it: bytes that are no UTF-8 become escapes."""
    return str(path).encode(errors="backslashreplace").decode()


def checked_name(kind: str, name: str, reserved: str = "") -> str:
    """A name that a user gave. It is only ever a value in the database, never a path."""
    if not 0 < len(name) <= 200 or name != name.strip() or not name.isprintable() or set(name) & set(reserved):
        also = f", and no {' or '.join(reserved)}" if reserved else ""
        raise UdictError(
            f"{excerpt(name)} cannot name a {kind}; use 1 to 200 printable characters, with no space at an end{also}."
        )
    return name
