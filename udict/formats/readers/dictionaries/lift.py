"""LIFT, which FieldWorks and WeSay export."""

import io
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from udict.base.errors import bad_input, excerpt
from udict.base.languages import tagged_language
from udict.data.lexicon import Meaning
from udict.formats.publishing.book import AS_WRITTEN, CREDITS_HEADING, PREDICTED
from udict.formats.readers.cells import at_commas, read_cell
from udict.formats.readers.dictionaries.equivalents import equivalents
from udict.formats.readers.dictionaries.reading import MaybeWord, Reading, Sense
from udict.formats.readers.dictionaries.xml_elements import elements, text_of

_NO_SPELLING = re.compile(r"-(fon\w+|zxxx|x-(.*-)?(audio|ipa|tone|etic|emic))\b", re.IGNORECASE)
_UNCODED = re.compile(r"(q[a-t][a-z]|zxx|und|mis|x)(-|$)", re.IGNORECASE)


def meanings(stream: io.BufferedReader, reading: Reading) -> Iterator[Meaning]:
    for entry in elements(stream, reading.name, ("entry", "ranges", "fields", "description")):
        if entry.tag == "description" and text_of(entry).startswith(CREDITS_HEADING):
            reading.licence = text_of(entry)
        if entry.tag != "entry" or entry.get("dateDeleted"):
            continue
        headwords = _headwords(entry, reading)
        if entry.find(f"trait[@value='{AS_WRITTEN}']") is None:
            yield from reading.entry(headwords, _senses(entry, "", {lang for lang, _ in headwords}))
        else:
            yield from reading.entry(headwords, _own_senses(entry, reading))


def _headwords(entry: Element, reading: Reading) -> list[MaybeWord]:
    """In each writing system, the citation form or else the lexeme. A transcription serves only where none is spelt."""
    forms = dict(_texts(entry, "lexical-unit/form")) | dict(_texts(entry, "citation/form"))
    spelt = {tag: text for tag, text in forms.items() if not _NO_SPELLING.search(tag)}
    written = spelt or {tag: text for tag, text in forms.items() if "audio" not in tag.lower()}
    return [(_vernacular(tag, reading), text) for tag, text in written.items()]


def _vernacular(tag: str, reading: Reading) -> str:
    lang = None if _UNCODED.match(tag) else tagged_language(tag)
    if lang is None and not reading.languages:
        cause = f"its headwords' writing system {excerpt(tag)} names no known language"
        raise bad_input(reading.name, None, f"{cause}; name that first in --langs, as in --langs wol,eng")
    return lang or reading.languages[0]


def _senses(parent: Element, part: str, vernacular: set[str | None]) -> Iterator[Sense]:
    """A definition serves in a language that has no gloss."""
    for sense in (*parent.findall("sense"), *parent.findall("subsense")):
        grammar = sense.find("grammatical-info")
        own_part = part if grammar is None else grammar.get("value", part)
        words: list[MaybeWord] = []
        notes = []
        for tag, text in (*_texts(sense, "gloss"), *_texts(sense, "reversal/form")):
            cell = read_cell(text)
            notes += cell.notes
            words += [(tagged_language(tag), piece) for word in cell.words for piece in at_commas(word)]
        words = [word for word in words if word[0] not in vernacular]
        definitions = [(tagged_language(tag), text) for tag, text in _texts(sense, "definition/form")]
        glossed = {lang for lang, _ in words} | vernacular
        for lang, text in definitions:
            if lang and lang not in glossed:
                words += [(lang, word) for word in equivalents(text, lang) or [text]]
        unsaid = (definition for definition in definitions if definition not in words)
        described = sorted(unsaid, key=lambda definition: definition[0] != "eng")
        yield words, described[0][1] if described else "; ".join(notes), own_part
        yield from _senses(sense, own_part, vernacular)


def _own_senses(entry: Element, reading: Reading) -> Iterator[Sense]:
    """Of an entry that udict wrote."""
    for sense in entry.findall("sense"):
        if sense.find(f"trait[@value='{PREDICTED}']") is not None:
            reading.passed_over["predictions"] += 1
            continue
        words = [(tagged_language(tag), text) for tag, text in _texts(sense, "gloss")]
        parts = (grammar.get("value", "") for grammar in sense.findall("grammatical-info"))
        yield words, text_of(sense.find("definition")), next(parts, "")


def _texts(parent: Element, path: str) -> list[tuple[str, str]]:
    """(writing system, text) of the forms that have a text."""
    texts = ((form.get("lang", ""), text_of(form.find("text"))) for form in parent.findall(path))
    return [(tag, text) for tag, text in texts if text]
