"""The files of a graph, and the three shapes that they hold: arrays, lists of ids, and texts."""

import json
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError

import numpy as np

from udict.base.errors import bad_input
from udict.base.files import new_file

FORMAT = 1
NO_GROUP = np.iinfo(np.int64).min
_HEADER = "graph.json"


@dataclass(frozen=True)
class Lists:
    """Compressed sparse rows: list i is `items[starts[i]:starts[i + 1]]`, and it rises."""

    starts: np.ndarray
    items: np.ndarray

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.items[self.starts[row] : self.starts[row + 1]]

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        return self.starts[rows + 1] - self.starts[rows]

    def joined(self, rows: range) -> np.ndarray:
        """The lists of adjacent rows, end to end and without a copy."""
        return self.items[self.starts[rows.start] : self.starts[rows.stop]]

    def gather(self, rows: np.ndarray, within: range | None = None) -> tuple[np.ndarray, np.ndarray]:
        """(position in `rows`, item) for each item of those lists, or for each that lies `within` a range."""
        begins = self.starts[rows].astype(np.int64)
        ends = self.starts[rows + 1].astype(np.int64)
        if within is not None and len(self.items):
            begins = self._first_at_least(within.start, begins, ends)
            has_none = self.items.take(begins, mode="clip") >= within.stop  # as most have, which spares their search
            ends = self._first_at_least(within.stop, begins, np.where(has_none, begins, ends))
        sizes = ends - begins
        owners = np.repeat(np.arange(len(rows)), sizes)
        shifts = ends - np.cumsum(sizes)  # from a place in the result to one in `items`
        return owners, self.items[np.arange(len(owners)) + shifts[owners]]

    def _first_at_least(self, value: int, begins: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A binary search in many stretches of `items` at once."""
        low = begins.copy()
        high = ends.copy()
        searching = np.flatnonzero(low < high)
        while len(searching):
            middle = (low[searching] + high[searching]) // 2
            below = self.items[middle] < value
            low[searching[below]] = middle[below] + 1
            high[searching[~below]] = middle[~below]
            searching = searching[low[searching] < high[searching]]
        return low


class Texts:
    """Text i is the UTF-8 in `items[starts[i]:starts[i + 1]]`."""

    def __init__(self, starts: np.ndarray, items: np.ndarray) -> None:
        self.starts = starts
        self.items = items
        # A binary search reads single values, which a memoryview gives several times faster than an array.
        self._starts = starts.data
        self._items = items.data

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> str:
        return self.encoded(row).decode()

    def take(self, rows: np.ndarray) -> list[str]:
        items = self._items
        spans = zip(self.starts[rows].tolist(), self.starts[rows + 1].tolist(), strict=True)
        return [str(items[start:stop], "utf-8") for start, stop in spans]

    def encoded(self, row: int) -> bytes:
        return self._items[self._starts[row] : self._starts[row + 1]].tobytes()


@dataclass(frozen=True)
class Folder:
    """A graph's folder. What is read from it is mapped at once, and so outlasts the folder."""

    path: Path
    remedy: str = "ingest its dictionary again"

    def check_format(self) -> None:
        file = self.path / _HEADER
        try:
            found = int(json.loads(file.read_bytes())["format"])
        except (OSError, ValueError, LookupError, TypeError):
            raise bad_input(file, None, f"the file is missing or damaged; {self.remedy}") from None
        if found > FORMAT:
            raise bad_input(file, None, f"the graph has format {found}, and this udict knows {FORMAT}; upgrade udict")

    def array(self, name: str) -> np.ndarray:
        file = self.path / f"{name}.npy"
        try:
            return np.asarray(np.load(file, mmap_mode="r", allow_pickle=False))
        except (FileNotFoundError, ValueError, EOFError, SyntaxError, TokenError):
            raise bad_input(file, None, f"the file is missing or damaged; {self.remedy}") from None

    def lists(self, name: str) -> Lists:
        return Lists(self.array(f"{name}.starts"), self.array(f"{name}.items"))

    def texts(self, name: str) -> Texts:
        lists = self.lists(name)
        return Texts(lists.starts, lists.items)

    def write_format(self) -> None:
        with new_file(self.path / _HEADER) as stream:
            stream.write(json.dumps({"format": FORMAT}).encode())

    def write_array(self, name: str, array: np.ndarray) -> None:
        array = np.ascontiguousarray(array)
        with new_file(self.path / f"{name}.npy") as stream:
            # `np.save` would hide from the error why a write failed, such as a full disk.
            np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(array))
            stream.write(array.data)

    def write_lists(self, name: str, lists: Lists | Texts) -> None:
        narrow = len(lists.items) <= np.iinfo(np.int32).max
        self.write_array(f"{name}.starts", lists.starts.astype(np.int32 if narrow else np.int64, copy=False))
        self.write_array(f"{name}.items", lists.items)
