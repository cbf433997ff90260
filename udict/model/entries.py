"""The rows of a bilingual dictionary: what is known of each word, and then what is predicted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from udict.base.languages import LanguagePair
from udict.data.words import fold
from udict.model.model import Model
from udict.operations import spans

CONCEPT_WORDS = 20_000
_WORDS_AT_ONCE = 262_144


class Entry(NamedTuple):
    word: str
    translation: str
    kind: str  # attested, two-hop or predicted
    confidence: float | None  # the probability, where this pair is predicted and the predictions have one
    score: float | None  # the dictionaries'; for a prediction without a ranker, CSLS


Known = Mapping[str, Sequence[Entry]]  # attested and two-hop entries, by word


@dataclass(frozen=True)
class Choice:
    """Which predictions go in. Attested and two-hop pairs are never dropped for a prediction."""

    k: int = 1
    min_confidence: float = 0
    mutual: bool = False  # only where the word is also its translation's best translation
    all_words: bool = False  # also numbers and punctuation

    def admits(self, word: str) -> bool:
        return self.all_words or any(map(str.isalpha, word))


class Guess(Protocol):
    @property
    def word(self) -> str: ...

    @property
    def score(self) -> float: ...


@dataclass(frozen=True)
class Guesser:
    best: Callable[[Sequence[str], LanguagePair, int], Sequence[Sequence[Guess]]]  # the best k for each word
    gives_probabilities: bool

    @classmethod
    def of(cls, model: Model) -> "Guesser":
        """By the model's own ranker, or else by CSLS."""

        def best(words: Sequence[str], link: LanguagePair, k: int) -> Sequence[Sequence[Guess]]:
            return (
                [[] for _ in words]
                if model.verdict.refusal(*link)
                else model.translate(words, *link, k, subwords=False)
            )

        return cls(best, model.ranker is not None)


NO_GUESSES = Guesser(lambda words, link, k: [[] for _ in words], gives_probabilities=True)


def entries(
    guesser: Guesser, link: LanguagePair, words: Sequence[str], known: Known, choice: Choice
) -> Iterator[Entry]:
    """Each word's known translations, then the predicted ones that they lack."""
    words = list(filter(choice.admits, words))
    for span in spans(len(words), _WORDS_AT_ONCE):
        for word, guesses in zip(words[span], _predict(guesser, link, words[span], choice), strict=True):
            unclaimed = {fold(guess.word, link[1]): guess for guess in reversed(guesses)}
            for entry in known.get(word, ()):
                guess = unclaimed.pop(fold(entry.translation, link[1]), None)
                confidence = round(guess.score, 4) if guess and guesser.gives_probabilities else None
                if choice.admits(entry.translation):
                    yield entry._replace(confidence=confidence)
            for guess in guesses:
                if unclaimed.get(fold(guess.word, link[1])) is guess:
                    yield _predicted(word, guess, guesser)


def _predicted(word: str, guess: Guess, guesser: Guesser) -> Entry:
    score = round(guess.score, 4)
    if guesser.gives_probabilities:
        return Entry(word, guess.word, "predicted", confidence=score, score=None)
    return Entry(word, guess.word, "predicted", confidence=None, score=score)


def _predict(guesser: Guesser, link: LanguagePair, words: Sequence[str], choice: Choice) -> list[list[Guess]]:
    def is_wanted(guess: Guess) -> bool:
        return choice.admits(guess.word) and (not guesser.gives_probabilities or guess.score >= choice.min_confidence)

    found = [list(filter(is_wanted, guesses)) for guesses in guesser.best(words, link, choice.k)]
    if not choice.mutual:
        return found
    targets = sorted({guess.word for guesses in found for guess in guesses})
    returns = zip(targets, guesser.best(targets, (link[1], link[0]), 1), strict=True)
    back = {target: fold(best[0].word, link[0]) for target, best in returns if best}
    return [
        [guess for guess in guesses if back.get(guess.word) == fold(word, link[0])]
        for word, guesses in zip(words, found, strict=True)
    ]
