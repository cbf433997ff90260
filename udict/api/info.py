"""An overview of what a home holds."""

from dataclasses import dataclass
from itertools import combinations

from udict.api.home import Home
from udict.api.pairs import attested
from udict.datasets.pairs import NO_PAIRS
from udict.datasets.scores import direct_scores
from udict.datasets.selection import usable_pairs
from udict_db import dictionaries, runs
from udict_db import vectors as vector_sets
from udict_db.dictionaries import Dictionary
from udict_db.vectors import VectorSet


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


def info(home: Home) -> Info:
    with home.read() as connection:
        sets, known = vector_sets.every(connection), list(dictionaries.every(connection).values())
        vectors = {found.language: home.open_vectors(found.checksum) for found in sets if found.is_default}
        languages = sorted({*vectors, *(lang for dictionary in known for lang in dictionary.languages)})
        counts = []
        for first, second in combinations(languages, 2):
            training = direct_scores(attested(connection, (first, second), known, ["train"]))
            tests = direct_scores(attested(connection, (first, second), known, ["test"]))
            total = len(training) + len(tests.join(training, ["first", "second"], join_type="left anti"))
            has_vectors = first in vectors and second in vectors
            usable = usable_pairs(training, vectors[first], vectors[second]) if has_vectors else NO_PAIRS
            if total:
                counts.append(PairCount(first, second, total, len(usable)))
        return Info(str(home.path), home.store.name, languages, sets, known, counts, len(runs.every(connection)))
