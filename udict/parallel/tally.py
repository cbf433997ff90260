"""Amounts for pairs of numbers, of which few have any."""

from dataclasses import dataclass, field

import numpy as np

from udict.graph.walks import best_of_each, pair_keys, places_among


@dataclass(frozen=True)
class Tally:
    """A sparse matrix, as rising `pair_keys` of row and column, each with its amount."""

    keys: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    amounts: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(cls, rows: np.ndarray, columns: np.ndarray, amounts: np.ndarray) -> "Tally":
        return cls.summed(pair_keys(rows, columns), amounts)

    @classmethod
    def summed(cls, keys: np.ndarray, amounts: np.ndarray) -> "Tally":
        """From keys in any order, which may repeat."""
        distinct, places = np.unique(keys, return_inverse=True)
        return cls(distinct, np.bincount(places, amounts, len(distinct)).astype(float))

    @property
    def rows(self) -> np.ndarray:
        return self.keys >> 32

    @property
    def columns(self) -> np.ndarray:
        return self.keys & 0xFFFFFFFF

    def __add__(self, other: "Tally") -> "Tally":
        return Tally.summed(np.concatenate([self.keys, other.keys]), np.concatenate([self.amounts, other.amounts]))

    def __mul__(self, factors: np.ndarray | float) -> "Tally":
        return Tally(self.keys, self.amounts * factors)

    def __getitem__(self, which: np.ndarray) -> "Tally":
        return Tally(self.keys[which], self.amounts[which])

    def at(self, keys: np.ndarray) -> np.ndarray:
        """The amounts, with 0 for a key that has none."""
        return np.append(self.amounts, 0)[places_among(keys, self.keys)]

    def totals(self, rows: int) -> np.ndarray:
        return np.bincount(self.rows, self.amounts, rows)

    def best(self, count: int) -> "Tally":
        """The largest amounts of each row."""
        return self[np.sort(best_of_each(self.rows, self.amounts, count))]

    def listed(self, rows: int, count: int) -> list[list[tuple[int, float]]]:
        """For each row, its `count` best columns with their amounts, the largest first."""
        best = self[best_of_each(self.rows, self.amounts, count)]
        lists: list[list[tuple[int, float]]] = [[] for _ in range(rows)]
        for row, column, amount in zip(best.rows.tolist(), best.columns.tolist(), best.amounts.tolist(), strict=True):
            lists[row].append((column, amount))
        return lists
