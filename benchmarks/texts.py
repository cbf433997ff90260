"""The inputs of the benchmarks on parallel text: New Testaments, and word lists for them."""

import gzip
import re
from xml.etree import ElementTree
from zlib import crc32

import udict
from udict.data.vectors import MISSING
from udict.formats.readers.word_lists import read_words

_TEI = "{http://www.tei-c.org/ns/1.0}"


def testament(data, lang):
    return data / f"bibles/{lang}.tsv.gz"


def verses(data, lang):
    with gzip.open(testament(data, lang), "rt", encoding="utf-8") as lines:
        return dict(line.rstrip("\n").split("\t") for line in lines)


def add_testaments(home, data, languages, name="nt"):
    for lang in languages:
        udict.ingest_text(home, testament(data, lang), lang=lang, name=name)


def listed_pairs(file):
    """Between a tab or, in MUSE's files, a space."""
    return [tuple(line.split("\t" if "\t" in line else " ")[:2]) for line in read_words(file)]


def freedict_pairs(file):
    """Each headword of a TEI file with each of its translations that is one word."""
    pairs = []
    for entry in ElementTree.parse(file).iter(f"{_TEI}entry"):
        headword = (entry.findtext(f"{_TEI}form/{_TEI}orth") or "").strip().lower()
        for element in (*entry.iter(f"{_TEI}def"), *entry.iter(f"{_TEI}quote")):
            parts = re.split("[,;]", re.sub(r"\(.*?\)", "", "".join(element.itertext())))
            pairs += [(headword, part.strip().lower()) for part in parts]
    return [pair for pair in pairs if all(re.fullmatch(r"\w[\w']*", word) for word in pair)]


def half(pairs, number):
    """Half 0 or 1 of the first words, each with all its translations."""
    return [pair for pair in pairs if crc32(pair[0].lower().encode()) % 2 == number]


def in_texts(library, link, pairs, sides=(0, 1)):
    """The pairs whose words, on these `sides`, occur in the texts."""
    found = [library.corpus(link[side]).find(pair[side] for pair in pairs) for side in sides]
    return [pair for pair, *words in zip(pairs, *found, strict=True) if MISSING not in words]


def in_shared_sentences(library, link, pairs):
    """Of pairs that are `in_texts`, those whose words both occur in a sentence that has a translation."""
    links = library.links(*link)
    first = links.source_totals[0][links.source.find(word for word, _ in pairs)]
    second = links.target_totals[0][links.target.find(word for _, word in pairs)]
    return [pair for pair, *occurrences in zip(pairs, first, second, strict=True) if all(occurrences)]


def write_pairs(file, pairs):
    file.write_text("".join(f"{word}\t{translation}\n" for word, translation in pairs), encoding="utf-8")
    return file
