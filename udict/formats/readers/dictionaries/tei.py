"""TEI dictionaries, as FreeDict and TEI Lex-0 write them."""

import io
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from udict.base.languages import tagged_language
from udict.data.lexicon import Meaning
from udict.formats.publishing.book import AS_WRITTEN, PREDICTED
from udict.formats.readers.cells import at_commas, read_cell
from udict.formats.readers.dictionaries.equivalents import equivalents
from udict.formats.readers.dictionaries.reading import MaybeWord, Reading, Sense
from udict.formats.readers.dictionaries.xml_elements import elements, text_of

_LANG = "xml:lang"
_TRANSLATIONS = ("trans", "translation", "translationEquivalent")
_INFLECTED = ("infl", "inflected", "inf", "sup", "perf", "plur")
_SUBENTRIES = ("entry", "re")
_SENSES = ("sense", "hom")


def meanings(stream: io.BufferedReader, reading: Reading) -> Iterator[Meaning]:
    entries = _Entries(reading)
    for element in elements(stream, reading.name, ("entry", "availability", "include")):
        if element.tag == "availability":
            reading.licence = reading.licence or _licence(element)
        elif element.tag == "include":
            reading.passed_over["references to other files"] += 1
        else:
            yield from entries.meanings(element)


class _Entries:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._unstated = cache(lambda: reading.two_languages("the headwords' and then the translations'"))

    def meanings(self, entry: Element) -> Iterator[Meaning]:
        headwords = list(self._headwords(entry, entry.get(_LANG)))
        if entry.get("rend") == AS_WRITTEN:
            yield from self._reading.entry(headwords, self._own_senses(entry))
            return
        senses = list(self._senses(entry, ""))
        if not any(words for words, _, _ in senses):  # older dictionaries have their translations in definitions
            senses = [(self._defined(gloss), "", part) for _, gloss, part in senses if gloss]
        if not any(" " in word for _, word in headwords):  # so a comma is not a phrase's
            senses = [(_between_commas(words), gloss, part) for words, gloss, part in senses]
        yield from self._reading.entry(headwords, senses)
        for child in entry:
            if child.tag in _SUBENTRIES:
                yield from self.meanings(child)

    def _headwords(self, parent: Element, tag: str | None) -> Iterator[MaybeWord]:
        for child in parent:
            if child.get("type") in _INFLECTED:
                continue
            if child.tag == "form":
                yield from self._headwords(child, child.get(_LANG, tag))
            elif child.tag == "orth":
                yield self._language(child.get(_LANG, tag), 0), text_of(child)

    def _senses(self, sense: Element, part: str) -> Iterator[Sense]:
        """Of an entry or a sense, and of the senses within it."""
        part = _part(sense) or part
        words: list[MaybeWord] = []
        glosses = []
        inner: list[Sense] = []
        for child in sense:
            if child.tag in ("cit", "trans"):
                words += self._translations(child)
            elif child.tag == "def" or (child.tag == "note" and child.get("type") in ("def", "sense")):
                glosses.append(text_of(child))
            elif child.tag in _SENSES:
                inner += self._senses(child, part)
        if words and not glosses:  # WikDict puts a sense's definitions in senses of their own
            glosses = [gloss for own, gloss, _ in inner if not own][:1] or list(map(text_of, sense.findall("usg")))
        yield words, "; ".join(filter(None, glosses)), part
        yield from inner

    def _own_senses(self, entry: Element) -> Iterator[Sense]:
        """Of an entry that udict wrote."""
        for sense in entry.findall("sense"):
            if sense.find(f"note[@type='{PREDICTED}']") is not None:
                self._reading.passed_over["predictions"] += 1
                continue
            quotes = sense.findall("cit[@type='trans']/quote")
            words = [(self._language(quote.get(_LANG), 1), text_of(quote)) for quote in quotes]
            yield words, text_of(sense.find("def")), _part(sense)

    def _translations(self, citation: Element) -> Iterator[MaybeWord]:
        is_translation = citation.tag == "trans" or citation.get("type") in _TRANSLATIONS
        for quote in (*citation.findall("quote"), *citation.findall("tr"), *citation.findall("form/orth")):
            if is_translation or quote.get("type") in _TRANSLATIONS:
                lang = self._language(quote.get(_LANG, citation.get(_LANG)), 1)
                yield from ((lang, word) for word in read_cell(text_of(quote)).words)

    def _defined(self, definition: str) -> list[MaybeWord]:
        lang = self._unstated()[1]
        return [(lang, word) for word in equivalents(definition, lang) or [definition]]

    def _language(self, tag: str | None, side: int) -> str | None:
        return tagged_language(tag) if tag else self._unstated()[side]


def _between_commas(words: list[MaybeWord]) -> list[MaybeWord]:
    return [(lang, piece) for lang, word in words for piece in (at_commas(word) if "," in word else [word])]


def _part(element: Element) -> str:
    for child in element:
        if child.tag == "pos" or (child.tag == "gram" and child.get("type") == "pos"):
            return text_of(child) or child.get("norm", "")
        if child.tag in ("gramGrp", "form") and (part := _part(child)):
            return part
    return ""


def _licence(availability: Element) -> str | None:
    licence = availability.find("licence")
    stated = "" if licence is None else text_of(licence) or licence.get("target")
    return stated or " ".join(map(text_of, availability)).strip() or text_of(availability) or None
