"""An overview of what a home holds."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

from udict.api.dictionaries.shelf import Shelf, open_shelf
from udict.api.home.home import Home
from udict.base.languages import LanguagePair
from udict.data.scores import direct_scores
from udict.data.selection import usable_pairs
from udict.data.vectors import Vectors
from udict_db import runs, texts
from udict_db import vectors as vector_sets
from udict_db.dictionaries import Dictionary
from udict_db.texts import StoredText
from udict_db.vectors import VectorSet

FEW_LANGUAGES = 20  # a dictionary with more has them counted, not listed and paired up


@dataclass(frozen=True)
class PairCount:
    source: str
    target: str
    pairs: int  # distinct, in every dictionary and split
    usable: int  # training pairs whose words are both in the default vectors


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
        counts = [_count(shelf, link, vectors) for link in _links_to_count(shelf, vectors)]
        written = texts.every(shelf.connection)
        languages = {*vectors, *(found.language for found in written)}
        return Info(
            home=str(home.path),
            database=home.store.name,
            languages=sorted(languages.union(*(found.languages for found in shelf.dictionaries))),
            vectors=sets,
            dictionaries=sorted(shelf.dictionaries, key=lambda dictionary: dictionary.id),
            pairs=[count for count in counts if count.pairs],
            runs=len(runs.every(shelf.connection)),
            texts=written,
        )


def languages_to_count(dictionary: Dictionary, with_vectors: Collection[str]) -> list[str]:
    """All of a dictionary's languages or, where they are many, those that have vectors."""
    are_few = len(dictionary.languages) <= FEW_LANGUAGES
    return [lang for lang in dictionary.languages if are_few or lang in with_vectors]


def _links_to_count(shelf: Shelf, with_vectors: Collection[str]) -> list[LanguagePair]:
    """The language pairs that the user has singled out: by vectors, by a file, or by a dictionary of few languages."""
    groups: list[Collection[str]] = [with_vectors]
    groups += [(file.first_language, file.second_language) for file in shelf.files() if file.first_language]
    groups += [languages_to_count(dictionary, with_vectors) for dictionary in shelf.dictionaries]
    return sorted({link for group in groups for link in combinations(sorted(group), 2)})


def _count(shelf: Shelf, link: LanguagePair, vectors: Mapping[str, Vectors]) -> PairCount:
    training = direct_scores(shelf.attested(link, ["train"]))
    tests = direct_scores(shelf.attested(link, ["test"]))
    total = len(training) + len(tests.join(training, ["first", "second"], join_type="left anti"))
    first, second = link
    has_vectors = first in vectors and second in vectors
    usable = len(usable_pairs(training, vectors[first], vectors[second])) if has_vectors else 0
    return PairCount(first, second, total, usable)
