"""What a model has seen, and keeping held-out words out of it. Validation, tests and exports all go by this."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from udict.base.languages import LanguagePair
from udict.data.pairs import Pairs, join
from udict.data.vectors import Rows

Directions = dict[LanguagePair, Pairs]
Words = Mapping[str, Rows]  # by language
_NO_ROWS = np.empty((0, 2), np.int64)


@dataclass(frozen=True)
class Seen:
    """The pairs that shaped a model's maps, also those of the runs that it started from."""

    pairs: Mapping[LanguagePair, Rows] = field(default_factory=dict)  # (pairs, 2): rows of the two languages

    @classmethod
    def of(cls, pairs: Mapping[LanguagePair, Pairs]) -> "Seen":
        return cls({link: np.stack([rows.first, rows.second], axis=1) for link, rows in pairs.items()})

    def __or__(self, other: "Seen") -> "Seen":
        merged = dict(self.pairs)
        for link, rows in other.pairs.items():
            if link[::-1] in merged:
                link = link[1], link[0]
            if link in merged:
                rows = np.unique(np.vstack([merged[link], other.between(*link)]), axis=0)
            merged[link] = rows
        return Seen(merged)

    def between(self, source: str, target: str) -> Rows:
        """(pairs, 2): the rows of the source words and of their translations."""
        if (target, source) in self.pairs:
            return self.pairs[target, source][:, ::-1]
        return self.pairs.get((source, target), _NO_ROWS)

    def carried_into(self, languages: Collection[str], origin: str) -> "Seen":
        """As a model of other `languages` inherits it.

        A language that is left behind still links the others. It takes the name of its `origin`, since its rows
        would mean other words if it came back with other vectors.
        """

        def name(lang: str) -> str:
            return lang if lang in languages else f"{lang}@{origin}"

        return Seen({(name(a), name(b)): rows for (a, b), rows in self.pairs.items()})

    def reveals(self, link: LanguagePair, answers: Pairs) -> np.ndarray:
        """For each answer, whether it was seen: as a pair, or as the ends of a chain through other languages."""
        direct = self.between(*link)
        revealed = Pairs.of(direct[:, 0], direct[:, 1]).lists(answers.first, answers.second)
        bridges = self._bridges(link)
        outward, inward = (self._steps_onto(bridges, lang) for lang in link)
        owners, places = join(outward.first, answers.first)
        arrives = inward.lists(answers.second[owners], outward.second[places])
        revealed[owners[arrives]] = True
        return revealed

    def trained_queries(self, link: LanguagePair, answers: Pairs) -> Rows:
        """The queries that were training words of this language pair, or whose answer a chain gave away."""
        trained = np.isin(answers.first, self.between(*link)[:, 0]) | self.reveals(link, answers)
        return np.unique(answers.first[trained])

    def _bridges(self, link: LanguagePair) -> dict[str, Rows]:
        """A number for each word of the other languages, shared by words that pairs among those languages connect."""
        sizes: dict[str, int] = defaultdict(int)
        for languages, rows in self.pairs.items():
            for lang, column in zip(languages, rows.T, strict=True):
                if lang not in link:
                    sizes[lang] = max(sizes[lang], int(column.max(initial=0)) + 1)
        starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]), strict=False))
        edges = [rows + np.array([starts[a], starts[b]]) for (a, b), rows in self.pairs.items() if {a, b} <= set(sizes)]
        labels = _components(sum(sizes.values()), np.vstack([_NO_ROWS, *edges]))
        return {lang: labels[starts[lang] : starts[lang] + size] for lang, size in sizes.items()}

    def _steps_onto(self, bridges: Words, lang: str) -> Pairs:
        """The words of `lang`, each with the bridges that it has a pair with."""
        steps = {other: self.between(lang, other) for other in bridges}
        return Pairs.union(Pairs.of(rows[:, 0], bridges[other][rows[:, 1]]) for other, rows in steps.items())


def words_to_hide(questions: Mapping[LanguagePair, Pairs], free: Mapping[LanguagePair, Pairs], settled: Seen) -> Words:
    """The words to take out of the `free` pairs, so that they give away no answer to the `questions`.

    These are the queries, in every language pair. A query that is in a `settled` pair cannot be taken back, so a
    chain that starts there is cut at its other end, the answer.
    """
    hidden = _queries_of(questions)
    if not settled.pairs:
        return hidden
    seen = settled | Seen.of(without(free, hidden))
    for link, answers in questions.items():
        leaked = seen.reveals(link, answers) & ~settled.reveals(link, answers)
        hidden[link[1]] = np.union1d(hidden[link[1]], answers.second[leaked])
    return hidden


def _queries_of(questions: Mapping[LanguagePair, Pairs]) -> dict[str, Rows]:
    words: dict[str, Rows] = defaultdict(lambda: np.empty(0, np.int64))
    for (source, _), answers in questions.items():
        words[source] = np.union1d(words[source], answers.first)
    return words


def without(pairs: Mapping[LanguagePair, Pairs], words: Words) -> Directions:
    """The pairs that have none of the `words`."""
    return {
        (a, b): rows[~np.isin(rows.first, words.get(a, ())) & ~np.isin(rows.second, words.get(b, ()))]
        for (a, b), rows in pairs.items()
    }


def unrevealed(questions: Mapping[LanguagePair, Pairs], seen: Seen) -> Directions:
    """The questions without those queries that have an answer which was `seen`."""
    return {
        link: answers[~np.isin(answers.first, answers.first[seen.reveals(link, answers)])]
        for link, answers in questions.items()
    }


def _components(count: int, edges: Rows) -> Rows:
    """For each of `count` nodes, the lowest node that the `edges` (n, 2) connect it to."""
    labels: Rows = np.arange(count)
    while True:
        edges = edges[edges[:, 0] != edges[:, 1]]
        if not len(edges):
            return labels
        np.minimum.at(labels, edges.max(axis=1), edges.min(axis=1))
        labels = _roots(labels)
        edges = labels[edges]


def _roots(parents: Rows) -> Rows:
    grandparents = parents[parents]
    return parents if np.array_equal(parents, grandparents) else _roots(grandparents)
