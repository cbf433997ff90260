"""Turning a table's own ids, which are sparse and in any order, into positions."""

import numpy as np
import pyarrow as pa

_BATCH = 2**20
_ONE = np.uint64(1)


class IdIndex:
    """Where each of some 32-bit ids stands; of an id that is there twice, the first place.

    An id is one bit, so the index mostly stays in the processor's cache while a table streams past.
    """

    def __init__(self, ids: np.ndarray) -> None:
        starts = range(0, len(ids), _BATCH)
        self._bits = np.zeros((int(ids.max(initial=0)) >> 6) + 2, np.uint64)  # larger ids fall on the last, empty word
        for start in starts:
            batch = ids[start : start + _BATCH]
            np.bitwise_or.at(self._bits, batch >> 6, _bit(batch))
        counts = np.bitwise_count(self._bits)
        self._before = np.cumsum(counts, dtype=np.int32) - counts  # the ids in all earlier words
        self._positions = np.empty(len(ids), np.int32)  # by rank
        for start in reversed(starts):
            batch = ids[start : start + _BATCH]
            self._positions[self._ranks(batch)[::-1]] = np.arange(start, start + len(batch))[::-1]

    def holds(self, ids: np.ndarray) -> np.ndarray:
        return self._bits.take(ids >> 6, mode="clip") & _bit(ids) != 0

    def positions(self, ids: np.ndarray) -> np.ndarray:
        """Only for ids that it holds."""
        return self._positions[self._ranks(ids)]

    def renumber(self, rows: pa.Table, column: str) -> pa.Table:
        """The rows whose `column` is one of the ids, with its position in its place."""
        held = self.holds(rows[column].to_numpy())
        rows = rows if held.all() else rows.filter(held)
        positions = self.positions(rows[column].to_numpy())
        return rows.set_column(rows.column_names.index(column), column, pa.array(positions))

    def _ranks(self, ids: np.ndarray) -> np.ndarray:
        words = (ids >> 6).astype(np.intp)
        return self._before[words] + np.bitwise_count(self._bits[words] & (_bit(ids) - _ONE))


def _bit(ids: np.ndarray) -> np.ndarray:
    return _ONE << (ids & 63).astype(np.uint64)
