"""The coarse operations of the backend contract, written once against the Array API."""

from collections.abc import Iterator
from typing import Any

Array = Any
"""An array of whichever backend is in use."""

TINY = 1e-12


def unit(xp: Any, rows: Array) -> Array:
    """Rows scaled to length 1; a zero row stays zero."""
    return rows / lengths(xp, rows)


def lengths(xp: Any, rows: Array) -> Array:
    """The rows' lengths as a column, never quite zero."""
    return xp.sqrt(xp.vecdot(rows, rows) + TINY**2)[..., None]


def spans(total: int, size: int) -> Iterator[slice]:
    """Slices that cover range(total). They never reach past the end, which the Array API leaves undefined."""
    size = max(size, 1)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))
