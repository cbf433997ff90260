"""The contract for a kind of evidence. A kind knows neither the ranker nor the other kinds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from udict.base.errors import UdictError
from udict.base.progress import QUIET, Reporter
from udict.graph.network import Network, Sense
from udict.model.model import Model
from udict.parallel.library import Library

Guesses = list[list[tuple[str, float]]]  # for each word, translations with their probabilities


@dataclass(frozen=True)
class Question:
    """Some words to translate."""

    words: Sequence[str]
    source: str
    target: str
    k: int = 1  # the translations that are wanted of each
    _work: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False, compare=False)

    def once[Work](self, work: Callable[["Question"], Work]) -> Work:
        """`work(question)`, which is done only the first time, so that a kind's methods can share it."""
        if work not in self._work:
            self._work[work] = work(self)
        return self._work[work]


@dataclass(frozen=True)
class Candidates:
    """Possible translations of a question's words, word by word."""

    queries: np.ndarray  # for each, the position of its word in the question
    texts: Sequence[str]

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def distinct(self) -> tuple[list[str], np.ndarray]:
        """Each text once, and where each candidate's stands among them."""
        places: dict[str, int] = {}
        numbers = [places.setdefault(text, len(places)) for text in self.texts]
        return list(places), np.array(numbers, np.int64)


@dataclass
class Knowledge:
    """What a kind can draw on."""

    dictionaries: Network
    model: Model | None = None  # of the run, if there is one
    texts: Library = field(default_factory=Library)
    guessers: list["Evidence"] = field(default_factory=list)  # whose guesses can serve another kind as one step
    reporter: Reporter = QUIET
    offline: bool = True  # nothing may be downloaded
    cache: Path | None = None  # where the kinds have their folders

    def words(self, lang: str) -> list[str]:
        """Every word of a language that the dictionaries, the texts or the run's vectors have."""
        listed = self.dictionaries.texts(self.dictionaries.words_of(lang))
        with_vectors = self.model.vectors[lang].words if self.model and lang in self.model.maps else ()
        written = self.texts.corpus(lang).words if self.texts.has(lang) else ()
        return list(dict.fromkeys([*with_vectors, *written, *listed]))


class Evidence(ABC):
    """A reason to think that two words translate each other.

    It must not use a dictionary's entry that joins a word of the question to the target language. Such entries are
    shown as attested, and they are the answers when the ranker is fitted or scored.
    """

    name: str = ""
    """The name of its entry point; set by udict."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge

    @property
    def folder(self) -> Path:
        """For files of its own, which it must be able to make again."""
        if self.knowledge.cache is None:
            raise UdictError(f"The evidence '{self.name}' keeps files, so it needs a home.")
        return self.knowledge.cache / self.name

    @property
    def prepared(self) -> Mapping[str, Any]:
        """What `prepare` gave for the run. Empty without a run, or if it was not asked to."""
        model = self.knowledge.model
        return (model.record.origins.evidence or {}).get(self.name, {}) if model else {}

    def prepare(self, choice: str, words: Mapping[str, Sequence[str]]) -> dict[str, Any]:
        """Do the slow work for a run, on each language's commonest `words`. Returns JSON for the run's record."""
        raise UdictError(f"The evidence '{self.name}' has nothing to prepare.")

    @abstractmethod
    def covers(self, source: str, target: str) -> bool:
        """Whether it may have anything to say in this direction."""

    @abstractmethod
    def propose(self, question: Question) -> Sequence[Sequence[str]]:
        """For each word, its best candidates first: about a dozen, or `question.k` if that is more."""

    @abstractmethod
    def features(self, question: Question, candidates: Candidates) -> Mapping[str, np.ndarray]:
        """By name, a number for each candidate, whichever kind proposed it: about 0 to 5, and 0 or NaN for nothing.

        The feature `score` is required. It runs from 0, for no support, to 1, for certainty.
        """

    @abstractmethod
    def explain(self, question: Question, query: int, candidate: str) -> dict[str, Any]:
        """Why it supports a candidate for the word at position `query`: JSON, with a sentence under `because`."""

    def knows(self, lang: str) -> bool:
        """Whether it has anything of a language, for `udict languages`."""
        return self.covers(lang, lang)

    def lacks(self, source: str, target: str) -> str | None:
        """What to ingest or run so that it covers a direction."""
        return None

    def echoes(self, source: str, target: str) -> str | None:
        """The name of a kind from whose data it has learnt. It is then left out for the words that this one answers."""
        return None

    def sense(self, question: Question, query: int, candidate: str) -> Sense | None:
        """The sense of the word that a candidate translates, if that is known."""
        return None

    def guessed_languages(self, lang: str) -> Sequence[str]:
        """The languages between which and `lang` it can `guess`."""
        return ()

    def guess(self, words: Sequence[str], source: str, target: str) -> Guesses:
        """A few translations of each word, which another kind may take as one step of its own."""
        return [[] for _ in words]
