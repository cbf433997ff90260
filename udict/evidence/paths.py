"""The evidence `paths`: other languages' words link a word to its translation."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from udict.base.languages import own_name
from udict.data.words import fold
from udict.evidence.base import Candidates, Evidence, Knowledge, Question
from udict.graph.headwords import find_headwords, find_lemmas
from udict.graph.network import Sense
from udict.graph.walks import Front, Walker, best_of_each, flattened, pair_keys, places_among

_PROPOSED = 14
_OTHER_CASE = 0.3  # the mass that starts from a word in another letter case than was typed
_FEW_MEANINGS = 12  # a word with fewer also borrows from its lemma
# For walks of 2, 3 and 4 steps, the meanings that may be searched for the target language, and for words to go on from.
_TO_TARGET = (1500, 400, 200)
_ONWARD = (250, 80)
_GUESSED_PIVOTS = 3
_SHOWN_ROUTES = 5
_STEM = 4  # letters


class _Guess(NamedTuple):
    """A route of one step in a dictionary and one that is predicted, in either order."""

    mass: float
    pivot: str
    language: str
    meaning: int


@dataclass(frozen=True)
class _Walks:
    """From one start: the fronts after 0, 1, ... steps in any language, and one step from each into the target."""

    fronts: list[Front]
    arrivals: list[Front]

    @classmethod
    def of(cls, walker: Walker, start: Front, target: str, steps: int) -> "_Walks":
        everything = np.arange(len(start))
        fronts = [start, walker.step(start, everything)]
        for budget in _ONWARD[: steps - 2]:
            fronts.append(walker.step(fronts[-1], walker.strongest(fronts[-1], budget)))
        arrivals = [walker.step(start, everything, target)]
        for front, budget in zip(fronts[1:], _TO_TARGET, strict=False):
            arrivals.append(walker.step(front, walker.strongest(front, budget), target))
        return cls(fronts, arrivals)

    def route(self, steps: int, entry: int) -> list[tuple[int, int]]:
        """(word, the meaning that led to it) along the strongest walk to an entry of `arrivals[steps - 1]`."""
        route = []
        for front in (self.arrivals[steps - 1], *reversed(self.fronts[:steps])):
            route.append((int(front.words[entry]), int(front.meanings[entry])))
            entry = front.parents[entry]
        return route[::-1]


class Paths(Evidence):
    """Walks through all loaded dictionaries. Where they end, one step may be a prediction."""

    def covers(self, source: str, target: str) -> bool:
        network = self.knowledge.dictionaries
        if network.has(source) and network.has(target):
            return True
        guessers = self.knowledge.guessers
        ends = ((source, target), (target, source))
        return any(network.has(a) and guesser.guessed_languages(b) for a, b in ends for guesser in guessers)

    def knows(self, lang: str) -> bool:
        return self.knowledge.dictionaries.has(lang)

    def lacks(self, source: str, target: str) -> str:
        missing = " or ".join(lang for lang in (source, target) if not self.knowledge.dictionaries.has(lang))
        return f"no dictionary has words of {missing}: add one with `udict ingest panlex` or `udict ingest pairs`"

    def propose(self, question: Question) -> list[list[str]]:
        return question.once(self._search).proposals()

    def features(self, question: Question, candidates: Candidates) -> Mapping[str, np.ndarray]:
        return question.once(self._search).features(candidates)

    def explain(self, question: Question, query: int, candidate: str) -> dict[str, Any]:
        routes = list(question.once(self._search).routes(query, candidate))[:_SHOWN_ROUTES]
        return {"because": "; ".join(map(_in_words, routes)), "routes": routes}

    def sense(self, question: Question, query: int, candidate: str) -> Sense | None:
        network = self.knowledge.dictionaries
        meaning = question.once(self._search).first_meaning(query, candidate) if network.has_glosses else None
        return None if meaning is None else network.sense(meaning, (question.source, question.target))

    def _search(self, question: Question) -> "_Search":
        return _Search(self.knowledge, question)


class _Search:
    """The walks for one question."""

    def __init__(self, knowledge: Knowledge, question: Question) -> None:
        self.knowledge = knowledge
        self.network = knowledge.dictionaries
        self.question = question
        headwords = find_headwords(self.network, question.words, question.source)
        queries, words = flattened([list(chain(*spellings)) for spellings in headwords])
        self.walker = Walker(self.network, queries, words, question.target)
        start = self._start(queries, words, headwords)
        degrees = self.walker.degrees(start.queries, start.words)
        self.degrees = np.bincount(start.queries, degrees, len(question.words))
        self.own = _Walks.of(self.walker, start, question.target, 4)
        self.lemma = _Walks.of(self.walker, self._lemma_start(), question.target, 2)
        self.guesses = self._guesses()

    def proposals(self) -> list[list[str]]:
        weighted = list(zip([*self.own.arrivals, *self.lemma.arrivals], (0, 1, 0.05, 0.005, 0.5, 0.1), strict=True))
        keys, places = np.unique(np.concatenate([front.keys for front, _ in weighted]), return_inverse=True)
        mass = np.bincount(places, np.concatenate([weight * front.mass for front, weight in weighted]), len(keys))
        best = keys[best_of_each(keys >> 32, mass, max(_PROPOSED, self.question.k))]
        proposals: list[list[str]] = [[] for _ in self.question.words]
        for query, text in zip((best >> 32).tolist(), self.network.texts(best & 0xFFFFFFFF), strict=True):
            proposals[query].append(text)
        for query, text in self.guesses:
            proposals[query].append(text)
        return proposals

    def features(self, candidates: Candidates) -> dict[str, np.ndarray]:
        texts, places = candidates.distinct
        spellings = self.network.find(self.question.target, texts)
        owners, words = flattened([spellings[place] for place in places.tolist()])
        queries = candidates.queries[owners]
        keys = pair_keys(queries, words)

        def total(front: Front, *columns: np.ndarray) -> Iterator[np.ndarray]:
            entries = places_among(keys, front.keys)
            reached = entries >= 0
            return (np.bincount(owners[reached], column[entries[reached]], len(candidates)) for column in columns)

        two, votes = total(self.own.arrivals[1], self.own.arrivals[1].mass, self.own.arrivals[1].votes)
        three, four = (next(total(front, front.mass)) for front in self.own.arrivals[2:])
        lemma_one, lemma_two = (next(total(front, front.mass)) for front in self.lemma.arrivals)
        guessed = np.zeros(len(candidates))
        if self.guesses:
            pairs = zip(candidates.queries.tolist(), candidates.texts, strict=True)
            guessed[:] = [sum(guess.mass for guess in self._guessed(*pair)) for pair in pairs]
        mass = two + guessed + three / 20 + four / 200 + lemma_one / 2 + lemma_two / 10
        degrees = np.bincount(owners, self.walker.degrees(queries, words), len(candidates))
        whole = np.bincount(candidates.queries, mass, len(self.question.words))[candidates.queries]
        return {
            "score": mass / (whole + 1),
            "two steps": _scaled(two, 0.02),
            "two steps, unshared": _scaled(votes, 1),
            "with a predicted step": _scaled(guessed, 0.02),
            "with a predicted step, unscaled": 3 * np.minimum(guessed, 1),
            "three steps": _scaled(three, 0.02),
            "four steps": _scaled(four, 0.02),
            "lemma's entry": _scaled(lemma_one, 0.02),
            "two steps from the lemma": _scaled(lemma_two, 0.02),
            "same stem": _scaled(_best_of_stem(candidates, mass), 0.02),
            "meanings of the word": _scaled(self.degrees[candidates.queries], 1),
            "meanings of the candidate": _scaled(degrees, 1),
        }

    def routes(self, query: int, candidate: str) -> Iterator[dict[str, Any]]:
        """Every route of two steps, strongest first; then the strongest of each other length."""
        words = np.array(self.network.find(self.question.target, [candidate])[0], np.int64)
        pivots = self.own.fronts[1]
        entries = np.flatnonzero(pivots.queries == query)
        places, meanings = self.network.meanings(pivots.words[entries])
        shared, members = self.network.members(meanings, self.question.target)
        arriving = entries[np.unique(places[shared[np.isin(members, words)]])]
        found = False
        for entry in arriving[np.argsort(-pivots.mass[arriving], kind="stable")][: 2 * _SHOWN_ROUTES]:
            last = self.walker.step(pivots, np.array([entry]), self.question.target)
            for meaning in last.meanings[np.isin(last.words, words)][:1].tolist():
                found = True
                yield self._described([int(pivots.words[entry])], [int(pivots.meanings[entry]), meaning])
        for guess in self._guessed(query, candidate):
            found = True
            through = [{"word": guess.pivot, "language": guess.language}]
            yield {"through": through, "sources": [self.network.label(guess.meaning)], "predicted_step": True}
        for walks, route in () if found else self._strongest_routes(query, words):
            passed = route[:-1] if walks is self.lemma else route[1:-1]
            yield self._described([word for word, _ in passed], [meaning for _, meaning in route[1:]])

    def first_meaning(self, query: int, candidate: str) -> int | None:
        words = np.array(self.network.find(self.question.target, [candidate])[0], np.int64)
        strongest = (route[1][1] for _, route in self._strongest_routes(query, words))
        return next(chain(strongest, (guess.meaning for guess in self._guessed(query, candidate))), None)

    def _strongest_routes(self, query: int, words: np.ndarray) -> Iterator[tuple[_Walks, list[tuple[int, int]]]]:
        keys = pair_keys(np.full(len(words), query), words)
        for walks, arrivals in self._arrival_keys:
            for steps, ordered in enumerate(arrivals, 1):
                if (entry := places_among(keys, ordered).max(initial=-1)) >= 0:
                    yield walks, walks.route(steps, entry)
                    break

    @cached_property
    def _arrival_keys(self) -> list[tuple[_Walks, list[np.ndarray]]]:
        return [(walks, [front.keys for front in walks.arrivals]) for walks in (self.own, self.lemma)]

    def _described(self, words: list[int], meanings: list[int]) -> dict[str, Any]:
        texts = zip(words, self.network.texts(words), strict=True)
        return {
            "through": [{"word": text, "language": self.network.language(word)} for word, text in texts],
            "sources": [self.network.label(meaning) for meaning in meanings],
        }

    def _start(self, queries: np.ndarray, words: np.ndarray, headwords: list[list[list[int]]]) -> Front:
        """Each word's likeliest spelling that has any meaning to follow."""
        has_meanings = set(pair_keys(queries, words)[self.walker.degrees(queries, words) > 0].tolist())
        chosen = []
        for query, spellings in enumerate(headwords):
            usable = ([word for word in own if query << 32 | word in has_meanings] for own in spellings)
            chosen.append(next(filter(None, usable), []))
        queries, words = flattened(chosen)
        typed = (self.question.words[query] for query in queries.tolist())
        is_exact = np.array([a == b for a, b in zip(typed, self.network.texts(words), strict=True)], bool)
        has_exact = np.bincount(queries, is_exact, len(headwords))[queries] > 0
        return Front.start(queries, words, np.where(has_exact & ~is_exact, _OTHER_CASE, 1))

    def _lemma_start(self) -> Front:
        rare = np.flatnonzero(self.degrees < _FEW_MEANINGS)
        typed = [self.question.words[query] for query in rare.tolist()]
        lemmas = find_lemmas(self.network, typed, self.question.source)
        places, words = flattened([[] if lemma is None else [lemma] for lemma in lemmas])
        return Front.start(rare[places], words, np.ones(len(words)))

    def _guessed(self, query: int, candidate: str) -> list[_Guess]:
        return self._guesses_by_form.get((query, fold(candidate, self.question.target)), [])

    @cached_property
    def _guesses_by_form(self) -> dict[tuple[int, str], list[_Guess]]:
        by_form: dict[tuple[int, str], list[_Guess]] = defaultdict(list)
        for (query, text), guesses in self.guesses.items():
            by_form[query, fold(text, self.question.target)] += guesses
        return dict(by_form)

    def _guesses(self) -> dict[tuple[int, str], list[_Guess]]:
        """For the words that no two steps lead from, by query and candidate."""
        source = self.question.source
        target = self.question.target
        stranded = np.setdiff1d(np.arange(len(self.question.words)), self.own.arrivals[1].queries)
        guesses = defaultdict(list)
        for guesser in self.knowledge.guessers if len(stranded) else ():
            if target in guesser.guessed_languages(source):  # it speaks for itself in this direction
                continue
            last = (self._last_step_guessed(guesser, stranded, lang) for lang in guesser.guessed_languages(target))
            first = (self._first_step_guessed(guesser, stranded, lang) for lang in guesser.guessed_languages(source))
            for query, text, guess in chain(*last, *first):
                guesses[query, text].append(guess)
        return dict(guesses)

    def _last_step_guessed(
        self, guesser: Evidence, queries: np.ndarray, lang: str
    ) -> Iterator[tuple[int, str, _Guess]]:
        start = self.own.fronts[0]
        pivots = self.walker.step(start, np.flatnonzero(np.isin(start.queries, queries)), lang)
        pivots = pivots[best_of_each(pivots.queries, pivots.mass, _GUESSED_PIVOTS)]
        texts = self.network.texts(pivots.words)
        for entry, guesses in enumerate(guesser.guess(texts, lang, self.question.target) if texts else ()):
            for text, chance in guesses:
                guess = _Guess(float(pivots.mass[entry]) * chance, texts[entry], lang, int(pivots.meanings[entry]))
                yield int(pivots.queries[entry]), text, guess

    def _first_step_guessed(
        self, guesser: Evidence, queries: np.ndarray, lang: str
    ) -> Iterator[tuple[int, str, _Guess]]:
        if not self.network.has(lang) or own_name(lang) == own_name(self.question.target):
            return
        found = guesser.guess([self.question.words[query] for query in queries], self.question.source, lang)
        steps = [(query, *guess) for query, guesses in zip(queries.tolist(), found, strict=True) for guess in guesses]
        places, words = flattened(self.network.find(lang, [text for _, text, _ in steps]))
        owners = np.array([steps[place][0] for place in places], np.int64)
        start = Front.start(owners, words, np.array([steps[place][2] for place in places], float))
        ends = self.walker.step(start, np.arange(len(start)), self.question.target)
        for entry, text in enumerate(self.network.texts(ends.words)):
            pivot = steps[places[ends.parents[entry]]][1]
            guess = _Guess(float(ends.mass[entry]), pivot, lang, int(ends.meanings[entry]))
            yield int(ends.queries[entry]), text, guess


def _scaled(amounts: np.ndarray, unit: float) -> np.ndarray:
    return np.log1p(amounts / unit) / 2


def _best_of_stem(candidates: Candidates, mass: np.ndarray) -> np.ndarray:
    """The most mass of a candidate that begins as each does. Dictionaries list lemmas, and vectors their forms too."""
    texts, places = candidates.distinct
    stems: dict[str, int] = {}
    numbers = np.array([stems.setdefault(text[:_STEM].lower(), len(stems)) for text in texts], np.int64)
    keys, families = np.unique(pair_keys(candidates.queries, numbers[places]), return_inverse=True)
    best = np.zeros(len(keys))
    np.maximum.at(best, families, mass)
    return best[families]


def _in_words(route: Mapping[str, Any]) -> str:
    words = ", then ".join(f"{step['word']} ({step['language']})" for step in route["through"])
    sources = [*route["sources"], "a prediction"] if route.get("predicted_step") else route["sources"]
    return f"through {words}, by {' and '.join(dict.fromkeys(sources))}"
