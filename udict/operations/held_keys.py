"""What a backend has prepared from keys that are searched again and again."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from udict.operations import Array


@dataclass
class _Entry:
    searches: int = 0
    prepared: Any = None


class HeldKeys:
    """Arrays that are promised not to change. What is kept for one goes when the array does."""

    def __init__(self) -> None:
        self._entries: dict[int, _Entry] = {}

    def add(self, keys: Array) -> None:
        if id(keys) not in self._entries:
            self._entries[id(keys)] = _Entry()
            weakref.finalize(keys, self._entries.pop, id(keys))

    def count_search(self, keys: Array) -> int:
        """How often the keys have been searched, with this time. It is 0 for keys that are not held."""
        entry = self._entries.get(id(keys))
        if entry is None:
            return 0
        entry.searches += 1
        return entry.searches

    def prepared[Prepared](self, keys: Array, prepare: Callable[[Array], Prepared]) -> Prepared:
        """`prepare(keys)`, which for held keys is called once. Its result must not refer to them."""
        entry = self._entries.get(id(keys)) or _Entry()
        if entry.prepared is None:
            entry.prepared = prepare(keys)
        return entry.prepared
