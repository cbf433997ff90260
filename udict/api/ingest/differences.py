"""What a corrected file adds and removes, in memory that hardly grows with the file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from typing import Any, NamedTuple

import numpy as np

from udict.base.errors import excerpt
from udict.data.lexicon import Lexicon, Word
from udict.data.volumes import AnyLexicon
from udict.graph.walks import places_among

_EXAMPLES = 3


class Statement(NamedTuple):
    """What a file says of one meaning, in the form in which two versions of the file are compared."""

    words: tuple[Word, ...]
    split: str
    weight: float
    gloss: str
    part: str

    def __str__(self) -> str:
        words = " = ".join(excerpt(text) for _, text in self.words[:_EXAMPLES])
        return f"{words} ({self.split}, score {self.weight:g})"


class Surplus(NamedTuple):
    """The statements that one version has and the other lacks."""

    size: int
    examples: list[Statement]

    def __str__(self) -> str:
        shown = list(map(str, self.examples))
        others = self.size - len(shown)
        return ", ".join(shown) + (f" and {others:,} more" if others else "")


class Difference(NamedTuple):
    added: Surplus
    removed: Surplus


def difference(stored: Iterable[Sequence[Sequence[Any]]], lexicon: AnyLexicon) -> Difference:
    """`stored` has batches of whole meanings, as `claims.members` gives them."""
    current = np.unique(np.concatenate([_hashes(_statements_of(volume)) for volume in lexicon.volumes()]))
    removed, earlier = _surplus(map(_statements, stored), current)
    added, _ = _surplus(map(_statements_of, lexicon.volumes()), earlier)
    return Difference(added, removed)


def _surplus(batches: Iterable[list[Statement]], others: np.ndarray) -> tuple[Surplus, np.ndarray]:
    """Beyond the sorted hashes of the `others`; and the sorted hashes of all."""
    hashes = [np.empty(0, np.int64)]
    examples: list[Statement] = []
    for batch in batches:
        hashes.append(_hashes(batch))
        lacking = np.flatnonzero(places_among(hashes[-1], others) < 0)
        examples = nsmallest(_EXAMPLES, {*examples, *(batch[place] for place in lacking)})
    own = np.unique(np.concatenate(hashes))
    return Surplus(int(np.count_nonzero(places_among(own, others) < 0)), examples), own


def _hashes(statements: list[Statement]) -> np.ndarray:
    # As text, since Python gives the numbers -1 and -2 one hash.
    return np.array([hash((statement, str(float(statement.weight)))) for statement in statements], np.int64)


def _statements_of(lexicon: Lexicon) -> list[Statement]:
    return _statements(_members(lexicon))


def _members(lexicon: Lexicon) -> Iterator[tuple[Any, ...]]:
    meanings = lexicon.meaning_table().to_pylist()
    words = lexicon.words()
    for number, word in zip(*lexicon.denotations.select(["meaning", "expression"]).to_pydict().values(), strict=True):
        meaning = meanings[number]
        source = lexicon.sources[meaning["source"]]
        weight = source.quality if meaning["weight"] is None else meaning["weight"]
        yield number, source.split, weight, meaning.get("gloss"), meaning.get("part"), *words[word]


def _statements(rows: Iterable[Sequence[Any]]) -> list[Statement]:
    """From rows of (meaning, split, weight, gloss, part, language, text)."""
    members: dict[tuple[int, str, float, str, str], list[Word]] = defaultdict(list)
    for meaning, split, weight, gloss, part, language, text in rows:
        members[meaning, split, weight, gloss or "", part or ""].append((language, text))
    return [Statement(tuple(sorted(words)), *said[1:]) for said, words in members.items()]
