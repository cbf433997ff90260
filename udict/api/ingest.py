"""Adding lists of pairs to a home, and storing any dictionary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
from sqlalchemy import Connection

from udict import addresses
from udict.api.home import Home, checked_name
from udict.api.ingest_vectors import IngestedVectors, add_vectors, choose_vectors
from udict.datasets.pairs import looks_swapped
from udict.errors import UdictError, bad_input
from udict.languages import language_pair
from udict.readers import dinu
from udict.readers.lexicon import Lexicon
from udict.readers.pairs import PairFile, read_pairs
from udict.readers.streams import Member
from udict.readers.vectors import DEFAULT_LIMIT, read_stream
from udict.vectors import Vectors
from udict_db import bulk, dictionaries
from udict_db.dictionaries import Dictionary

SPLITS = ("train", "test")


@dataclass(frozen=True)
class IngestedDictionary:
    dictionary: Dictionary
    changed: bool
    meanings: int  # that were read; in a list of pairs, each pair is one
    vectors: list[IngestedVectors] = field(default_factory=list)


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
    """Add a file of pairs to the dictionary `name`. The same pairs again change nothing."""
    languages, name = language_pair(langs), checked_name("dictionary", name)
    pairs = read_pairs(local_copy(home, file), languages, encoding=encoding, skip_bad=skip_bad)
    vectors = [home.open_vectors(found.checksum) for found in choose_vectors(home, languages).values()]
    announce_pairs(home, pairs, vectors)
    return ingest_lexicon(home, pairs.lexicon(split), name=name)


def ingest_lexicon(home: Home, lexicon: Lexicon, *, name: str) -> IngestedDictionary:
    """Add any dictionary's content to the dictionary `name`. The same content again changes nothing."""
    checked_name("dictionary", name)
    for source in lexicon.sources:
        if source.split not in SPLITS or (source.split == "test" and not source.languages):
            raise UdictError(f"The source '{source.label}' needs the split train, or test with its two languages.")
    if not len(lexicon.meanings):
        raise UdictError(f"There is nothing to add to the dictionary '{name}'.")
    with home.write() as connection:
        return add_lists(connection, name, [lexicon.with_checksums()])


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
    if location is None:
        downloads = {split: home.download(addresses.dinu(split)).whole() for split in SPLITS}
        files = dinu.DinuFiles({split: Member(path) for split, path in downloads.items()}, {})
    else:
        files = dinu.find_dinu(local_copy(home, location))
    lexicons = [read_pairs(file, dinu.LANGUAGES).lexicon(split) for split, file in files.dictionaries.items()]
    vectors = {}
    for lang, file in files.vectors.items():
        with home.reporter.task(f"Reading {file.name}", file.size) as advance, file.open(advance) as stream:
            vectors[lang] = read_stream(stream, str(file), limit or None)
    with home.write() as connection:
        added = add_lists(connection, "dinu", lexicons, citation=dinu.CITATION)
        sets = [
            add_vectors(home, connection, vectors[lang], lang, str(files.vectors[lang]), "dinu") for lang in vectors
        ]
    return IngestedDictionary(added.dictionary, added.changed, added.meanings, sets)


def local_copy(home: Home, location: str | Path) -> Path:
    if addresses.is_url(location):
        return home.download(addresses.Address(str(location))).whole()
    return Path(location).absolute()


def add_lists(connection: Connection, name: str, lexicons: Sequence[Lexicon], **details: str) -> IngestedDictionary:
    """Add lexicons to a dictionary that grows file by file, passing over those whose checksums it has."""
    dictionary = dictionaries.every(connection).get(name) or dictionaries.create(connection, name, "pairs", **details)
    if dictionary.kind != "pairs":
        raise UdictError(f"The dictionary '{name}' is a copy of PanLex, which takes no files; choose another --name.")
    known = {file.checksum for file in dictionaries.files(connection, [dictionary.id])}
    fresh = [lexicon for lexicon in lexicons if any(source.checksum not in known for source in lexicon.sources)]
    for lexicon in fresh:
        add_lexicon(connection, dictionary, lexicon, lexicon.expressions["language"].unique().to_pylist())
    meanings = sum(len(lexicon.meanings) for lexicon in lexicons)
    return IngestedDictionary(dictionaries.every(connection)[name], bool(fresh), meanings)


def add_lexicon(connection: Connection, dictionary: Dictionary, lexicon: Lexicon, languages: Sequence[str]) -> None:
    lexicon.check_limits(dictionary.origin or dictionary.name)
    dictionaries.add_languages(connection, dictionary, languages)
    if not len(lexicon.meanings):
        return
    sources = [
        {
            "label": source.label.encode(errors="replace").decode().replace("\0", ""),
            "quality": float(source.quality),
            "source_group": source.group,
            "licence": source.licence,
            "split": source.split,
            "first_language": source.languages and source.languages[0],
            "second_language": source.languages and source.languages[1],
            "checksum": source.checksum,
        }
        for source in lexicon.sources
    ]
    tables = (pa.Table.from_pylist(sources), lexicon.expressions, lexicon.meanings, lexicon.denotations)
    bulk.append_lexicon(connection, dictionary.id, *tables)
