"""Translating words: what the dictionaries attest, and what a model predicts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple
from unicodedata import normalize

from udict.api.home import Home
from udict.api.runs import load_run
from udict.errors import UdictError
from udict.languages import languages
from udict.model import Candidate, Model
from udict.vectors import MISSING, fold
from udict_db import dictionaries
from udict_db.runs import Run


class Attested(NamedTuple):
    word: str
    score: float  # PanLex's: each source group's best quality, summed
    sources: list[str]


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
        remarks = {"suggestions": self.suggestions} if not entries else {} if self.known else {"known": False}
        remarks = remarks | ({"unaligned": self.unaligned} if self.unaligned else {})
        return {"word": self.word, "source": self.source, "target": self.target, "translations": entries} | remarks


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
    for target in codes:
        attested, column = look_up(home, words, source, target) if lookup else {}, []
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


def look_up(home: Home, words: Sequence[str], source: str, target: str) -> dict[str, list[Attested]]:
    """What the dictionaries give for each word as written or, failing that, in another letter case."""
    forms = {word: (word, normalize("NFC", word), fold(word), fold(word).capitalize()) for word in words}
    asked = sorted({form for spellings in forms.values() for form in spellings if _is_storable(form)})
    with home.read() as connection:
        rows = dictionaries.look_up(connection, source, target, asked)
    qualities: dict[tuple[str, str], dict[tuple[int, int], float]] = defaultdict(dict)
    labels: dict[tuple[str, str], set[str]] = defaultdict(set)
    for first, second, dictionary, group, quality, label in rows:
        groups = qualities[first, second]
        groups[dictionary, group] = max(quality, groups.get((dictionary, group), quality))
        labels[first, second].add(label)
    entries: dict[str, list[Attested]] = defaultdict(list)
    for (first, second), groups in qualities.items():
        entries[first].append(Attested(second, sum(groups.values()), sorted(labels[first, second])))
    return {word: next((entries[form] for form in forms[word] if form in entries), []) for word in words}


def _is_storable(word: str) -> bool:
    return "\0" not in word and word.encode(errors="replace").decode() == word


def _best(attested: list[Attested], predicted: list[Candidate], k: int) -> list[Attested]:
    """The highest scores. The model decides between equal ones, which are many in a plain list of pairs."""
    places = {fold(entry.word): place for place, entry in reversed(list(enumerate(predicted)))}
    attested = [entry for entry in attested if entry.score > 0]
    return sorted(attested, key=lambda entry: (-entry.score, places.get(fold(entry.word), k), entry.word))[:k]
