"""Apertium's bilingual dictionaries."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from udict.base.errors import bad_input
from udict.data.lexicon import Meaning
from udict.formats.readers.dictionaries.reading import Reading
from udict.formats.readers.dictionaries.xml_elements import elements

_PARTS = {
    **dict.fromkeys(("vblex", "vbser", "vbhaver", "vbmod", "vaux", "v"), "verb"),
    **dict.fromkeys(("cnjcoo", "cnjsub", "cnjadv"), "conjunction"),
    "n": "noun",
    "np": "name",
    "pr": "preposition",
    "prn": "pronoun",
    "ij": "interjection",
}


def meanings(stream: io.BufferedReader, reading: Reading) -> Iterator[Meaning]:
    left, right = reading.two_languages("the left side's and then the right side's")
    spelling_paradigms: set[str | None] = set()  # those that add letters, where most add only grammar
    entries = 0
    lemmas = 0
    for element in elements(stream, reading.name, ("pardef", "e")):
        if element.tag == "pardef":
            if "".join(element.itertext()).strip() or _is_pattern(element, spelling_paradigms):
                spelling_paradigms.add(element.get("n"))
            continue
        entries += 1
        lemmas += "lm" in element.attrib
        if element.get("i") == "yes" or _is_pattern(element, spelling_paradigms):
            reading.passed_over["entries that are patterns or are switched off"] += 1
            continue
        tag = next(element.iter("s"), Element("s")).get("n", "")
        words = [(left, _side(element, "l")), (right, _side(element, "r"))]
        yield from reading.meaning(words, part=_PARTS.get(tag, tag))
    if 2 * lemmas > entries:
        raise bad_input(reading.name, None, "it inflects one language; give the bilingual one, such as spa-ita.dix")


def _is_pattern(element: Element, spelling_paradigms: set[str | None]) -> bool:
    return any(
        inner.tag in ("re", "j") or (inner.tag == "par" and inner.get("n") in spelling_paradigms)
        for inner in element.iter()
    )


def _side(entry: Element, side: str) -> str:
    """Its stretches are the same on both sides (`i`), or a pair (`p`) of one for each."""
    return "".join(_letters(stretch) for stretch in entry.iter() if stretch.tag in ("i", "ig", side))


def _letters(element: Element) -> str:
    inner = ((" " if child.tag == "b" else _letters(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
