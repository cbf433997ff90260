"""Word alignment by expectation and maximisation, in both directions at once.

The two directions share one table of link counts c(e, f), so that t(f | e) = c(e, f) / n(e) and
t(e | f) = c(e, f) / n(f). What is counted is a power of their posteriors' product, so they learn to agree (Liang et
al. 2006). A cell's own share is first taken out of its count, which keeps a rare word from vouching for itself. And t
is a mixture over whole words, their beginnings and their endings, so the forms of a word learn from each other.

A long text is aligned part by part, each with the counts of those before it. So time is linear, and memory bounded.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import pyarrow as pa

from udict.base.progress import Advance
from udict.data.vectors import Floats
from udict.graph.walks import pair_keys
from udict.parallel.corpus import Corpus
from udict.parallel.grids import Grid, Side, Spans, grids_of
from udict.parallel.posteriors import by_jumps, by_position, nearness
from udict.parallel.sightings import Sightings
from udict.parallel.tally import Tally

_VIEWS = ((slice(None), 0.4), (slice(4), 0.3), (slice(-4, None), 0.3))  # letters of a word, and their weight
_ROUNDS_BY_POSITION = 2
_ROUNDS_BY_JUMPS = 3
ROUNDS = _ROUNDS_BY_POSITION + _ROUNDS_BY_JUMPS
_LINKED_AT_FIRST = 0.3  # of the words
_PSEUDO_COUNT = np.float32(0.003)  # of each pair
_PSEUDO_OCCURRENCES = 2  # of each word
_AGREEMENT = np.float32(0.75)  # between the geometric mean and the product
_UNLINKED = 0.05
_FAINT = 0.01  # a link with a lower probability is dropped
PART_CELLS = 10_000_000
_CARRIED_PAIRS = 2_000_000  # of each view, from part to part
_CARRIED_COUNT = 0.2


@dataclass
class _View:
    """The words of both languages, each seen as some of its letters, and what has been counted of these classes."""

    weight: float
    classes: list[np.ndarray]  # for each language, of each word
    carried: Tally = field(default_factory=Tally)

    @classmethod
    def of(cls, corpora: Sequence[Corpus], letters: slice, weight: float) -> "_View":
        numbers: dict[str, int] = defaultdict(count().__next__)
        return cls(weight, [np.array([numbers[form[letters]] for form in own.forms], np.int64) for own in corpora])


class _Table:
    """A view's counts during one part."""

    def __init__(self, view: _View, grids: Sequence[Grid], occurrences: Sequence[np.ndarray]) -> None:
        self._view = view
        first, second = view.classes
        keys = np.empty(grids[-1].cells.stop, np.int64)
        for grid in grids:
            np.bitwise_or(first[grid.first.words][:, None] << 32, second[grid.second.words], out=grid.view(keys))
        encoded = pa.array(keys).dictionary_encode()  # hashing is several times as fast as `np.unique`'s sort
        self._keys = encoded.dictionary.to_numpy()
        self._entries = encoded.indices.to_numpy()
        self._earlier = np.zeros(len(self._keys), np.float32)
        if len(view.carried.keys):
            order = np.argsort(self._keys)  # a search for rising keys stays in the processor's cache
            self._earlier[order] = view.carried.at(self._keys[order])
        self._counts = self._earlier
        self._shares = [
            (view.weight / (np.bincount(classes, seen)[classes] + _PSEUDO_OCCURRENCES)).astype(np.float32)
            for classes, seen in zip(view.classes, occurrences, strict=True)
        ]

    def count(self, links: Floats) -> None:
        self._counts = self._earlier + _PSEUDO_COUNT
        np.add.at(self._counts, self._entries, links)

    def emissions(self, grid: Grid, links: Floats) -> tuple[Floats, Floats]:
        """Its weighted t(second | first) and t(first | second), for each cell."""
        counts = np.maximum(self._counts.take(grid.view(self._entries)) - links, _PSEUDO_COUNT)
        first, second = self._shares
        return counts * first[grid.first.words][:, None], counts * second[grid.second.words]

    def carry_on(self, links: Floats) -> None:
        counts = np.bincount(self._entries, links)
        kept = counts >= _CARRIED_COUNT
        carried = self._view.carried + Tally(self._keys[kept], counts[kept])
        if len(carried.keys) > _CARRIED_PAIRS:
            carried = carried[np.sort(np.argpartition(-carried.amounts, _CARRIED_PAIRS)[:_CARRIED_PAIRS])]
        self._view.carried = carried


def align(first: Corpus, second: Corpus, spans: Spans, advance: Advance = lambda amount: None) -> Iterator[Sightings]:
    """Every link between two corpora, part by part. `advance` is told of each span in each of the `ROUNDS`."""
    corpora = (first, second)
    parts = spans.parts(PART_CELLS)
    views = [_View.of(corpora, letters, weight) for letters, weight in _VIEWS]
    occurrences = [np.zeros(len(corpus.words)) for corpus in corpora]
    for part in parts:
        grids = grids_of((first.tokens, second.tokens), part)
        for grid in grids:
            for seen, side in zip(occurrences, (grid.first, grid.second), strict=True):
                np.add.at(seen, side.words[side.present], 1.0)
        tables = [_Table(view, grids, occurrences) for view in views]
        links = _links(grids, tables, [_UNLINKED * seen / seen.sum() for seen in occurrences], advance)
        for table in tables if part is not parts[-1] else ():
            table.carry_on(links)
        yield Sightings.strung([_sighted(grid, grid.view(links)) for grid in grids])


def _links(grids: Sequence[Grid], tables: Sequence[_Table], unlinked: Sequence[np.ndarray], advance: Advance) -> Floats:
    """For every cell, the product of the two directions' posteriors."""
    links = np.empty(grids[-1].cells.stop, np.float32)
    priors = [nearness(grid.first.shares, grid.second.shares) * _present(grid) for grid in grids]
    for grid, prior in zip(grids, priors, strict=True):
        expected = _LINKED_AT_FIRST * np.sqrt(grid.first.lengths * grid.second.lengths)
        grid.view(links)[:] = prior * (expected / prior.sum(axis=(0, 1))).astype(np.float32)
    for number in range(ROUNDS):
        for table in tables:
            table.count(links)
        for grid, prior in zip(grids, priors, strict=True):
            own = grid.view(links)
            own[:] = _agreement(grid, own, tables, unlinked, prior if number < _ROUNDS_BY_POSITION else None)
            if number < ROUNDS - 1:
                np.power(own, _AGREEMENT, out=own)
            advance(own.shape[2])
    return links


def _agreement(
    grid: Grid, links: Floats, tables: Sequence[_Table], unlinked: Sequence[np.ndarray], prior: Floats | None
) -> Floats:
    """Without a `prior`, word order is judged by jumps."""
    forward, backward = tables[0].emissions(grid, links)
    for table in tables[1:]:
        more_forward, more_backward = table.emissions(grid, links)
        forward += more_forward
        backward += more_backward
    present = _present(grid)
    forward = (forward * present).transpose(1, 0, 2)
    backward *= present
    first_unlinked, second_unlinked = map(_unlinked, (grid.first, grid.second), unlinked)
    if prior is None:
        return by_jumps(forward, second_unlinked).transpose(1, 0, 2) * by_jumps(backward, first_unlinked)
    onward = by_position(forward, second_unlinked, prior.transpose(1, 0, 2))
    return onward.transpose(1, 0, 2) * by_position(backward, first_unlinked, prior)


def _present(grid: Grid) -> np.ndarray:
    return grid.first.present[:, None] & grid.second.present


def _unlinked(side: Side, weights: np.ndarray) -> Floats:
    return np.where(side.present, weights[side.words], 1).astype(np.float32)


def _sighted(grid: Grid, links: Floats) -> Sightings:
    first, second, sentences = np.nonzero(links >= _FAINT)
    keys = pair_keys(grid.first.words[first, sentences], grid.second.words[second, sentences])
    tokens = pair_keys(grid.first.starts[sentences] + first, grid.second.starts[sentences] + second)
    lengths = (grid.first.lengths + grid.second.lengths)[sentences]
    return Sightings.of(keys, links[first, second, sentences], tokens, lengths)
