"""Translation pairs as rows of two vector sets."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from udict.base.errors import UdictError
from udict.base.languages import LanguagePair
from udict.data.vectors import MISSING, Floats, Rows, Vectors


@dataclass(frozen=True)
class Pairs:
    """Distinct pairs, ordered by the first word's frequency and then the second's."""

    first: Rows
    second: Rows
    evidence: Floats  # how well attested each is; 1 is usual
    derived: np.ndarray  # whether it comes only from two hops through a third language, or from aligned text

    @classmethod
    def of(
        cls, first: Rows, second: Rows, evidence: Floats | float = 1.0, derived: np.ndarray | bool = False
    ) -> "Pairs":
        """Leaves out pairs with a MISSING word. A repeated pair takes its best evidence."""
        first, second, evidence, derived = np.broadcast_arrays(first, second, evidence, derived)
        known = (first != MISSING) & (second != MISSING)
        keys, positions = np.unique(first[known].astype(np.int64) << 32 | second[known], return_inverse=True)
        best = np.zeros(len(keys), np.float32)
        only_derived = np.ones(len(keys), bool)
        np.maximum.at(best, positions, evidence[known].astype(np.float32))
        only_derived[positions[~derived[known]]] = False
        return cls(keys >> 32, keys & 0xFFFFFFFF, best, only_derived)

    @classmethod
    def union(cls, parts: Iterable["Pairs"]) -> "Pairs":
        columns = zip(*((p.first, p.second, p.evidence, p.derived) for p in (NO_PAIRS, *parts)), strict=True)
        return cls.of(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, which: np.ndarray | slice) -> "Pairs":
        return Pairs(self.first[which], self.second[which], self.evidence[which], self.derived[which])

    def reversed(self) -> "Pairs":
        return Pairs.of(self.second, self.first, self.evidence, self.derived)

    def lists(self, first: Rows, second: Rows) -> np.ndarray:
        """Whether each (first, second), broadcast together, is one of these pairs."""
        own = self.first.astype(np.int64) << 32 | self.second
        asked = first.astype(np.int64) << 32 | second
        return np.append(own, -1)[np.searchsorted(own, asked)] == asked

    def then(self, other: "Pairs") -> "Pairs":
        """The pairs that lead through a second word of these which is a first word of `other`."""
        own, theirs = join(other.first, self.second)
        return Pairs.of(self.first[own], other.second[theirs], derived=True)

    def weights(self) -> Floats:
        """Each pair's share of its words' evidence; with equal evidence, 1 / sqrt(translations of x times of y)."""
        first_totals = np.bincount(self.first, self.evidence)[self.first]
        second_totals = np.bincount(self.second, self.evidence)[self.second]
        return (self.evidence / np.sqrt(first_totals * second_totals)).astype(np.float32)


NO_PAIRS = Pairs(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, bool))


def join(ordered: Rows, keys: Rows) -> tuple[Rows, Rows]:
    """Every (position in `keys`, position in `ordered`) at which the two are equal."""
    starts = np.searchsorted(ordered, keys)
    counts = np.searchsorted(ordered, keys, "right") - starts
    owners = np.repeat(np.arange(len(keys)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]


def check_connected(
    languages: Sequence[str], links: Collection[LanguagePair], remedy: str, by: str = "dictionary"
) -> None:
    """Refuse languages that no chain of `links` joins to the others."""
    groups = [{lang} for lang in languages]
    for link in links:
        joined = set().union(*(group for group in groups if group & set(link)))
        groups = [group for group in groups if not group & joined] + [joined]
    if len(groups) > 1:
        main = max(groups, key=lambda group: (len(group), languages[0] in group))
        inside = [lang for lang in languages if lang in main]
        outside = [lang for lang in languages if lang not in main]
        raise UdictError(f"No {by} connects {', '.join(outside)} to {', '.join(inside)}; {remedy}.")


def looks_swapped(firsts: Sequence[str], seconds: Sequence[str], first: Vectors, second: Vectors) -> bool:
    """Whether far more pairs would have vectors if the two columns changed places."""
    step = max(len(firsts) // 5000, 1)
    differing = [(a, b) for a, b in zip(firsts[::step], seconds[::step], strict=True) if a != b]
    left = [a for a, _ in differing]
    right = [b for _, b in differing]

    def covered(a: Vectors, b: Vectors) -> int:
        return int(np.sum((a.find(left) != MISSING) & (b.find(right) != MISSING)))

    as_given = covered(first, second)
    return 2 * as_given < len(differing) and covered(second, first) > 2 * as_given + 2
