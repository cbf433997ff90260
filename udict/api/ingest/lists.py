"""Adding lexicons to a dictionary that grows file by file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow.compute as pc
from sqlalchemy import Connection

from udict.api.home.home import Home
from udict.api.ingest.origins import Origin
from udict.api.ingest.outcomes import IngestedDictionary
from udict.api.ingest.replacing import make_room
from udict.base.errors import UdictError, bad_input, excerpt
from udict.data.pairs import looks_swapped
from udict.data.splits import SOURCE_SPLITS
from udict.data.vectors import Vectors
from udict.data.volumes import AnyLexicon
from udict.formats.readers.pairs import PairFile
from udict_db import bulk, dictionaries
from udict_db.dictionaries import Dictionary

_SHOWN_ENTRIES = 3
_SHOWN_WORDS = 4


def checked_lexicon(lexicon: AnyLexicon) -> AnyLexicon:
    """The lexicon with its checksums, unless a source has no proper split."""
    for source in lexicon.sources:
        if source.split not in SOURCE_SPLITS or (source.split == "test" and not source.languages):
            raise UdictError(f"The source '{source.label}' needs the split train, or test with its two languages.")
    return lexicon.with_checksums()


def announce_pairs(home: Home, file: PairFile, vectors: Sequence[Vectors]) -> None:
    """Say what the reader passed over, and refuse columns that the `vectors` show to be swapped."""
    if len(vectors) == 2 and looks_swapped([a for a, _ in file.pairs], [b for _, b in file.pairs], *vectors):
        first, second = file.languages
        cause = f"the columns look swapped, with {second} first; give --langs {second},{first}"
        raise bad_input(file.name, None, cause)
    for note in file.notes:
        home.reporter.say(f"{file.name}: {note}")


def add_lists(
    connection: Connection, name: str, lists: Sequence[tuple[AnyLexicon, Origin | None]], citation: str | None
) -> tuple[IngestedDictionary, list[str]]:
    """Add each in place of what its origin gave before. The notes are to be said once this is committed."""
    dictionary = dictionaries.every(connection).get(name)
    if dictionary is None:
        dictionary = dictionaries.create(connection, name, "pairs", citation=citation)
    if dictionary.kind != "pairs":
        raise UdictError(f"The dictionary '{name}' is a copy of PanLex, which takes no files; choose another --name.")
    results = [_add_list(connection, dictionary, lexicon, origin) for lexicon, origin in lists]
    if any(result.changed for result in results):
        bulk.analyse(connection)
    total = IngestedDictionary(
        dictionaries.every(connection)[name],
        changed=any(result.changed for result in results),
        meanings=sum(lexicon.size for lexicon, _ in lists),
        added=sum(result.added for result in results),
        removed=sum(result.removed for result in results),
    )
    return total, [note for result in results for note in result.notes]


class _Change(NamedTuple):
    changed: bool
    added: int
    removed: int
    notes: list[str]


def _add_list(connection: Connection, dictionary: Dictionary, lexicon: AnyLexicon, origin: Origin | None) -> _Change:
    vacancy = make_room(connection, dictionary, lexicon, origin)
    if not vacancy.is_stored:
        _add_rows(connection, dictionary, lexicon)
    if vacancy.change is None:
        return _Change(not vacancy.is_stored, 0 if vacancy.is_stored else lexicon.size, 0, vacancy.notes)
    added, removed = vacancy.change
    notes = [f"{verb} {entries}" for verb, entries in (("Added", added), ("Removed", removed)) if entries.size]
    return _Change(True, added.size, removed.size, notes + vacancy.notes)


def _add_rows(connection: Connection, dictionary: Dictionary, lexicon: AnyLexicon) -> None:
    dictionaries.add_languages(connection, dictionary, lexicon.languages())
    sources = None
    for volume in lexicon.volumes():
        volume.check_limits(lexicon.sources[0].label)
        own_sources, *tables = volume.store_tables()
        if sources is None:
            sources = own_sources.append_column("id", [bulk.append_sources(connection, dictionary.id, own_sources)])
        bulk.append_lexicon(connection, dictionary.id, sources, *tables)


def first_entries(lexicon: AnyLexicon) -> str:
    """As `eng face = ita faccia, viso`, so that a user sees at once whether a file was read as meant."""
    volume = next(lexicon.volumes())
    first = volume.denotations.filter(pc.field("meaning") < _SHOWN_ENTRIES)
    entries: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    words = volume.expressions.take(first["expression"]).to_pylist()
    for meaning, word in zip(first["meaning"].to_pylist(), words, strict=True):
        entries[meaning][word["language"]].append(excerpt(word["text"]))
    return "; ".join(map(_in_words, entries.values()))


def _in_words(entry: Mapping[str, Sequence[str]]) -> str:
    sides = [f"{lang} {', '.join(words[:_SHOWN_WORDS])}" for lang, words in entry.items()]
    return " = ".join(sides[:_SHOWN_WORDS]) + " = ..." * (len(sides) > _SHOWN_WORDS)
