"""All the texts that there are, and their alignments, each made when it is first needed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from udict.base.languages import own_name
from udict.base.progress import QUIET, Reporter
from udict.graph.network import Remember
from udict.parallel.corpus import Corpus
from udict.parallel.links import Links, sure_tokens, table_of, totals_of, turned
from udict.parallel.sightings import Sightings
from udict.parallel.text import Text

_VERSION = 1  # of the aligner and its tables; what another one kept is not used
WITNESS_WORDS = 2_000_000  # of the third languages' texts that are aligned for one direction


class Edition(NamedTuple):
    """A text, which is opened only if it is needed."""

    name: str  # texts of one name translate each other
    lang: str
    checksum: str
    tokens: int
    open: Callable[[], Text]


class Library:
    def __init__(
        self,
        editions: Sequence[Edition] = (),
        remember: Remember = lambda name, compute: compute(),
        reporter: Reporter = QUIET,
    ) -> None:
        self._editions: dict[str, dict[str, Edition]] = defaultdict(dict)  # by language and name
        for edition in sorted(editions, key=lambda edition: (edition.lang, edition.name)):
            self._editions[own_name(edition.lang)][edition.name] = edition
        self._remember = remember
        self._reporter = reporter
        self._corpus = cache(self._open_corpus)
        self._table = cache(self._kept_table)
        self._totals = cache(self._kept_totals)

    @property
    def languages(self) -> set[str]:
        return {edition.lang for own in self._editions.values() for edition in own.values()}

    def has(self, lang: str) -> bool:
        return bool(self._of(lang))

    def size(self, lang: str) -> int:
        """The tokens of all its texts."""
        return sum(edition.tokens for edition in self._of(lang).values())

    def only(self, name: str) -> "Library":
        """The texts of one name."""
        editions = [own[name] for own in self._editions.values() if name in own]
        return Library(editions, self._remember, self._reporter)

    def _contents(self, lang: str) -> str:
        """A text that changes with the language's texts."""
        return ascii([(name, edition.checksum) for name, edition in self._of(lang).items()])

    def parallel_to(self, lang: str) -> list[str]:
        names = self._of(lang).keys()
        return [other for other, own in self._editions.items() if other != own_name(lang) and names & own.keys()]

    def are_parallel(self, first: str, second: str) -> bool:
        return own_name(second) in self.parallel_to(first)

    def witnesses(self, source: str, target: str) -> list[str]:
        """The third languages that are parallel to both, the shortest first, as far as `WITNESS_WORDS` reach."""
        shared = set(self.parallel_to(source)) & set(self.parallel_to(target))
        ordered = sorted(shared, key=lambda lang: (self.size(lang), lang))
        affordable = int(np.sum(np.cumsum(list(map(self.size, ordered))) <= WITNESS_WORDS))
        return ordered[: affordable if self.are_parallel(source, target) else max(affordable, 1)]

    def corpus(self, lang: str) -> Corpus:
        return self._corpus(own_name(lang))

    def links(self, source: str, target: str) -> Links:
        """Empty where the two share no sentence."""
        link = own_name(source), own_name(target)
        totals = self._totals(*link), self._totals(*link[::-1])
        return Links(self.corpus(source), self.corpus(target), self._table(*link), *totals)

    def aligned_tokens(self, source: str, target: str) -> np.ndarray:
        """(2, links): the places, in the two corpora, of the words that are more likely aligned than not."""
        return self._kept("tokens", source, target, lambda: self._align(source, target, tokens=True))

    def _of(self, lang: str) -> dict[str, Edition]:
        return self._editions.get(own_name(lang), {})

    def _open_corpus(self, lang: str) -> Corpus:
        return Corpus(lang, {name: edition.open() for name, edition in self._of(lang).items()})

    def _kept(self, what: str, source: str, target: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        sides = " ".join(f"{lang} {len(self.corpus(lang).words)} {self._contents(lang)}" for lang in (source, target))
        return self._remember(f"{what} {_VERSION} {sides}", compute)

    def _kept_table(self, source: str, target: str) -> np.ndarray:
        def compute() -> np.ndarray:
            return self._align(source, target) if source < target else turned(self._table(target, source))

        return self._kept("links", source, target, compute)

    def _kept_totals(self, source: str, target: str) -> np.ndarray:
        def compute() -> np.ndarray:
            corpus = self.corpus(source)
            return totals_of(self._table(source, target), corpus, corpus.shared_with(self.corpus(target))[0])

        return self._kept("totals", source, target, compute)

    def _align(self, source: str, target: str, *, tokens: bool = False) -> np.ndarray:
        from udict.parallel.aligner import ROUNDS, align  # it imports Arrow, which a kept alignment does not need
        from udict.parallel.grids import Spans

        first = self.corpus(source)
        second = self.corpus(target)
        spans = Spans.of((first.tokens, second.tokens), first.shared_with(second))
        with self._reporter.task(f"Aligning the texts of {source} and {target}", ROUNDS * len(spans)) as advance:
            parts = align(first, second, spans, advance)
            return sure_tokens(parts) if tokens else table_of(Sightings.merged(parts))
