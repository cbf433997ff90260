"""Reading the stored dictionaries, as they were at one moment.

`translate` starts here, so Arrow is imported only by the methods that return its tables.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row

from udict.api.dictionaries.accepted import accepted_dictionary, read_verdicts
from udict.api.dictionaries.panlex_names import aliases, every_name
from udict.api.dictionaries.partial_copies import hint, ingest_command, is_partial, unloaded
from udict.api.home.home import Home
from udict.base.errors import UdictError, unknown
from udict.base.languages import LanguagePair
from udict.data.verdicts import ACCEPTED, Verdicts
from udict.graph import Graph
from udict_db import dictionaries
from udict_db.dictionaries import Dictionary

if TYPE_CHECKING:
    import pyarrow as pa

NO_DICTIONARY = "add one with `udict ingest panlex` or `udict ingest pairs`"


@contextmanager
def open_shelf(home: Home, names: Sequence[str] = ()) -> Iterator[Shelf]:
    """The dictionaries named, or all. Whatever other processes write or remove meanwhile is not seen."""
    while True:
        with home.read() as connection:
            chosen = choose_dictionaries(connection, names)
            graphs = _open_graphs(home, chosen)
            if graphs is not None:
                judged = read_verdicts(connection)
                if judged.accepted and (not names or ACCEPTED in names):
                    accepted, graph = accepted_dictionary(home, judged)
                    graphs[accepted.id] = graph
                    chosen.append(accepted)
                yield Shelf(home, connection, chosen, graphs, judged)
                return


def choose_dictionaries(connection: Connection, names: Sequence[str]) -> list[Dictionary]:
    """The stored dictionaries named, or all."""
    known = dictionaries.every(connection)
    for name in names:
        if name not in known and name != ACCEPTED:
            raise unknown("dictionary", name, known, NO_DICTIONARY)
    return [known[name] for name in names or sorted(known) if name in known]


def _open_graphs(home: Home, chosen: Sequence[Dictionary]) -> dict[int, Graph] | None:
    """The graphs by dictionary id, or None where another process has taken one away since the rows were read."""
    try:
        return {found.id: Graph(home.checked_folder("graphs", found.graph)) for found in chosen if found.graph}
    except (UdictError, FileNotFoundError):
        with home.read() as connection:
            current = {found.graph for found in dictionaries.every(connection).values()}
        if all(found.graph in current for found in chosen if found.graph):
            raise
        return None


@dataclass(frozen=True)
class Shelf:
    """Some dictionaries, read in one transaction. A whole copy of PanLex is a graph, and any other is rows."""

    home: Home
    connection: Connection
    dictionaries: Sequence[Dictionary]
    graphs: Mapping[int, Graph]  # by dictionary id; they hold only training pairs
    verdicts: Verdicts  # what they reject, no dictionary attests

    @cached_property
    def languages(self) -> set[str]:
        return {lang for dictionary in self.dictionaries for lang in every_name(dictionary)}

    def only(self, dictionary: Dictionary) -> Shelf:
        graphs = {owner: graph for owner, graph in self.graphs.items() if owner == dictionary.id}
        return replace(self, dictionaries=[dictionary], graphs=graphs)

    def require(self, languages: Collection[str], elsewhere: Collection[str] = ()) -> None:
        """Refuse a language that is neither here nor `elsewhere`, as in a run.

        Where a partial copy of PanLex could load one, the error or else a message names the command.
        """
        advice = {}
        for dictionary in filter(is_partial, self.dictionaries):
            if loadable := unloaded(self.home, self.connection, dictionary, languages):
                advice[dictionary.name] = (loadable, ingest_command(dictionary, loadable))
        for lang in languages:
            if lang not in self.languages and lang not in elsewhere:
                commands = [command for loadable, command in advice.values() if lang in loadable]
                remedy = f"load it with `{commands[0]}`" if commands else NO_DICTIONARY
                meant = hint(self.home, self.dictionaries, lang)
                raise UdictError(f"No dictionary here has words of {lang}; {remedy}{meant}.")
        for name, (loadable, command) in advice.items():
            self.home.reporter.say(f"The dictionary '{name}' has not loaded {', '.join(loadable)}; `{command}` does")

    def files(self) -> Sequence[Row[Any]]:
        """The sources that came from files, oldest first."""
        return dictionaries.file_sources(self.connection, [dictionary.id for dictionary in self.dictionaries])

    def attested(self, link: LanguagePair, splits: Collection[str]) -> pa.Table:
        """Each source group's word for each pair, as `attestation_table` gives it."""
        import pyarrow as pa

        from udict.data.scores import ATTESTATIONS, attestation_table
        from udict.graph.attestations import graph_attestations

        parts = [
            attestation_table(dictionaries.attestations(self.connection, *stored, ids, splits))
            for stored, ids in self.rows_with(link).items()
        ]
        if "train" not in splits:
            return pa.concat_tables([ATTESTATIONS.empty_table(), *parts])
        parts += [graph_attestations(graph, stored, owner) for owner, graph, stored in self.graphs_with(link)]
        return self.unrejected(pa.concat_tables([ATTESTATIONS.empty_table(), *parts]), link)

    def unrejected(self, pairs: pa.Table, link: LanguagePair) -> pa.Table:
        """Of a table with the columns `first` and `second`."""
        if not (len(pairs) and self.verdicts.has_rejections(link)):
            return pairs
        rows = zip(pairs["first"].to_pylist(), pairs["second"].to_pylist(), strict=True)
        return pairs.filter([not self.verdicts.rejects(first, second, link) for first, second in rows])

    def licences(self, dictionary: Dictionary) -> dict[str, str | None]:
        """Of a dictionary's sources, by their labels."""
        stored = dictionaries.licences(self.connection, dictionary)
        return stored or ({ACCEPTED: None} if dictionary.name == ACCEPTED else {})

    def count_links(self, link: LanguagePair, most: int) -> int:
        """The training attestations of two languages, counted only up to `most`."""
        count = 0
        for stored, ids in self.rows_with(link).items():
            count += dictionaries.count_links(self.connection, *stored, ids, most - count)
        for _, graph, stored in self.graphs_with(link):
            count += graph.count_links(*stored, most - count)
        return count

    def neighbours(self, lang: str) -> dict[str, int]:
        """The other languages by the number of training meanings that they share with this one, most first."""
        counts: Counter[str] = Counter()
        for dictionary in self.dictionaries:
            names = aliases(dictionary)
            stored = names.get(lang, lang)
            if stored not in dictionary.languages:
                continue
            if dictionary.graph:
                shared = self.graphs[dictionary.id].neighbours(stored)
            else:
                shared = dictionaries.neighbours(self.connection, dictionary, stored)
            counts.update(shared | {alias: shared[name] for alias, name in names.items() if name in shared})
        return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))

    def hops(
        self, link: LanguagePair, pivots: Iterable[str], splits: Collection[str]
    ) -> Iterator[tuple[pa.Table, pa.Table]]:
        """For each pivot, the attestations that lead to it from the first language, and from it to the second."""
        for pivot in pivots:
            outward = self.attested((link[0], pivot), splits)
            if len(outward):
                yield outward, self.attested((pivot, link[1]), splits)

    def test_pairs(self) -> dict[tuple[str, LanguagePair], pa.Table]:
        """The test splits, by dictionary name and (language of the queries, other language)."""
        owners = {dictionary.id: dictionary for dictionary in self.dictionaries}
        tests = [file for file in self.files() if file.split == "test"]
        links = dict.fromkeys((file.dictionary_id, (file.first_language, file.second_language)) for file in tests)
        return {(owners[owner].name, link): self.only(owners[owner]).attested(link, ["test"]) for owner, link in links}

    def rows_with(self, link: LanguagePair) -> dict[LanguagePair, list[int]]:
        """The ids of the dictionaries of rows that have both languages, by the names that they store them under."""
        found = defaultdict(list)
        for dictionary in self.dictionaries:
            stored = None if dictionary.graph else _as_stored(dictionary, link)
            if stored:
                found[stored].append(dictionary.id)
        return found

    def graphs_with(self, link: LanguagePair) -> Iterator[tuple[int, Graph, LanguagePair]]:
        """(dictionary id, graph, its names for them) for each graph that has both languages."""
        for dictionary in self.dictionaries:
            stored = _as_stored(dictionary, link) if dictionary.graph else None
            if stored:
                yield dictionary.id, self.graphs[dictionary.id], stored


def _as_stored(dictionary: Dictionary, link: LanguagePair) -> LanguagePair | None:
    names = aliases(dictionary)
    first, second = (names.get(lang, lang) for lang in link)
    has_both = first != second and first in dictionary.languages and second in dictionary.languages
    return (first, second) if has_both else None
