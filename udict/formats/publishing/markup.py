"""LIFT 0.13 for FieldWorks, and TEI as FreeDict has it. `udict ingest` reads both back."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from udict.base.files import new_file
from udict.formats.publishing.book import AS_WRITTEN, PREDICTED, Article, Book, Equivalent, Sense, writable

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def write_lift(path: Path, book: Book) -> None:
    header = Element("header")
    _form(SubElement(header, "description"), "en", book.acknowledgement)
    entries = (_lift_entry(article, number, *book.tags) for number, article in enumerate(book.articles, 1))
    _write(path, ['<lift version="0.13" producer="udict">', header], entries, "</lift>")


def write_tei(path: Path, book: Book) -> None:
    header = Element("teiHeader")
    description = SubElement(header, "fileDesc")
    _child(SubElement(description, "titleStmt"), "title", book.title)
    publication = SubElement(description, "publicationStmt")
    _child(publication, "publisher", "")
    _child(SubElement(publication, "availability"), "p", book.acknowledgement)
    _child(SubElement(description, "sourceDesc"), "p", "Compiled by udict.")
    entries = (_tei_entry(article, *book.tags) for article in book.articles)
    _write(path, ['<TEI xmlns="http://www.tei-c.org/ns/1.0">', header, "<text><body>"], entries, "</body></text></TEI>")


def _lift_entry(article: Article, number: int, source: str, target: str) -> Element:
    entry = Element("entry", id=f"entry-{number}")
    _form(SubElement(entry, "lexical-unit"), source, article.headword)
    SubElement(entry, "trait", name="producer", value=AS_WRITTEN)
    for sense, words in _one_by_one(article):
        element = SubElement(entry, "sense")
        if sense.part:
            SubElement(element, "grammatical-info", value=sense.part)
        for word in words:
            _form(element, target, word.word, "gloss")
        if sense.gloss:  # in whichever language its source wrote it
            _form(SubElement(element, "definition"), "und", sense.gloss)
        if sense.is_predicted:
            SubElement(element, "trait", name="status", value=PREDICTED)
            _form(SubElement(element, "note"), "en", _caution(words[0]))
    if article.example:
        example = SubElement(entry.findall("sense")[0], "example")
        _form(example, source, article.example.sentence)
        _form(SubElement(example, "translation"), target, article.example.translation)
    return entry


def _tei_entry(article: Article, source: str, target: str) -> Element:
    entry = Element("entry", rend=AS_WRITTEN)
    _child(SubElement(entry, "form"), "orth", article.headword, source)
    for sense, words in _one_by_one(article):
        element = SubElement(entry, "sense")
        if sense.part:
            _child(SubElement(element, "gramGrp"), "pos", sense.part)
        for word in words:
            _child(SubElement(element, "cit", type="trans"), "quote", word.word, target)
        if sense.gloss:
            _child(element, "def", sense.gloss)
        if sense.is_predicted:
            _child(element, "note", _caution(words[0])).set("type", PREDICTED)
    if article.example:
        example = SubElement(entry.findall("sense")[0], "cit", type="example")
        _child(example, "quote", article.example.sentence, source)
        _child(SubElement(example, "cit", type="trans"), "quote", article.example.translation, target)
    return entry


def _one_by_one(article: Article) -> Iterator[tuple[Sense, list[Equivalent]]]:
    """Each prediction is a sense of its own, since each has its confidence."""
    for sense in article.senses:
        groups = [[word] for word in sense.equivalents] if sense.is_predicted else [list(sense.equivalents)]
        yield from ((sense, words) for words in groups)


def _caution(word: Equivalent) -> str:
    return "Predicted, and not checked" + (f": {word.confidence:.0%} likely." if word.confidence else ".")


def _form(parent: Element, lang: str, text: str, tag: str = "form") -> None:
    _child(SubElement(parent, tag, lang=lang), "text", text)


def _child(parent: Element, tag: str, text: str, lang: str | None = None) -> Element:
    child = SubElement(parent, tag, {"xml:lang": lang} if lang else {})
    child.text = text
    return child


def _write(path: Path, opening: list[str | Element], entries: Iterable[Element], closing: str) -> None:
    with new_file(path) as stream:
        stream.write(_DECLARATION.encode())
        for parts in (opening, entries, [closing]):
            lines = (part if isinstance(part, str) else tostring(part, "unicode") for part in parts)
            stream.writelines(f"{writable(line)}\n".encode() for line in lines)
