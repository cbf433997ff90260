"""Answering many callers for a long time, as a server does."""

import gc
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np

from udict.api.answers.examples import examples_of
from udict.api.answers.languages import Language, languages_of
from udict.api.answers.translate import Translation, Translator
from udict.api.answers.witnesses import Witnesses
from udict.api.home.home import Home
from udict.base.languages import LanguagePair
from udict.data.words import folding
from udict.evidence.preparing import commonest_words
from udict.graph.attested import look_up
from udict.operations import spans
from udict_db.versions import version

_DIRECTIONS = 256  # that stay prepared
_WORDS_TO_CHOOSE_FROM = 400  # that begin with a prefix, in each source of words
_QUEUE_WORDS = 50_000


@dataclass
class _Direction:
    translator: Translator | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class _State:
    """The home at one version."""

    def __init__(self, witnesses: Witnesses) -> None:
        self.witnesses = witnesses
        self.direction = lru_cache(_DIRECTIONS)(lambda link: _Direction())

    @cached_property
    def languages(self) -> list[Language]:
        return languages_of(self.witnesses)


class Lookup:
    """Translates in any direction, from any thread, and follows the home as data, runs and verdicts are added.

    A direction is prepared once, by whoever asks first. Callers of one direction then take turns.
    """

    def __init__(self, home: Home) -> None:
        self.home = home
        self._lock = threading.Lock()
        with home.read() as connection:
            self._version = version(connection)
        # The allocator keeps, for each thread, the memory that indexing new data took. So one thread does all of that.
        self._opener = ThreadPoolExecutor(1)
        self._state = _State(Witnesses(home))

    def translate(
        self, words: str | Iterable[str], source: str, target: str, k: int = 5, *, explain: bool = False
    ) -> list[Translation]:
        with self._turn(source, target) as (witnesses, link, direction):
            if direction.translator is None:
                direction.translator = Translator(self.home, link[0], [link[1]], witnesses=witnesses)
            return direction.translator.translate(words, k, explain=explain)

    def warm_up(self, source: str, target: str) -> None:
        """Do now what the first question in a direction would have to wait for."""
        witnesses = self._current().witnesses
        link = witnesses.language(source), witnesses.language(target)
        self.translate(self._commonest(witnesses, link, 1), *link)

    def languages(self) -> list[Language]:
        return self._current().languages

    def suggest(self, prefix: str, lang: str, count: int = 10) -> list[str]:
        """Known words that begin with `prefix`: the word itself, and then the commonest."""
        witnesses = self._current().witnesses
        lang = witnesses.language(lang)
        witnesses.require([lang])
        form = folding(lang)
        start = form(prefix)
        network = witnesses.network
        listed = np.array(network.starting_with(lang, prefix, _WORDS_TO_CHOOSE_FROM), np.int64)
        orders = [network.texts(listed[np.argsort(-network.degrees(listed), kind="stable")])]
        for words in witnesses.by_frequency(lang):
            orders.append(list(islice((word for word in words if form(word).startswith(start)), count)))
        places = sorted((place, word) for order in orders for place, word in enumerate(order))
        distinct = {form(word): word for _, word in reversed(places)}
        found = dict.fromkeys(distinct[form(word)] for _, word in places)
        return sorted(found, key=lambda word: form(word) != start)[:count] if start else []

    def examples(self, word: str, translation: str, source: str, target: str) -> list[dict[str, Any]]:
        """Sentences of the texts in which the two words are aligned, as the evidence `text` gives them."""
        with self._turn(source, target) as (witnesses, link, _):
            return examples_of(witnesses.texts, link, word, translation)

    def queue(self, source: str, target: str, count: int = 20, skip: int = 0) -> list[Translation]:
        """What is most worth reviewing: the commonest words that have no entry, after the first `skip` of them."""
        witnesses = self._current().witnesses
        link = witnesses.language(source), witnesses.language(target)
        words = self._commonest(witnesses, link, _QUEUE_WORDS)
        lacking = (
            word
            for span in spans(len(words), 200)
            for word, listing in zip(words[span], look_up(witnesses.network, words[span], link), strict=True)
            if listing is None
        )
        return self.translate(list(islice(lacking, skip, skip + count)), *link, 5, explain=True)

    def _commonest(self, witnesses: Witnesses, link: LanguagePair, count: int) -> list[str]:
        model = witnesses.model(*link)
        vectors = model.vectors[link[0]] if model and link[0] in model.maps else None
        return commonest_words(witnesses.knowledge, link[0], vectors, count)

    @contextmanager
    def _turn(self, source: str, target: str) -> Iterator[tuple[Witnesses, LanguagePair, _Direction]]:
        """No other caller works in this direction meanwhile."""
        state = self._current()
        link = state.witnesses.language(source), state.witnesses.language(target)
        with self._lock:
            direction = state.direction(link)
        with direction.lock:
            yield state.witnesses, link, direction

    def _current(self) -> _State:
        with self._lock:
            with self.home.read() as connection:
                found = version(connection)
            if found != self._version:
                self._state = _State(self._opener.submit(Witnesses, self.home, earlier=self._state.witnesses).result())
                self._version = found
                gc.collect()  # an outdated state refers to itself, and its arrays are large
            return self._state
