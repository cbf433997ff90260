"""Storing one opened copy of PanLex under a dictionary's name."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property

from sqlalchemy import Connection

from udict.api.dictionaries.partial_copies import remember_offer
from udict.api.home.home import Home
from udict.api.ingest.outcomes import IngestedDictionary
from udict.api.ingest.panlex_rows import OtherContent, append_missing
from udict.base.errors import UdictError
from udict.base.files import file_checksum
from udict.data.lexicon import Lexicon
from udict.formats.readers.panlex import CITATION, Copy
from udict.graph import Graph
from udict.graph.build import write_graph
from udict_db import bulk, dictionaries
from udict_db.dictionaries import Dictionary


class Loader:
    """Reads outside any transaction, and then writes in one."""

    def __init__(self, home: Home, name: str, copy: Copy, replace: bool) -> None:
        self.home = home
        self.name = name
        self.copy = copy
        self.replace = replace
        with home.read() as connection:
            self.old = dictionaries.every(connection).get(name)
            self.old_languages = self._partial_languages(connection, self.old)

    def offered(self, wanted: Collection[str]) -> dict[str, str]:
        """The copy's languages by uid, with all those that are `wanted` or loaded, if it has them."""
        codes = {lang[:3] for lang in wanted} | {lang[:3] for lang in self.old_languages if "-" in lang}
        return self.copy.languages(codes)

    def load_whole(self) -> IngestedDictionary:
        self._refuse_another_copy()
        if self._is_same and self.old and self.old.graph and not self.home.fault("graphs", self.old.graph):
            return self._unchanged()
        lexicon = self._read(None)
        if not len(lexicon.meanings):
            raise UdictError(f"{self.copy.path} has no meaning with words in two languages; give a fuller copy.")
        self._refuse_losses(lexicon)
        folder = self.copy.scratch / "graph"
        folder.mkdir()
        with self.home.reporter.task("Indexing"):
            write_graph(lexicon, folder)
            checksum = file_checksum(*sorted(folder.iterdir(), key=lambda file: file.name))
        with self._writing(graph=checksum, afresh=True) as (connection, dictionary):
            self.home.keep("graphs", checksum, folder)
            graph = Graph(self.home.folder("graphs", checksum))
            dictionaries.add_languages(connection, dictionary, graph.languages)
            bulk.append_sources(connection, dictionary.id, lexicon.source_table())
            return IngestedDictionary(dictionaries.every(connection)[self.name], True, len(graph.meaning_words))

    def load_rows(self, wanted: Collection[str]) -> IngestedDictionary:
        """Add the `wanted` languages, all of which the copy has."""
        self._refuse_another_copy()
        offered = self.offered(wanted)
        if not self.copy.file_per_language:
            remember_offer(self.home, self._checksum, offered.values())
        # A meaning that linked nothing may link a new language to an old one, so the old ones are read again.
        chosen = {uid: lang for uid, lang in offered.items() if lang in wanted}
        chosen |= {uid: lang for lang in sorted(self.old_languages) if (uid := _stored_uid(lang)) in offered}
        if self._is_same and self.old_languages.issuperset(chosen.values()):
            return self._unchanged()
        lexicon = self._read(chosen)
        with self._writing(graph=None, afresh=self.replace) as (connection, dictionary):
            try:
                append_missing(connection, dictionary, lexicon)
            except OtherContent:
                raise self._never_merged() from None
            dictionaries.add_languages(connection, dictionary, chosen.values())
            return IngestedDictionary(dictionaries.every(connection)[self.name], True, len(lexicon.meanings))

    @cached_property
    def _checksum(self) -> str:
        return self.copy.checksum()

    @property
    def _is_same(self) -> bool:
        return self.old is not None and self.old.checksum == self._checksum

    def _refuse_another_copy(self) -> None:
        if self.old is None or self.replace or self._is_same:
            return
        may_have_grown = self.copy.file_per_language and self.old.origin == str(self.copy.path)
        if not may_have_grown:
            raise self._never_merged()

    def _refuse_losses(self, lexicon: Lexicon) -> None:
        """A folder that has lost a language's file has not merely grown."""
        if self.old is None or self.replace or self._is_same:
            return
        if not set(self.old.languages) <= lexicon.languages():
            raise self._never_merged()

    def _never_merged(self) -> UdictError:
        return UdictError(
            f"The dictionary '{self.name}' holds something other than {self.copy.path}, and copies are never merged; "
            "give this one another --name, or --replace the old one."
        )

    def _read(self, languages: dict[str, str] | None) -> Lexicon:
        if not self.copy.has_qualities:
            form = self.copy.form
            self.home.reporter.say(f"No qualities come with the {form}, so a pair's score is its shared meanings")
        return self.copy.read(languages)

    def _unchanged(self) -> IngestedDictionary:
        """Note only where the copy lies now."""
        with self._writing(graph=self.old.graph if self.old else None, afresh=False) as (_, dictionary):
            return IngestedDictionary(dictionary, False, 0)

    @contextmanager
    def _writing(self, *, graph: str | None, afresh: bool) -> Iterator[tuple[Connection, Dictionary]]:
        """The transaction, and the dictionary that describes this copy; `afresh`, it has lost its content."""
        details = {
            "kind": self.copy.form,
            "origin": str(self.copy.path),
            "checksum": self._checksum,
            "licence": self.copy.licence(),
            "citation": CITATION,
            "graph": graph,
        }
        with self.home.write() as connection, self.home.reporter.task("Storing"):
            current = dictionaries.every(connection).get(self.name)
            self._check_untouched(connection, current)
            current = current or dictionaries.create(connection, self.name, self.copy.form)
            if afresh:
                dictionaries.clear(connection, current)
            yield connection, dictionaries.describe(connection, current, **details)

    def _check_untouched(self, connection: Connection, current: Dictionary | None) -> None:
        """The loaders' lock holds back neither `remove` nor another home on the same database."""
        same_copy = _identity(current) == _identity(self.old)
        if not same_copy or self._partial_languages(connection, current) != self.old_languages:
            raise UdictError(
                f"Another udict changed the dictionary '{self.name}' while {self.copy.path} was read; "
                "run the command again."
            )

    @staticmethod
    def _partial_languages(connection: Connection, dictionary: Dictionary | None) -> set[str]:
        if dictionary is None or dictionary.graph:
            return set()
        return dictionaries.asked_languages(connection, dictionary)


def _identity(dictionary: Dictionary | None) -> tuple[object, ...]:
    return (dictionary.id, dictionary.checksum, dictionary.graph) if dictionary else ()


def _stored_uid(lang: str) -> str:
    """The variety whose words are stored under a name. For the `tat` of udict 0.1.0, `uid` would give another."""
    return lang if "-" in lang else f"{lang}-000"
