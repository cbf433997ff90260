"""What every form of PanLex offers, and the filtering that they share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.base import limits
from udict.base.errors import bad_input
from udict.base.files import file_checksum
from udict.base.languages import language
from udict.base.progress import Reporter
from udict.base.threads import in_threads
from udict.data.ids import IdIndex
from udict.data.lexicon import NO_GLOSSES, Lexicon, Source, unfit_words
from udict.data.linking import Linked, link_meanings
from udict.formats.readers.archives import Member

CITATION = (
    "Kamholz, Pool and Colowick (2014). PanLex: Building a Resource for Panlingual Lexical Translation. LREC 2014."
)
# What may follow `.csv` in a table's name. Anything else marks a file beside it, such as a lock or a backup.
TABLE_ENDING = r"(?:\.txt)?(?:\.(?:gz|gzip|bz2|xz|zst|zstd))?"
_UID = re.compile("[a-z]{3}-[0-9]{3}")
_UNSTATED_LICENCE = (
    "This copy states none. PanLex's snapshots were released as CC0 1.0; its site now names CC BY-NC-SA 4.0."
)


@dataclass
class RawTables:
    """A copy's content under its own ids. The batches are read once, in this order, and may hold unwanted rows."""

    expressions: pa.Table  # id, language (its position among those asked for), text
    denotations: Iterable[pa.Table]  # meaning, expression
    meanings: Iterable[pa.Table]  # id, source
    sources: Mapping[int, Source]
    glosses: Iterable[pa.Table] = ()  # meaning, language, text
    names: Mapping[str, str] = field(default_factory=dict)  # by uid


class Copy(ABC):
    """One published copy of PanLex."""

    form: str
    has_qualities = True
    file_per_language = False  # then a copy can gain languages, and still be the same copy

    def __init__(self, path: Path, files: Sequence[Member], scratch: Path, reporter: Reporter) -> None:
        self.path = path
        self.files = files
        self.scratch = scratch
        self.reporter = reporter

    @staticmethod
    @abstractmethod
    def recognises(files: Sequence[Member]) -> bool: ...

    @abstractmethod
    def content(self) -> Sequence[Member]:
        """The files that make it this copy and no other."""

    @abstractmethod
    def varieties(self, codes: Container[str] | None = None) -> Collection[str]:
        """The uids in this copy. With three-letter `codes`, other languages may show only their main varieties."""

    @abstractmethod
    def tables(self, uids: Sequence[str], *, whole: bool) -> RawTables:
        """The content for these varieties. Names are wanted only of a `whole` copy."""

    def languages(self, codes: Container[str] | None = None) -> dict[str, str]:
        """udict's code for each of the `varieties` that has a well-formed uid."""
        return {uid: language(uid) for uid in sorted(filter(_UID.fullmatch, map(str, self.varieties(codes))))}

    def read(self, languages: Mapping[str, str] | None = None) -> Lexicon:
        """The meanings that link two of the `languages`, which map uids to the names to store them under, or of all."""
        whole = languages is None
        if languages is None:
            languages = self.languages()
        if len(languages) < 2:
            return Lexicon.of([], [])
        tables = self.tables(list(languages), whole=whole)
        tables.expressions = self._fit_expressions(tables.expressions)
        linked = self._link(tables)
        # Each step takes the place of the last, so that no more than two copies of the texts exist at once.
        tables.expressions = tables.expressions.drop_columns("id").filter(linked.used)
        pa.default_memory_pool().release_unused()
        tables.expressions = _as_words(tables.expressions, list(languages.values()))
        pa.default_memory_pool().release_unused()

        kept = IdIndex(linked.meanings)
        sources, owners = self._sources_of(linked.meanings, kept, tables)
        positions = np.repeat(np.arange(len(owners), dtype=np.int32), np.diff(linked.starts))
        glosses = [kept.renumber(batch, "meaning") for batch in tables.glosses]
        return Lexicon(
            sources,
            tables.expressions,
            pa.table({"source": owners, "weight": pa.nulls(len(owners))}),
            pa.table({"meaning": positions, "expression": linked.expressions}),
            glosses=pa.concat_tables([NO_GLOSSES, *glosses]),
            names={languages[uid]: name for uid, name in tables.names.items() if uid in languages},
        )

    def checksum(self) -> str:
        return file_checksum(*dict.fromkeys(file.path for file in self.content()))

    def licence(self) -> str:
        """The beginning of the copy's licence file."""
        for file in self.files:
            if file.name.upper().startswith("LICEN"):
                with file.open() as stream:
                    words = stream.read(4096).decode(errors="replace").replace("\0", "").split()
                return " ".join(words if len(words) <= 60 else [*words[:60], "..."])
        return _UNSTATED_LICENCE

    def _fit_expressions(self, expressions: pa.Table) -> pa.Table:
        unfit = unfit_words(expressions["text"])
        if count := pc.sum(unfit).as_py():
            self.reporter.say(f"Left out {count:,} expressions of over {limits.WORD_BYTES:,} bytes or with a null byte")
        unwanted = pc.or_(unfit, pc.equal(expressions["text"], ""))
        return expressions.filter(pc.invert(unwanted)) if pc.any(unwanted).as_py() else expressions

    def _link(self, tables: RawTables) -> Linked:
        index = IdIndex(tables.expressions["id"].to_numpy())

        def located(batch: pa.Table) -> tuple[np.ndarray, np.ndarray]:
            rows = index.renumber(batch, "expression")
            return rows["meaning"].to_numpy(), rows["expression"].to_numpy()

        most = limits.MEMBERS_PER_MEANING
        linked = link_meanings(in_threads(located, tables.denotations), tables.expressions["language"].to_numpy(), most)
        if linked.crowded:
            meanings = "1 meaning" if linked.crowded == 1 else f"{linked.crowded:,} meanings"
            self.reporter.say(f"Left out {meanings} with over {most:,} words in one language, for that language")
        return linked

    def _sources_of(self, meanings: np.ndarray, kept: IdIndex, tables: RawTables) -> tuple[list[Source], np.ndarray]:
        """The sources that have one of the `meanings`, and each meaning's position among them."""
        owners = np.zeros(len(meanings), np.uint32)
        listed = np.zeros(len(meanings), bool)
        for rows in in_threads(lambda batch: kept.renumber(batch, "id"), tables.meanings):
            positions = rows["id"].to_numpy()
            owners[positions] = rows["source"].to_numpy()
            listed[positions] = True
        if not listed.all():
            raise bad_input(self.path, None, f"meaning {meanings[~listed][0]} has words but is not listed")
        ids = pc.unique(owners).sort()
        if unlisted := set(ids.to_pylist()) - tables.sources.keys():
            raise bad_input(self.path, None, f"source {min(unlisted)} has meanings but is not listed")
        return [tables.sources[number] for number in ids.to_pylist()], pc.index_in(owners, ids).to_numpy()


def in_languages(expressions: pa.Table, varieties: Sequence[int]) -> pa.Table:
    """The rows of (id, variety, text) that are of the `varieties`, as `RawTables.expressions` has them."""
    rows = IdIndex(np.array(varieties, np.uint32)).renumber(expressions, "variety")
    return rows.rename_columns(["id", "language", "text"])


def rated_source(id: int, quality: int | None, group: int | None, label: str | None, licence: str | None) -> Source:
    """A source without a rating counts as a plain list does, and one without a group is its own."""
    return Source(
        label or f"source {id}",
        quality=1 if quality is None else quality,
        group=id if group is None else group,
        licence=licence or None,
    )


def used_up(batches: list[Any]) -> Iterator[Any]:
    """The batches in any order, each freed once it has been read."""
    while batches:
        yield batches.pop()


def _as_words(expressions: pa.Table, codes: Sequence[str]) -> pa.Table:
    languages = pa.DictionaryArray.from_arrays(expressions["language"].combine_chunks(), pa.array(codes, pa.string()))
    texts = pa.chunked_array(
        (pc.utf8_trim(chunk, " ").cast(pa.large_string()) for chunk in expressions["text"].chunks), pa.large_string()
    )
    return pa.table({"language": languages, "text": texts.combine_chunks()})
