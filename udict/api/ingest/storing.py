"""Storing what a reader gave, each kind of content in its own way."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from udict.api.home.home import Home
from udict.api.ingest.contents import Content, LexiconContent, PanlexContent, VectorContent, VerdictContent
from udict.api.ingest.inputs import Input
from udict.api.ingest.lists import add_lists, checked_lexicon, first_entries
from udict.api.ingest.origins import Origin
from udict.api.ingest.outcomes import IngestedDictionary, IngestedVectors, IngestedVerdicts
from udict.api.ingest.vectors import add_vectors, suggested_name
from udict.api.review.verdicts import store_judgements
from udict.base.errors import UdictError
from udict.base.languages import language
from udict.base.text import checked_name
from udict.data.volumes import AnyLexicon, Volumes


@dataclass
class Delivery:
    """All that one ingest has read."""

    home: Home
    reader: str
    name: str | None  # that the user chose
    reading: str | None = None  # see `Origin`
    citation: str | None = None
    lexicons: list[tuple[AnyLexicon, Origin | None]] = field(default_factory=list)
    vectors: list[tuple[VectorContent, str]] = field(default_factory=list)  # each with its file or URL
    copies: list[PanlexContent] = field(default_factory=list)
    verdicts: list[VerdictContent] = field(default_factory=list)

    def add(self, given: Input, read: AnyLexicon | Content | Iterable[AnyLexicon | Content]) -> None:
        for content in read if isinstance(read, Iterable) else [read]:
            if isinstance(content, AnyLexicon):
                self._add_lexicon(given, LexiconContent(content))
            elif isinstance(content, LexiconContent):
                self._add_lexicon(given, content)
            elif isinstance(content, VectorContent):
                self._add_vectors(given, content)
            elif isinstance(content, PanlexContent):
                self.copies.append(content)
            elif isinstance(content, VerdictContent):
                self.verdicts.append(content)
            else:
                raise self._mistake(f"gave a {type(content).__name__}, which is neither a lexicon nor vectors")

    @property
    def still_reads(self) -> bool:
        """Whether storing needs the inputs."""
        return bool(self.copies) or any(isinstance(lexicon, Volumes) for lexicon, _ in self.lexicons)

    def store(self) -> IngestedDictionary | IngestedVectors | IngestedVerdicts:
        if self.copies:
            return self._store_copy()
        if self.verdicts and not self.lexicons:
            with self.home.write() as connection:
                return self._write_verdicts(connection)
        if self.lexicons or not self.vectors:
            return self.store_dictionary()
        with self.home.write() as connection:
            sets = self._write_vectors(connection)
        self._after_vectors(sets)
        return replace(sets[0], further=sets[1:])

    def store_dictionary(self) -> IngestedDictionary:
        """Store the lexicons, and any vectors that came with them."""
        name = checked_name("dictionary", self.name or self.reader)
        lists = [(checked_lexicon(lexicon), origin) for lexicon, origin in self.lexicons if lexicon.size]
        if not lists:
            raise UdictError(f"There is nothing to add to the dictionary '{name}'.")
        with self.home.write() as connection:
            result, notes = add_lists(connection, name, lists, self.citation)
            sets = self._write_vectors(connection)
            if self.verdicts:
                notes.append(str(self._write_verdicts(connection)))
        licences = dict.fromkeys(source.licence for lexicon, _ in lists for source in lexicon.sources)
        for note in (*notes, *(f"Licence: {licence}" for licence in licences if licence)):
            self.home.reporter.say(note)
        self._after_vectors(sets)
        return replace(result, vectors=sets)

    def _store_copy(self) -> IngestedDictionary:
        from udict.api.ingest.panlex import load_copy  # other formats need not wait for its imports

        if len(self.copies) > 1 or self.lexicons or self.vectors:
            raise self._mistake("gave something beside a copy of PanLex, which is never merged")
        return load_copy(self.home, self.name or self.reader, self.copies[0])

    def _add_lexicon(self, given: Input, content: LexiconContent) -> None:
        origin = given.origin(content.member, self.reading)
        same_place = [lexicon for lexicon, other in self.lexicons if origin and other == origin]
        if any(lexicon != content.lexicon for lexicon in same_place):  # the second would replace the first
            raise self._mistake(f"gave two lexicons for {content.member or given}, where a file has one")
        if not same_place:
            self.lexicons.append((content.lexicon, origin))
        if content.lexicon.size:
            self.home.reporter.say(f"{content.member or given}: it begins {first_entries(content.lexicon)}")

    def _add_vectors(self, given: Input, content: VectorContent) -> None:
        name = content.name or self.name
        if name is not None:
            checked_name("vector set", name, "=")
        file_name = content.member.name if content.member else given.file_name
        suggestion = suggested_name(content.suggestion or file_name)
        named = replace(content, lang=language(content.lang), name=name, suggestion=suggestion)
        self.vectors.append((named, str(content.member or given)))

    def _write_vectors(self, connection: Connection) -> list[IngestedVectors]:
        return [add_vectors(self.home, connection, content, origin) for content, origin in self.vectors]

    def _write_verdicts(self, connection: Connection) -> IngestedVerdicts:
        judgements = [one for content in self.verdicts for one in content.judgements]
        accepted = sum(one.is_accepted for one in judgements)
        new = sum(store_judgements(connection, content.link, content.judgements) for content in self.verdicts)
        return IngestedVerdicts(accepted, len(judgements) - accepted, new)

    def _after_vectors(self, sets: list[IngestedVectors]) -> None:
        if any(content.replace for content, _ in self.vectors):
            self.home.tidy()
        for stored in (result.vector_set for result in sets):
            if stored.licence:
                self.home.reporter.say(f"Licence of the vectors of {stored.language}: {stored.licence}")

    def _mistake(self, clause: str) -> UdictError:
        return UdictError(f"The reader '{self.reader}' {clause}; mend or upgrade its plugin.")
