"""The one error that udict raises for a user's mistake."""

from collections.abc import Iterable


class UdictError(Exception):
    """Something that the user can put right. The message names the cause and the remedy."""


def bad_input(file: object, line: int | None, cause: str) -> UdictError:
    return UdictError(f"{file}, line {line}: {cause}." if line else f"{file}: {cause}.")


def unknown(kind: str, name: str, choices: Iterable[str], remedy: str = "") -> UdictError:
    """The error for a name that is not among the `choices`; `remedy` serves where there are none."""
    valid = ", ".join(choices)
    advice = f"choose from {valid}" if valid else remedy
    return UdictError(f"There is no {kind} '{name}'; {advice}.")


def excerpt(text: str | bytes) -> str:
    """A user's text, quoted and cut short, for a message."""
    if isinstance(text, bytes):
        text = text[:240].decode(errors="replace")
    return repr(text if len(text) <= 60 else text[:57] + "...")
