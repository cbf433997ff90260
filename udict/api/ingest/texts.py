"""Adding a text to a home, once it is known to match its translations."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from udict.api.home.home import Home
from udict.api.home.stored_texts import open_text
from udict.api.ingest.inputs import Input
from udict.api.ingest.origins import origin_of
from udict.api.ingest.outcomes import IngestedText
from udict.base.errors import UdictError, bad_input, excerpt
from udict.base.files import file_checksum
from udict.base.languages import language, own_name
from udict.base.text import checked_name
from udict.formats.readers.sentences import Sentences, read_sentences
from udict.formats.readers.word_lists import lines_of
from udict.parallel.slips import find_slip
from udict.parallel.splitting import unsegmented_run
from udict.parallel.text import Text
from udict_db import texts
from udict_db.texts import StoredText

_USUALLY_LONELY = 0.02  # the share of sentences that editions divide differently; more may be mistyped ids


def ingest_text(
    home: Home, location: str | Path, *, lang: str, name: str, replace: bool = False, encoding: str | None = None
) -> IngestedText:
    """Add a text, in place of what the same file gave before. Texts of one `name` translate each other.

    With `replace`, it also takes the place of another file's text with this name and language.
    """
    lang = language(lang)
    checked_name("text", name, "=")
    with Input(home, location, recheck=True) as given:
        with given.open() as stream:
            sentences = read_sentences(lines_of(stream, str(given), encoding), str(given))
        with home.reporter.task("Splitting into words", len(sentences.texts)) as advance:
            text = Text.of(sentences.ids, sentences.texts, lang, advance)
        _check_words(text, sentences, str(given))
        text.save(given.scratch)
        origin = origin_of(location)
        stored = StoredText(
            name,
            lang,
            origin.place if origin else None,
            file_checksum(*sorted(given.scratch.iterdir())),
            len(text.filled),
            len(text.tokens.items),
            len(text.words),
            sentences.has_ids,
        )
        result = _store(home, given, text, stored, replace=replace)
    home.tidy()
    return result


def _store(home: Home, given: Input, text: Text, stored: StoredText, *, replace: bool) -> IngestedText:
    with home.write() as connection:
        named = [found for found in texts.every(connection) if found.name == stored.name]
        old = next((found for found in named if own_name(found.language) == own_name(stored.language)), None)
        changed = not old or old.checksum != stored.checksum
        if old and changed and not replace and not (old.origin and old.origin == stored.origin):
            raise UdictError(
                f"'{old.name}' has another text in {old.language} already; choose another --name, or --replace it."
            )
        shared = _shared_sentences(home, text, stored, [found for found in named if found is not old], str(given))
        home.keep("texts", stored.checksum, given.scratch)  # also mends a damaged copy
        if old:
            texts.remove(connection, old)
        texts.add(connection, stored)
    return IngestedText(stored, changed, shared)


def _check_words(text: Text, sentences: Sentences, file: str) -> None:
    if not len(text.words):
        raise bad_input(file, None, "it has no words")
    if run := unsegmented_run(zip(text.vocabulary, text.counts.tolist(), strict=True)):
        line = next((line for line, found in zip(sentences.lines, sentences.texts, strict=True) if run in found), None)
        raise bad_input(
            file, line, f"{excerpt(run)} is not divided into words; segment the text first, with spaces between them"
        )


def _shared_sentences(
    home: Home, text: Text, stored: StoredText, others: Sequence[StoredText], file: str
) -> dict[str, int]:
    """By language. A text that does not match the others is refused."""
    shared = {}
    ids = text.rows_by_id().keys()
    lonely = set(ids)
    for other in others:
        theirs = f"the {other.language} text of '{other.name}'"
        if other.has_ids != stored.has_ids:
            contrast = "has ids, and {} has none" if stored.has_ids else "has no ids, and {} has them"
            raise bad_input(file, None, f"it {contrast.format(theirs)}; give ids to both, before a tab, or to neither")
        if other.checksum == stored.checksum:
            raise bad_input(file, None, f"it is {theirs} itself; name the file of its translation")
        if home.fault("texts", other.checksum):  # it must not keep this one from being mended
            continue
        translation = open_text(home, other)
        if not stored.has_ids:
            _check_lines(text, translation, file, theirs)
        matched = ids & translation.rows_by_id().keys()
        shared[other.language] = len(matched)
        lonely -= matched
        example = f"its first id is {excerpt(text.ids[0])}, and that of {theirs} {excerpt(translation.ids[0])}"
    if shared and not any(shared.values()):
        raise bad_input(file, None, f"it shares no id with its translations: {example}; write the ids alike")
    if shared and len(lonely) > _USUALLY_LONELY * len(ids):
        first = next(label for label in ids if label in lonely)
        home.reporter.say(f"{file}: {len(lonely):,} sentences have no translation, the first with id {excerpt(first)}")
    return shared


def _check_lines(text: Text, translation: Text, file: str, theirs: str) -> None:
    slip = find_slip(np.diff(text.sentences.starts), np.diff(translation.sentences.starts))
    findings = []
    if text.filled[-1] >= len(translation) or translation.filled[-1] >= len(text):  # empty lines at the end are free
        findings.append(f"it has {len(text):,} lines, and {theirs} has {len(translation):,}")
    if slip:
        findings.append(
            f"from about here its lines have slipped: this one matches line {slip.line + slip.shift:,} of {theirs}"
        )
    if findings:
        line = slip.line if slip else min(len(text), len(translation)) + 1
        remedy = "leave an empty line for a missing sentence, or give each line an id"
        raise bad_input(file, line, "; ".join([*findings, remedy]))
