"""Wiktionary, as Wiktextract's JSON Lines: its tables of translations, and the glosses of foreign words."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import orjson

from udict.base import limits
from udict.base.errors import bad_input, excerpt
from udict.base.languages import labels, tagged_language
from udict.data.lexicon import Meaning
from udict.formats.readers.dictionaries.equivalents import equivalents
from udict.formats.readers.dictionaries.reading import MaybeWord, Reading

LICENCE = "CC BY-SA 4.0 (Wiktionary, by way of Wiktextract)"
_EDITIONS = "eng ces cmn deu ell fra ind ita jpn kmr kor nld pol por rus spa tha tur vie zsm".split()  # noqa: SIM905
_ENTRIES_TO_JUDGE_BY = 50
_NAMES_TO_JUDGE_BY = 12
_OF_ANOTHER_WORD = frozenset({"form-of", "alt-of", "romanization", "no-gloss", "misspelling"})
_BAD = "bad lines"

Entry = dict[str, Any]


def meanings(
    stream: io.BufferedReader, reading: Reading, *, glosses: str | None = None, skip_bad: bool = False
) -> Iterator[Meaning]:
    """`glosses` is the language of the edition, in which its definitions are written."""
    reading.licence = LICENCE
    entries = _entries(stream, reading, skip_bad=skip_bad)
    first = list(islice(entries, _ENTRIES_TO_JUDGE_BY))
    edition = glosses or _edition(first, reading.name)
    for entry in chain(first, entries):
        headword = _language(entry), _text(entry, "word")
        part = _text(entry, "pos")
        if part == "romanization":
            continue
        for sense, words in _translations(entry).items():
            yield from reading.meaning([headword, *words], sense, part)
        is_wanted = not reading.languages or (headword[0] in reading.languages and edition in reading.languages)
        for gloss in _glosses(entry) if headword[0] != edition and is_wanted else ():
            found = equivalents(gloss, edition, is_name=part == "name")
            if not found:
                reading.passed_over["senses whose gloss has no short translation"] += 1
            words = [headword, *((edition, word) for word in found)]
            yield from reading.meaning(words, "" if found == [gloss] else gloss, part)


def _entries(stream: io.BufferedReader, reading: Reading, *, skip_bad: bool) -> Iterator[Entry]:
    count = 0
    for number, line in enumerate(iter(lambda: stream.readline(limits.ENTRY_BYTES), b""), 1):
        if len(line) == limits.ENTRY_BYTES:
            raise bad_input(reading.name, number, f"it is over {limits.ENTRY_BYTES // 2**20} MB, the limit")
        try:
            entry = _entry(line.removeprefix(b"\xef\xbb\xbf"))
        except ValueError as error:
            if not skip_bad:
                raise bad_input(reading.name, number, f"{error}; or leave such lines out with --skip-bad") from None
            reading.passed_over[_BAD] += 1
            continue
        if entry:
            count += 1
            yield entry
    if reading.passed_over[_BAD] > count:
        raise bad_input(reading.name, None, "most lines are not Wiktextract's; for a table, use `ingest pairs`")


def _entry(line: bytes) -> Entry | None:
    """None for an empty line, and for a page that only points to another."""
    if line.isspace():
        return None
    try:
        entry = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error.msg})") from None
    if isinstance(entry, dict) and _text(entry, "word") and _text(entry, "lang_code"):
        return entry
    if isinstance(entry, dict) and ("title" in entry or "redirect" in entry or "redirects" in entry):
        return None
    raise ValueError(f"expected an entry with a word and a lang_code, found {excerpt(line.strip())}")


def _edition(entries: list[Entry], name: str) -> str:
    """Each edition calls languages by the names that they have in its own."""
    named = (one for entry in entries for one in (entry, *_objects(entry, "translations")))
    names = {lang: _text(one, "lang").lower() for one in named if (lang := _language(one)) and _text(one, "lang")}
    votes: Counter[str] = Counter()
    for lang, called in islice(names.items(), _NAMES_TO_JUDGE_BY):
        in_english = labels(lang, [], own=False)
        if called in in_english:
            votes["eng"] += 1
        else:
            votes.update(edition for edition in _EDITIONS if called in labels(lang, [edition], own=False))
    (best, most), (_, next_most), *_ = [*votes.most_common(2), ("eng", 0), ("eng", 0)]
    # The Greek edition calls languages by their English names.
    glosses = "".join(gloss for entry in entries for gloss in _glosses(entry))
    if votes["eng"] == most and len(glosses.encode()) <= 1.3 * len(glosses):
        return "eng"
    if most == next_most or best == "eng":
        raise bad_input(name, None, "it does not tell which language its glosses are in; name that with --glosses")
    return best


def _translations(entry: Entry) -> dict[str, list[MaybeWord]]:
    """By sense. They stand in the entry or, where Wiktextract could match them, in its senses."""
    by_sense = defaultdict(list)
    for holder in (entry, *_objects(entry, "senses")):
        for translation in _objects(holder, "translations"):
            if word := _text(translation, "word"):
                sense = _text(translation, "sense") or _gloss(holder), str(translation.get("sense_index", ""))
                by_sense[sense].append((_language(translation), word))
    return {gloss or index: words for (gloss, index), words in by_sense.items()}


def _glosses(entry: Entry) -> Iterator[str]:
    for sense in _objects(entry, "senses"):
        tags = sense.get("tags")
        is_form = isinstance(tags, list) and any(str(tag) in _OF_ANOTHER_WORD for tag in tags)
        if not (is_form or "form_of" in sense or "alt_of" in sense) and (gloss := _gloss(sense)):
            yield gloss


def _gloss(sense: Entry) -> str:
    """The last, since those before it are of the senses that it is part of."""
    glosses = sense.get("glosses")
    return glosses[-1] if isinstance(glosses, list) and glosses and isinstance(glosses[-1], str) else ""


def _language(holder: Entry) -> str | None:
    code = _text(holder, "lang_code") or _text(holder, "code")
    return None if "-" in code else tagged_language(code)  # such as gem-pro, which is Wiktionary's own


def _objects(holder: Entry, key: str) -> list[Entry]:
    value = holder.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(holder: Entry, key: str) -> str:
    value = holder.get(key)
    return value if isinstance(value, str) else ""
