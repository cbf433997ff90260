"""Translations as the entries of a dictionary, in plain lines that are quick to write by the ten thousand.

    dog (eng)
      ita  attested   cane (source: train.tsv)
           predicted  cane 98%, gatto 1%

An entry is a headword and, for each language, some `Field`s. To show something more, add a field in `_fields`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from udict.base.text import plain
from udict.cli import output

if TYPE_CHECKING:
    from udict.api.results.translate import Attested, Translation
    from udict.model.searcher import Candidate

_LABEL_WIDTH = len("predicted")
_NAMED_SOURCES = 2


class Field(NamedTuple):
    label: str
    pieces: Sequence[str]  # a line may break between two of them


def show_translations(translations: Sequence[Translation]) -> None:
    """`translations` come word by word, each word into the same languages."""
    if not translations:
        return
    languages = len({found.target for found in translations})
    for start in range(0, len(translations), languages):
        if start:
            output.line()
        output.lines(_entry(translations[start : start + languages]))
    output.notes(*_key(translations))


def show_neighbours(word: str, neighbours: Mapping[str, Sequence[Candidate]]) -> None:
    output.line(word)
    width = max(map(len, neighbours))
    for lang, near in neighbours.items():
        pieces = _listed([f"{candidate.word} {candidate.score:.2f}" for candidate in near])
        output.lines(output.filled(pieces or ["nothing"], f"  {lang:{width}}  "))
    output.notes("The numbers are cosines: 1 is the same place in the shared space, 0 unrelated.")


def _entry(translations: Sequence[Translation]) -> Iterator[str]:
    first = translations[0]
    yield plain(f"{first.word} ({first.source})")
    if not first.known and not any(found.attested or found.predicted for found in translations):
        yield from output.filled(_unknown(first.suggestions), "  ")
        return
    width = max(len(found.target) for found in translations)
    for found in translations:
        yield from _language(found.target.ljust(width), _fields(found))


def _language(code: str, fields: Sequence[Field]) -> Iterator[str]:
    """The code stands only on the first line, and a label only on the first of the fields that share it."""
    previous = None
    for field in fields:
        margin = code if previous is None else " " * len(code)
        label = "" if field.label == previous else field.label
        yield from output.filled(field.pieces, f"  {margin}  {label:{_LABEL_WIDTH}}  ")
        previous = field.label


def _fields(found: Translation) -> list[Field]:
    attested = [Field("attested", _attested(entry)) for entry in found.attested]
    return [*attested, Field("predicted", _predicted(found))]


def _attested(entry: Attested) -> list[str]:
    sources = entry.sources[:_NAMED_SOURCES]
    if unnamed := len(entry.sources) - len(sources):
        sources = [*sources, f"{unnamed} more"]
    heading = "(source:" if len(entry.sources) == 1 else "(sources:"
    return [entry.word, heading, *_listed(sources, between=";", end=")")]


def _predicted(found: Translation) -> list[str]:
    if found.unaligned:
        return [f"nothing: {found.source} and {found.target} have not aligned"]
    if not found.predicted:
        return ["nothing: the model does not know this word"]
    if found.retrieval == "ranked":
        pieces = _listed([f"{guess.word} {_confidence(guess.score)}" for guess in found.predicted])
    else:
        pieces = _listed([guess.word for guess in found.predicted])
    return pieces if found.known else [*pieces, "(guessed from subwords)"]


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
        if translations[0].retrieval == "ranked":
            yield "predicted: the model's guesses, each with its confidence of being right."
        else:
            yield f"predicted: the model's guesses, best first; {translations[0].retrieval} gives no confidence."
    if any(found.predicted and not found.known for found in translations):
        yield "subwords: the model does not know the word, and went by its runs of letters."
