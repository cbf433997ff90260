"""Adding lists of pairs to a home, and storing any dictionary."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from heapq import nsmallest
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from udict.api.home.home import Home, checked_name
from udict.api.ingest.fetching import fetched
from udict.api.ingest.origins import Origin, origin_of
from udict.api.ingest.replacing import Entry, entries_of, make_room
from udict.api.ingest.vectors import IngestedVectors, add_vectors, choose_vectors
from udict.base.errors import UdictError, bad_input, excerpt
from udict.base.languages import language_pair
from udict.data.lexicon import Lexicon
from udict.data.pairs import looks_swapped
from udict.data.vectors import Vectors
from udict.formats import addresses
from udict.formats.readers import dinu
from udict.formats.readers.pairs import PairFile, read_pairs
from udict.formats.readers.streams import Member
from udict.formats.readers.vectors import DEFAULT_LIMIT, read_stream
from udict_db import bulk, dictionaries
from udict_db.dictionaries import Dictionary

SPLITS = ("train", "test")
_EXAMPLES = 3


@dataclass(frozen=True)
class IngestedDictionary:
    dictionary: Dictionary
    changed: bool
    meanings: int  # that were read; in a list of pairs, each pair is one
    vectors: list[IngestedVectors] = field(default_factory=list)
    # Entries of lists, against what the same files gave before. One whose score or split changed counts in both.
    added: int = 0
    removed: int = 0


def ingest_pairs(
    home: Home,
    file: str | Path,
    *,
    langs: str | Iterable[str],
    name: str,
    split: str = "train",
    encoding: str | None = None,
    skip_bad: bool = False,
) -> IngestedDictionary:
    """Add a file of pairs to the dictionary `name`, in place of what the same file gave before."""
    languages, name = language_pair(langs), checked_name("dictionary", name)
    with fetched(home, file, recheck=True) as path:
        pairs = read_pairs(path, languages, encoding=encoding, skip_bad=skip_bad)
    vectors = [home.open_vectors(found.checksum) for found in choose_vectors(home, languages).values()]
    announce_pairs(home, pairs, vectors)
    return store_lexicon(home, pairs.lexicon(split), name, origin_of(file))


def ingest_lexicon(home: Home, lexicon: Lexicon, *, name: str) -> IngestedDictionary:
    """Add any dictionary's content to the dictionary `name`. The same content again changes nothing."""
    return store_lexicon(home, lexicon, name, None)


def store_lexicon(home: Home, lexicon: Lexicon, name: str, origin: Origin | None) -> IngestedDictionary:
    """Add content in one transaction, in place of what its `origin`, if it has one, gave before."""
    checked_name("dictionary", name)
    for source in lexicon.sources:
        if source.split not in SPLITS or (source.split == "test" and not source.languages):
            raise UdictError(f"The source '{source.label}' needs the split train, or test with its two languages.")
    if not len(lexicon.meanings):
        raise UdictError(f"There is nothing to add to the dictionary '{name}'.")
    lexicon = lexicon.with_checksums()
    with home.write() as connection:
        result, notes = _add_lists(connection, name, [(lexicon, origin)])
    for note in notes:
        home.reporter.say(note)
    return result


def announce_pairs(home: Home, file: PairFile, vectors: Sequence[Vectors]) -> None:
    """Say what the reader passed over, and refuse columns that the `vectors` show to be swapped."""
    if len(vectors) == 2 and looks_swapped([a for a, _ in file.pairs], [b for _, b in file.pairs], *vectors):
        first, second = file.languages
        raise bad_input(
            file.name, None, f"the columns look swapped, with {second} first; give --langs {second},{first}"
        )
    for note in file.notes:
        home.reporter.say(f"{file.name}: {note}")


def ingest_dinu(
    home: Home, location: str | Path | None = None, *, limit: int | None = DEFAULT_LIMIT
) -> IngestedDictionary:
    """Add Dinu's training and test dictionaries and, where the folder or archive has them, its vectors."""
    with ExitStack() as stack:
        if location is None:
            public = {split: addresses.dinu(split) for split in SPLITS}
            downloads = {split: stack.enter_context(fetched(home, public[split])) for split in SPLITS}
            files = dinu.DinuFiles({split: Member(path) for split, path in downloads.items()}, {})
            origins = {split: origin_of(public[split].url) for split in SPLITS}
        else:
            files = dinu.find_dinu(stack.enter_context(fetched(home, location, recheck=True)))
            origins = {split: _origin_of_member(location, file) for split, file in files.dictionaries.items()}
        lists = [
            (read_pairs(file, dinu.LANGUAGES).lexicon(split), origins[split])
            for split, file in files.dictionaries.items()
        ]
        vectors = {}
        for lang, file in files.vectors.items():
            with home.reporter.task(f"Reading {file.name}", file.size) as advance, file.open(advance) as stream:
                vectors[lang] = read_stream(stream, str(file), limit or None)
    with home.write() as connection:
        result, notes = _add_lists(connection, "dinu", lists, citation=dinu.CITATION)
        sets = [
            add_vectors(home, connection, vectors[lang], lang, str(files.vectors[lang]), "dinu") for lang in vectors
        ]
    for note in notes:
        home.reporter.say(note)
    return replace(result, vectors=sets)


def _origin_of_member(location: str | Path, file: Member) -> Origin | None:
    if not file.inner:
        return origin_of(file.path)
    archive = origin_of(location)
    return archive and Origin(f"{archive.place}: {file.name}")


def _add_lists(
    connection: Connection, name: str, lists: Sequence[tuple[Lexicon, Origin | None]], **details: str
) -> tuple[IngestedDictionary, list[str]]:
    """Add lexicons to a dictionary that grows file by file. The notes are to be said once this is committed."""
    dictionary = dictionaries.every(connection).get(name) or dictionaries.create(connection, name, "pairs", **details)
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


class _Outcome(NamedTuple):
    changed: bool
    added: int
    removed: int
    notes: list[str]


def _add_list(connection: Connection, dictionary: Dictionary, lexicon: Lexicon, origin: Origin | None) -> _Outcome:
    vacancy = make_room(connection, dictionary, lexicon, origin)
    if not vacancy.is_stored:
        add_lexicon(connection, dictionary, lexicon, lexicon.expressions["language"].unique().to_pylist())
    if not vacancy.earlier:
        added = 0 if vacancy.is_stored else len(lexicon.meanings)
        return _Outcome(not vacancy.is_stored, added, 0, vacancy.notes)
    current = entries_of(lexicon)
    gained = current - vacancy.earlier
    lost = vacancy.earlier - current
    notes = [f"{verb} {_examples(entries)}" for verb, entries in (("Added", gained), ("Removed", lost)) if entries]
    return _Outcome(True, len(gained), len(lost), notes + vacancy.notes)


def _examples(entries: set[Entry]) -> str:
    shown = [
        f"{' = '.join(excerpt(text) for _, text in entry.words[:_EXAMPLES])} ({entry.split}, score {entry.weight:g})"
        for entry in nsmallest(_EXAMPLES, entries)
    ]
    others = len(entries) - len(shown)
    return ", ".join(shown) + (f" and {others:,} more" if others else "")


def add_lexicon(connection: Connection, dictionary: Dictionary, lexicon: Lexicon, languages: Sequence[str]) -> None:
    lexicon.check_limits(dictionary.origin or dictionary.name)
    dictionaries.add_languages(connection, dictionary, languages)
    if not len(lexicon.meanings):
        return
    tables = (lexicon.source_table(), lexicon.expressions, lexicon.meanings, lexicon.denotations)
    bulk.append_lexicon(connection, dictionary.id, *tables)
