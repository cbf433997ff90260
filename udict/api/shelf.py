"""Reading the stored dictionaries, as they were at one moment."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from sqlalchemy import Connection, Row

from udict.api.home import Home
from udict.datasets.scores import attestation_table
from udict.errors import unknown
from udict.languages import LanguagePair
from udict_db import dictionaries
from udict_db.dictionaries import Dictionary

NO_DICTIONARY = "add one with `udict ingest panlex` or `udict ingest pairs`"


@contextmanager
def open_shelf(home: Home, names: Sequence[str] = ()) -> Iterator["Shelf"]:
    """The dictionaries named, or all. Whatever other processes write meanwhile is not seen."""
    with home.read() as connection:
        yield Shelf(connection, choose_dictionaries(connection, names))


def choose_dictionaries(connection: Connection, names: Sequence[str]) -> list[Dictionary]:
    """The dictionaries named, or all."""
    known = dictionaries.every(connection)
    for name in names:
        if name not in known:
            raise unknown("dictionary", name, known, NO_DICTIONARY)
    return [known[name] for name in names or sorted(known)]


class Shelf:
    """Some dictionaries, read in one transaction."""

    def __init__(self, connection: Connection, chosen: Sequence[Dictionary]) -> None:
        self.connection = connection
        self.dictionaries = chosen

    @property
    def languages(self) -> set[str]:
        return {lang for dictionary in self.dictionaries for lang in dictionary.languages}

    def only(self, dictionary: Dictionary) -> "Shelf":
        return Shelf(self.connection, [dictionary])

    def files(self) -> Sequence[Row[Any]]:
        """The sources that came from files, oldest first."""
        return dictionaries.files(self.connection, [dictionary.id for dictionary in self.dictionaries])

    def attested(self, link: LanguagePair, splits: Collection[str]) -> pa.Table:
        """Each source group's word for each pair, as `attestation_table` gives it."""
        ids = self._ids_with(link)
        return attestation_table(dictionaries.attestations(self.connection, *link, ids, splits) if ids else ())

    def count_links(self, link: LanguagePair, most: int) -> int:
        """The training attestations of two languages, counted only up to `most`."""
        return dictionaries.count_links(self.connection, *link, self._ids_with(link), most)

    def hops(
        self, link: LanguagePair, pivots: Iterable[str], splits: Collection[str]
    ) -> Iterator[tuple[pa.Table, pa.Table]]:
        """For each pivot, the attestations that lead to it from the first language, and from it to the second."""
        for pivot in pivots:
            if len(outward := self.attested((link[0], pivot), splits)):
                yield outward, self.attested((pivot, link[1]), splits)

    def test_pairs(self) -> dict[tuple[str, LanguagePair], pa.Table]:
        """The test splits, by dictionary name and (language of the queries, other language)."""
        owners = {dictionary.id: dictionary for dictionary in self.dictionaries}
        tests = [file for file in self.files() if file.split == "test"]
        links = dict.fromkeys((file.dictionary_id, (file.first_language, file.second_language)) for file in tests)
        return {(owners[owner].name, link): self.only(owners[owner]).attested(link, ["test"]) for owner, link in links}

    def _ids_with(self, link: LanguagePair) -> list[int]:
        return [dictionary.id for dictionary in self.dictionaries if set(link) <= set(dictionary.languages)]
