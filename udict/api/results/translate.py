"""Translating words: what the dictionaries attest, and what a model predicts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from udict.api.dictionaries.look_up import Attested as Attested
from udict.api.dictionaries.look_up import look_up
from udict.api.dictionaries.shelf import open_shelf
from udict.api.home.home import Home
from udict.api.runs.stored import load_run
from udict.base.errors import UdictError
from udict.base.languages import languages
from udict.data.vectors import MISSING, fold
from udict.model.model import Model
from udict.model.searcher import Candidate
from udict_db.runs import Run


@dataclass(frozen=True)
class Translation:
    """One word into one language. Each list has at most k entries, best first."""

    word: str
    source: str
    target: str
    attested: list[Attested]
    predicted: list[Candidate]
    k: int
    retrieval: str  # with `ranked`, a prediction's score is a probability
    known: bool  # whether the word is in the vocabulary; if not, predictions come from its subwords
    suggestions: list[str]  # for a word with no answer at all: words that are spelt nearly like it
    unaligned: str | None = None  # why nothing is predicted in this direction

    @property
    def translations(self) -> list[Attested | Candidate]:
        """The best k of both kinds: the attested words, then predictions that add something."""
        listed = {fold(entry.word) for entry in self.attested}
        merged: list[Attested | Candidate] = [
            *self.attested,
            *(p for p in self.predicted if fold(p.word) not in listed),
        ]
        return merged[: self.k]

    def as_json(self) -> dict[str, Any]:
        entries = [
            entry._asdict() | {"kind": "attested" if isinstance(entry, Attested) else "predicted"}
            for entry in self.translations
        ]
        answer: dict[str, Any] = {
            "word": self.word,
            "source": self.source,
            "target": self.target,
            "translations": entries,
        }
        if not entries:
            answer["suggestions"] = self.suggestions
        elif not self.known:
            answer["known"] = False
        if self.unaligned:
            answer["unaligned"] = self.unaligned
        return answer


def translate(
    home: Home,
    words: str | Iterable[str],
    source: str,
    targets: str | Iterable[str] = (),
    *,
    run: str | Run | Model | None = None,
    k: int = 5,
    lookup: bool = True,
    retrieval: str | None = None,
) -> list[Translation]:
    """Translate each word into each of `targets`, by default all the run's other languages.

    Without `lookup`, no dictionary is read.
    """
    model = run if isinstance(run, Model) else load_run(home, run)
    words, source = [words] if isinstance(words, str) else list(words), model.language(source)
    codes = [model.language(code) for code in languages(targets)] or [
        code for code in model.languages if code != source
    ]
    if source in codes:
        raise UdictError(f"{source} is the language of the words, so leave it out of --to.")
    vectors, rule, columns = model.vectors[source], model.rule(retrieval), []
    known, near = (vectors.find(words) != MISSING).tolist(), cache(vectors.near_spellings)
    looked_up = {}
    if lookup:
        with open_shelf(home) as shelf:
            shelf.require([source, *codes], elsewhere=model.languages)
            looked_up = {target: look_up(shelf, words, source, target) for target in codes}
    for target in codes:
        attested, column = looked_up.get(target, {}), []
        if refusal := model.verdict.refusal(source, target):
            home.reporter.warn(f"nothing is predicted from {source} to {target}, since {refusal}")
            predictions: list[list[Candidate]] = [[] for _ in words]
        else:
            predictions = model.translate(words, source, target, k, retrieval=rule)
        for word, in_vocabulary, guesses in zip(words, known, predictions, strict=True):
            listed = _best(attested.get(word, []), guesses, k)
            suggestions = [] if listed or in_vocabulary or guesses else near(word)
            column.append(
                Translation(word, source, target, listed, guesses, k, rule, in_vocabulary, suggestions, refusal)
            )
        columns.append(column)
    return [translation for row in zip(*columns, strict=True) for translation in row]


def _best(attested: list[Attested], predicted: list[Candidate], k: int) -> list[Attested]:
    """The highest scores. The model decides between equal ones, which are many in a plain list of pairs."""
    places = {fold(entry.word): place for place, entry in reversed(list(enumerate(predicted)))}
    attested = [entry for entry in attested if entry.score > 0]
    return sorted(attested, key=lambda entry: (-entry.score, places.get(fold(entry.word), k), entry.word))[:k]
