"""An overview of what a home holds."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

from udict.api.dictionaries.network import open_network
from udict.api.dictionaries.shelf import Shelf, open_shelf
from udict.api.home.home import Home
from udict.api.pair_counts import PairCount, count_pairs
from udict.base.languages import LanguagePair, own_name
from udict.graph.network import Network
from udict_db import runs, texts
from udict_db import vectors as vector_sets
from udict_db.dictionaries import Dictionary
from udict_db.texts import StoredText
from udict_db.vectors import VectorSet

FEW_LANGUAGES = 20  # a dictionary with more has them counted, not listed and paired up


@dataclass(frozen=True)
class Info:
    home: str
    database: str
    languages: list[str]
    vectors: list[VectorSet]
    dictionaries: list[Dictionary]
    pairs: list[PairCount]
    runs: int
    texts: list[StoredText]


def info(home: Home) -> Info:
    with open_shelf(home) as shelf:
        sets = vector_sets.every(shelf.connection)
        defaults = (found for found in sets if found.is_default)
        vectors = {found.language: home.open_vectors(found.checksum, found.language) for found in defaults}
        network = open_network(shelf)
        written = texts.every(shelf.connection)
        languages = {*vectors, *(found.language for found in written)}
        return Info(
            home=str(home.path),
            database=home.store.name,
            languages=sorted(languages.union(*(found.languages for found in shelf.dictionaries))),
            vectors=sets,
            dictionaries=sorted(shelf.dictionaries, key=lambda dictionary: dictionary.id),
            pairs=count_pairs(network, _links_to_count(shelf, network, vectors), vectors),
            runs=len(runs.every(shelf.connection)),
            texts=written,
        )


def _links_to_count(shelf: Shelf, network: Network, with_vectors: Collection[str]) -> list[LanguagePair]:
    """The language pairs that the user has singled out: by vectors, by a file, or by a dictionary of few languages."""
    groups: list[Collection[str]] = [with_vectors]
    if len(with_vectors) > FEW_LANGUAGES:  # their pairs would grow with the square
        sizes = network.denotation_counts()
        largest = max(with_vectors, key=lambda lang: sizes[own_name(lang)])
        groups = [{largest, lang} for lang in with_vectors]
    groups += [(file.first_language, file.second_language) for file in shelf.files() if file.first_language]
    groups += [found.languages for found in shelf.dictionaries if len(found.languages) <= FEW_LANGUAGES]
    return sorted({link for group in groups for link in combinations(sorted(group), 2)})
