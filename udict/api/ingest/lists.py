"""Adding lexicons to a dictionary that grows file by file."""

from collections.abc import Sequence
from heapq import nsmallest
from typing import NamedTuple

from sqlalchemy import Connection

from udict.api.home.home import Home
from udict.api.ingest.origins import Origin
from udict.api.ingest.outcomes import IngestedDictionary
from udict.api.ingest.replacing import Statement, make_room, statements_of
from udict.base.errors import UdictError, bad_input, excerpt
from udict.data.lexicon import Lexicon
from udict.data.pairs import looks_swapped
from udict.data.splits import SOURCE_SPLITS
from udict.data.vectors import Vectors
from udict.formats.readers.pairs import PairFile
from udict_db import bulk, dictionaries
from udict_db.dictionaries import Dictionary

_EXAMPLES = 3


def checked_lexicon(lexicon: Lexicon) -> Lexicon:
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
    connection: Connection, name: str, lists: Sequence[tuple[Lexicon, Origin | None]], citation: str | None
) -> tuple[IngestedDictionary, list[str]]:
    """Add each in place of what its origin gave before. The notes are to be said once this is committed."""
    dictionary = dictionaries.every(connection).get(name)
    if dictionary is None:
        dictionary = dictionaries.create(connection, name, "pairs", citation=citation)
    if dictionary.kind != "pairs":
        raise UdictError(f"The dictionary '{name}' is a copy of PanLex, which takes no files; choose another --name.")
    results = [_add_list(connection, dictionary, lexicon, origin) for lexicon, origin in lists]
    total = IngestedDictionary(
        dictionaries.every(connection)[name],
        changed=any(result.changed for result in results),
        meanings=sum(len(lexicon.meanings) for lexicon, _ in lists),
        added=sum(result.added for result in results),
        removed=sum(result.removed for result in results),
    )
    return total, [note for result in results for note in result.notes]


class _Change(NamedTuple):
    changed: bool
    added: int
    removed: int
    notes: list[str]


def _add_list(connection: Connection, dictionary: Dictionary, lexicon: Lexicon, origin: Origin | None) -> _Change:
    vacancy = make_room(connection, dictionary, lexicon, origin)
    if not vacancy.is_stored:
        _add_rows(connection, dictionary, lexicon)
    if not vacancy.earlier:
        added = 0 if vacancy.is_stored else len(lexicon.meanings)
        return _Change(not vacancy.is_stored, added, 0, vacancy.notes)
    current = statements_of(lexicon)
    gained = current - vacancy.earlier
    lost = vacancy.earlier - current
    notes = [f"{verb} {_examples(entries)}" for verb, entries in (("Added", gained), ("Removed", lost)) if entries]
    return _Change(True, len(gained), len(lost), notes + vacancy.notes)


def _examples(entries: set[Statement]) -> str:
    shown = [
        f"{' = '.join(excerpt(text) for _, text in entry.words[:_EXAMPLES])} ({entry.split}, score {entry.weight:g})"
        for entry in nsmallest(_EXAMPLES, entries)
    ]
    others = len(entries) - len(shown)
    return ", ".join(shown) + (f" and {others:,} more" if others else "")


def _add_rows(connection: Connection, dictionary: Dictionary, lexicon: Lexicon) -> None:
    lexicon.check_limits(dictionary.name)
    dictionaries.add_languages(connection, dictionary, lexicon.languages())
    bulk.append_lexicon(connection, dictionary.id, *lexicon.store_tables())
