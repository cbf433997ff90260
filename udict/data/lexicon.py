"""The one shape of every dictionary, which is PanLex's: sources, meanings, expressions and denotations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.base import limits
from udict.base.errors import bad_input, excerpt
from udict.base.files import checksum
from udict.base.languages import LanguagePair, language, language_pair

Word = tuple[str, str]  # language, text
NO_GLOSSES = pa.schema({"meaning": pa.int32(), "language": pa.string(), "text": pa.string()}).empty_table()
NO_PARTS = NO_GLOSSES.drop_columns("language")


@dataclass(frozen=True)
class Source:
    """A witness. Sources of one `group` count once; with no group, every meaning counts."""

    label: str
    quality: float = 1
    group: int | None = None
    licence: str | None = None
    split: str = "train"
    # Only for a list of pairs: its two columns, and a checksum that tells when the same list comes again.
    languages: LanguagePair | None = None
    checksum: str | None = None


@dataclass(frozen=True)
class Meaning:
    """Words that translate each other, according to the source at position `source`."""

    words: Sequence[Word]
    source: int = 0
    weight: float | None = None
    gloss: str | None = None  # what tells this sense from a word's others
    part: str | None = None  # of speech


@dataclass(frozen=True)
class Lexicon:
    """Tables whose rows refer to each other by position."""

    sources: Sequence[Source]
    expressions: pa.Table  # language, text
    meanings: pa.Table  # source, weight
    denotations: pa.Table  # meaning, expression; no row twice
    glosses: pa.Table = field(default_factory=lambda: NO_GLOSSES)  # meaning, language (or null), text
    parts: pa.Table = field(default_factory=lambda: NO_PARTS)  # meaning, text: its part of speech
    names: Mapping[str, str] = field(default_factory=dict)  # of the languages; only a graph keeps them

    @classmethod
    def of(cls, sources: Sequence[Source], meanings: Iterable[Meaning]) -> "Lexicon":
        positions: dict[Word, int] = {}
        owners = []
        weights = []
        meaning_column = []
        expression_column = []
        glosses = []
        parts = []
        for number, meaning in enumerate(meanings):
            owners.append(meaning.source)
            weights.append(meaning.weight)
            if meaning.gloss:
                glosses.append({"meaning": number, "text": meaning.gloss})
            if meaning.part:
                parts.append({"meaning": number, "text": meaning.part})
            for word in dict.fromkeys(meaning.words):
                meaning_column.append(number)
                expression_column.append(positions.setdefault(word, len(positions)))
        codes = {code: language(code) for code in {code for code, _ in positions}}
        expressions = {
            "language": pa.array([codes[code] for code, _ in positions], pa.string()),
            "text": pa.array([text for _, text in positions], pa.string()),
        }
        denotations = {
            "meaning": pa.array(meaning_column, pa.int32()),
            "expression": pa.array(expression_column, pa.int32()),
        }
        return cls(
            [
                replace(source, languages=language_pair(source.languages)) if source.languages else source
                for source in sources
            ],
            pa.table(expressions),
            pa.table({"source": pa.array(owners, pa.int32()), "weight": pa.array(weights, pa.float64())}),
            pa.table(denotations),
            pa.Table.from_pylist(glosses, NO_GLOSSES.schema),
            pa.Table.from_pylist(parts, NO_PARTS.schema),
        )

    @classmethod
    def of_tables(
        cls, sources: Sequence[Source], expressions: pa.Table, meanings: pa.Table, denotations: pa.Table
    ) -> "Lexicon":
        """From `meanings` that have their gloss and part of speech as columns."""
        numbered = meanings.append_column("meaning", pa.array(np.arange(len(meanings), dtype=np.int32)))
        glosses, parts = (numbered.select(["meaning", name]).drop_null() for name in ("gloss", "part"))
        return cls(
            sources,
            expressions,
            meanings.select(["source", "weight"]),
            denotations,
            glosses.add_column(1, "language", pa.nulls(len(glosses), pa.string())).rename_columns({"gloss": "text"}),
            parts.rename_columns({"part": "text"}),
        )

    @property
    def size(self) -> int:
        return len(self.meanings)

    def volumes(self) -> Iterator["Lexicon"]:
        """Like `Volumes`, of which this is the one."""
        yield self

    def words(self) -> list[Word]:
        return list(zip(*self.expressions.select(["language", "text"]).to_pydict().values(), strict=True))

    def with_checksums(self) -> "Lexicon":
        """The same, where sources without a checksum have one of the whole content."""
        if all(source.checksum for source in self.sources):
            return self
        senses = filter(len, (self.glosses, self.parts))
        tables = (table.to_pydict() for table in (self.expressions, self.meanings, self.denotations, *senses))
        content = checksum(repr(part).encode() for part in (self.sources, *tables))
        return replace(self, sources=[replace(source, checksum=source.checksum or content) for source in self.sources])

    def languages(self) -> set[str]:
        return set(self.expressions["language"].unique().to_pylist())

    def store_tables(self) -> tuple[pa.Table, pa.Table, pa.Table, pa.Table]:
        """Sources, expressions, meanings and denotations, as the store takes them."""
        return self.source_table(), self.expressions, self.meaning_table(), self.denotations

    def meaning_table(self) -> pa.Table:
        """The meanings with their glosses and parts of speech. A row holds one gloss: in English, if there is one."""
        is_english = pc.equal(self.glosses["language"], "eng").fill_null(False)
        glosses = pa.concat_tables([self.glosses.filter(is_english), self.glosses])
        meanings = self.meanings
        for name, texts in (("gloss", glosses), ("part", self.parts)):
            if len(texts):
                firsts = pc.index_in(np.arange(len(meanings), dtype=np.int32), texts["meaning"].cast(pa.int32()))
                meanings = meanings.append_column(name, pc.replace_substring(texts["text"].take(firsts), "\0", ""))
        return meanings

    def source_table(self) -> pa.Table:
        """The sources under the names of the store's columns."""
        return pa.Table.from_pylist(
            [
                {
                    "label": stored_label(source.label),
                    "quality": float(source.quality),
                    "source_group": source.group,
                    "licence": source.licence and source.licence.replace("\0", ""),
                    "split": source.split,
                    "first_language": source.languages and source.languages[0],
                    "second_language": source.languages and source.languages[1],
                    "checksum": source.checksum,
                }
                for source in self.sources
            ]
        )

    def check_limits(self, origin: object) -> None:
        """Refuse what no database should be asked to hold, or to pair up."""
        texts = self.expressions["text"]
        unfit = unfit_words(texts)
        if pc.any(unfit).as_py():
            word = excerpt(texts.filter(unfit)[0].as_py())
            raise bad_input(origin, None, f"{word} holds a null byte or is over {limits.WORD_BYTES:,} bytes, the limit")
        meanings = self.denotations["meaning"].to_numpy()
        crowded = self.denotations.filter((np.bincount(meanings) > limits.MEMBERS_PER_MEANING)[meanings])
        members = self.expressions.take(crowded["expression"]).append_column("meaning", crowded["meaning"])
        groups = members.group_by(["meaning", "language"]).aggregate([("text", "count"), ("text", "min")])
        too_large = groups.filter(pc.field("text_count") > limits.MEMBERS_PER_MEANING)
        if len(too_large):
            (group,) = too_large.slice(0, 1).to_pylist()
            cause = (
                f"the meaning of {excerpt(group['text_min'])} has {group['text_count']:,} words "
                f"in {group['language']}, and the limit is {limits.MEMBERS_PER_MEANING:,}"
            )
            raise bad_input(origin, None, cause)


def stored_label(label: str) -> str:
    return label.encode(errors="replace").decode().replace("\0", "")


def unfit_words(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Which texts a database cannot hold."""
    return pc.or_(pc.greater(pc.binary_length(texts), limits.WORD_BYTES), pc.match_substring(texts, "\0"))


def group_of(languages: Iterable[str]) -> int:
    """The source group of a file, since all files of one language pair are one witness."""
    return crc32(" ".join(sorted(languages)).encode()) >> 1
