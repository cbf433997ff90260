"""Translations as the entries of a dictionary, in plain lines that are quick to write by the ten thousand.

    dog (eng)
      ita  attested   cane (source: train.tsv)
           predicted  cane 98%, gatto 1%

An entry is a headword and, for each language, some `Field`s. To show something more, add a field in `_fields`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from udict.base.text import marked, plain
from udict.cli import output

if TYPE_CHECKING:
    from udict.api.answers.translate import Translation
    from udict.graph.attested import Attested
    from udict.model.searcher import Candidate
    from udict.ranking.predicting import Prediction

_LABEL_WIDTH = len("predicted")
_NAMED_SOURCES = 2
_WITH_CONFIDENCE = ("combined", "ranked")


class Field(NamedTuple):
    label: str
    pieces: Sequence[str]  # a line may break between two of them
    depth: int = 0


class EntryWriter:
    """Writes entries as they come, and at the end a key to what they showed."""

    def __init__(self, *, explain: bool = False) -> None:
        self._explain = explain
        self._key: dict[str, None] = {}
        self._has_begun = False

    def show(self, translations: Sequence[Translation]) -> None:
        """`translations` come word by word, each word into the same languages."""
        languages = len({found.target for found in translations}) or 1
        for start in range(0, len(translations), languages):
            if self._has_begun:
                output.line()
            self._has_begun = True
            output.lines(_entry(translations[start : start + languages], self._explain))
        self._key |= dict.fromkeys(_key(translations))

    def finish(self) -> None:
        if self._key:
            output.notes(*self._key)


def show_translations(translations: Sequence[Translation]) -> None:
    writer = EntryWriter()
    writer.show(translations)
    writer.finish()


def show_neighbours(word: str, neighbours: Mapping[str, Sequence[Candidate]]) -> None:
    output.line(word)
    width = max(map(len, neighbours))
    for lang, near in neighbours.items():
        pieces = _listed([f"{candidate.word} {candidate.score:.2f}" for candidate in near])
        output.lines(output.filled(pieces or ["nothing"], f"  {lang:{width}}  "))
    output.notes("The numbers are cosines: 1 is the same place in the shared space, 0 unrelated.")


def _entry(translations: Sequence[Translation], explain: bool) -> Iterator[str]:
    first = translations[0]
    yield plain(f"{first.word} ({first.source})")
    if not first.known and not any(found.attested or found.predicted for found in translations):
        yield from output.filled(_unknown(first.suggestions), "  ")
        return
    width = max(len(found.target) for found in translations)
    for found in translations:
        yield from _language(found.target.ljust(width), _fields(found, explain))


def _language(code: str, fields: Sequence[Field]) -> Iterator[str]:
    """The code stands only on the first line, and a label only on the first of the fields that share it."""
    previous = None
    for field in fields:
        margin = code if previous is None else " " * len(code)
        label = "" if field.label == previous else field.label
        yield from output.filled(field.pieces, f"  {margin}  {label:{_LABEL_WIDTH}}  {'   ' * field.depth}")
        previous = field.label


def _fields(found: Translation, explain: bool) -> list[Field]:
    fields = []
    if found.headword:
        fields.append(Field("form of" if found.is_inflected else "listed as", [found.headword]))
    fields += [Field("attested", [entry.word, "(accepted in review)"]) for entry in found.attested if entry.is_accepted]
    fields += _by_sense([entry for entry in found.attested if not entry.is_accepted])
    if explain and found.predicted:
        return fields + [field for guess in found.predicted for field in _explained(guess)]
    if found.predicted or found.unaligned or not found.attested:
        fields.append(Field("predicted", _predicted(found)))
    return fields


def _by_sense(entries: Sequence[Attested]) -> Iterator[Field]:
    """A line for each numbered sense and one for each of its words; then the words of no known sense."""
    for sense in sorted({sense for entry in entries for sense in entry.senses}, key=lambda sense: sense.number or 0):
        words = [_attested(entry) for entry in entries if sense in entry.senses]
        heading = [f"({sense.part})"] if sense.part else []
        heading += (sense.gloss or "").split()
        first, *rest = [heading, *words] if heading else words
        yield Field("attested", [f"{sense.number}.", *first])
        yield from (Field("attested", pieces, depth=1) for pieces in rest)
    yield from (Field("attested", _attested(entry)) for entry in entries if not entry.senses)


def _explained(guess: Prediction) -> Iterator[Field]:
    yield Field("predicted", [guess.word, _confidence(guess.score)])
    for kind, support in guess.evidence.items():
        reason = str(support.get("because", "")).split()
        yield Field("predicted", [f"{kind} {_confidence(support['score'])}:", *reason], depth=1)
        if kind == "text":
            yield from (field for example in support["examples"] for field in _example(example))


def _example(example: Mapping[str, Any]) -> Iterator[Field]:
    for side, heading in ((example["source"], [f"{example['text']} {example['id']}:"]), (example["target"], ["="])):
        yield Field("predicted", [*heading, *marked(side["sentence"], side["start"], side["end"]).split()], depth=2)


def _attested(entry: Attested) -> list[str]:
    sources = entry.sources[:_NAMED_SOURCES]
    if unnamed := len(entry.sources) - len(sources):
        sources = [*sources, f"{unnamed} more"]
    heading = "(source:" if len(entry.sources) == 1 else "(sources:"
    return [entry.word, heading, *_listed(sources, between=";", end=")")]


def _predicted(found: Translation) -> list[str]:
    if found.unaligned and not found.predicted:
        return [f"nothing: {found.source} and {found.target} have not aligned"]
    if not found.predicted:
        return ["nothing: no evidence has a translation"]
    if found.retrieval in _WITH_CONFIDENCE:
        pieces = _listed([f"{guess.word} {_confidence(guess.score)}" for guess in found.predicted])
    else:
        pieces = _listed([guess.word for guess in found.predicted])
    return pieces if found.known else [*pieces, "(guessed from parts of the word)"]


def _confidence(probability: float) -> str:
    """Rounding must not make a guess look impossible or certain."""
    if probability < 0.01:
        return "<1%"
    if probability > 0.99:
        return ">99%"
    return f"{probability:.0%}"


def _unknown(suggestions: Sequence[str]) -> list[str]:
    if not suggestions:
        return ["unknown word"]
    return ["unknown word; did you mean", *_listed(suggestions, end="?")]


def _listed(items: Sequence[str], between: str = ",", end: str = "") -> list[str]:
    return [item + between for item in items[:-1]] + [item + end for item in items[-1:]]


def _key(translations: Sequence[Translation]) -> Iterator[str]:
    """Explains only what the entries show."""
    if any(found.attested for found in translations):
        yield "attested: listed in your dictionaries; the best supported comes first."
    if any(found.predicted for found in translations):
        if translations[0].retrieval in _WITH_CONFIDENCE:
            yield "predicted: guesses, each with its confidence of being right."
        else:
            yield f"predicted: the model's guesses, best first; {translations[0].retrieval} gives no confidence."
