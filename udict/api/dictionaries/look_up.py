"""What the dictionaries attest for single words. `translate` waits for this module, so it imports no Arrow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from udict.api.dictionaries.shelf import Shelf
from udict.data.vectors import fold
from udict.graph import Graph
from udict_db import dictionaries


class Attested(NamedTuple):
    word: str
    score: float  # PanLex's: each source group's best quality, summed
    sources: list[str]


def look_up(shelf: Shelf, words: Sequence[str], source: str, target: str) -> dict[str, list[Attested]]:
    """What the dictionaries give for each word as written or, failing that, in another letter case."""
    spellings = {word: _usual_spellings(word) for word in words}
    asked = sorted({form for forms in spellings.values() for form in forms if _is_storable(form)})
    rows: list[Sequence[Any]] = []
    for link, owners in shelf.rows_with((source, target)).items():
        rows += [row for row in dictionaries.look_up(shelf.connection, *link, asked) if row.dictionary_id in owners]
    for owner, graph, link in shelf.graphs_with((source, target)):
        rows += _graph_rows(graph, owner, words, *link)
    entries = _scored(rows)
    # Rows are found only by their exact text, while a graph gives every case of a word.
    in_any_case = {fold(text): found for text, found in reversed(entries.items())}
    return {
        word: next((entries[form] for form in spellings[word] if form in entries), in_any_case.get(fold(word), []))
        for word in words
    }


def _usual_spellings(word: str) -> list[str]:
    """Likeliest first."""
    folded = fold(word)
    return [word, normalize("NFC", word), folded, folded.capitalize(), folded.title(), folded.upper()]


def _graph_rows(graph: Graph, owner: int, words: Iterable[str], source: str, target: str) -> Iterator[tuple[Any, ...]]:
    """Rows like those of `dictionaries.look_up`."""
    found = {number for word in words for number in graph.find(source, word)}
    links = graph.translations(np.array(sorted(found), np.int64), target)
    columns = (
        links.first,
        links.second,
        graph.groups(links.meanings),
        graph.qualities(links.meanings),
        graph.meaning_sources[links.meanings],
    )
    for first, second, group, quality, witness in zip(*(column.tolist() for column in columns), strict=True):
        yield graph.words[first], graph.words[second], owner, group, quality, graph.source_labels[witness]


def _scored(rows: Iterable[Sequence[Any]]) -> dict[str, list[Attested]]:
    qualities: dict[tuple[str, str], dict[tuple[int, int], float]] = defaultdict(dict)
    labels: dict[tuple[str, str], set[str]] = defaultdict(set)
    for first, second, dictionary, group, quality, label in rows:
        groups = qualities[first, second]
        groups[dictionary, group] = max(quality, groups.get((dictionary, group), quality))
        labels[first, second].add(label)
    entries: dict[str, list[Attested]] = defaultdict(list)
    for (first, second), groups in sorted(qualities.items()):
        entries[first].append(Attested(second, sum(groups.values()), sorted(labels[first, second])))
    return entries


def _is_storable(word: str) -> bool:
    return "\0" not in word and word.encode(errors="replace").decode() == word
