"""What every form of PanLex offers, and the filtering that they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict import limits
from udict.errors import bad_input
from udict.files import file_checksum
from udict.readers.lexicon import Lexicon, Source
from udict.readers.streams import Member
from udict.reporting import Reporter

CITATION = (
    "Kamholz, Pool and Colowick (2014). PanLex: Building a Resource for Panlingual Lexical Translation. LREC 2014."
)
_UNSTATED_LICENCE = (
    "This copy states none. PanLex's snapshots were released as CC0 1.0; its site now names CC BY-NC-SA 4.0."
)


class Copy(ABC):
    """One published copy of PanLex."""

    form: str
    has_qualities = True

    def __init__(self, path: Path, files: Sequence[Member], scratch: Path, reporter: Reporter) -> None:
        self.path, self.files, self.scratch, self.reporter = path, files, scratch, reporter

    @staticmethod
    @abstractmethod
    def recognises(files: Sequence[Member]) -> bool: ...

    @abstractmethod
    def content(self) -> Sequence[Member]:
        """The files that are read."""

    @abstractmethod
    def varieties(self, codes: Container[str] | None = None) -> Collection[str]:
        """The uids of the languages in this copy: at least the main ones, and all of the three-letter `codes`."""

    @abstractmethod
    def read(self, languages: Mapping[str, str]) -> Lexicon:
        """The meanings that link two of the `languages`, which map uids to the names to store them under."""

    def checksum(self) -> str:
        return file_checksum(*dict.fromkeys(file.path for file in self.content()))

    def licence(self) -> str:
        """The beginning of the copy's licence file."""
        for file in self.files:
            if file.name.upper().startswith("LICEN"):
                with file.open() as stream:
                    words = stream.read(4096).decode(errors="replace").replace("\0", "").split()
                return " ".join(words[:60]) + " ..." * (len(words) > 60)
        return _UNSTATED_LICENCE

    def link(
        self,
        expressions: pa.Table,
        denotations: pa.Table,
        sources: Mapping[int, Source],
        sources_of: Callable[[np.ndarray], pa.Table],
    ) -> Lexicon:
        """Keep the meanings that have words in two languages, and turn PanLex's ids into positions.

        expressions: id, language (dictionary-encoded), text. denotations: meaning, expression.
        `sources_of` gives a table (id, source) for the meanings that remain.
        """
        lengths = pc.binary_length(expressions["text"]).to_numpy()
        if overlong := int((lengths > limits.WORD_BYTES).sum()):
            self.reporter.say(f"Left out {overlong:,} expressions of over {limits.WORD_BYTES:,} bytes")
        expression_rows = _positions(expressions["id"], denotations["expression"])
        usable = np.append((lengths > 0) & (lengths <= limits.WORD_BYTES), False)[expression_rows]
        links = _distinct(denotations["meaning"].to_numpy()[usable], expression_rows[usable])
        del expression_rows, usable
        meanings, rows = (links >> 32).astype(np.uint32), links.astype(np.uint32)
        del links
        language_codes = expressions["language"].combine_chunks().indices.to_numpy()[rows]
        changes_language = (meanings[1:] == meanings[:-1]) & (language_codes[1:] != language_codes[:-1])
        meaning_ids = _distinct(meanings[1:][changes_language]).astype(np.uint32)
        keep = IdSet(meaning_ids).holds(meanings)
        used_rows, expression_column = np.unique(rows[keep], return_inverse=True)

        owners = sources_of(meaning_ids)
        owner_rows = _positions(owners["id"], pa.array(meaning_ids))
        if (owner_rows < 0).any():
            raise bad_input(self.path, None, f"meaning {meaning_ids[owner_rows < 0][0]} has words but is not listed")
        source_ids, source_column = np.unique(owners["source"].to_numpy()[owner_rows], return_inverse=True)
        if unlisted := set(source_ids.tolist()) - sources.keys():
            raise bad_input(self.path, None, f"source {min(unlisted)} has meanings but is not listed")
        kept = expressions.take(used_rows)
        return Lexicon(
            [sources[source] for source in source_ids.tolist()],
            pa.table({"language": kept["language"].cast(pa.string()), "text": pc.utf8_trim(kept["text"], " ")}),
            pa.table({"source": source_column, "weight": pa.nulls(len(meaning_ids), pa.float64())}),
            pa.table({"meaning": np.searchsorted(meaning_ids, meanings[keep]), "expression": expression_column}),
        )


def with_languages(expressions: pa.Table, languages: Mapping[int, str] | Mapping[str, str]) -> pa.Table:
    """Replace the column `variety` by `language`, dictionary-encoded."""
    keys = pa.array(list(languages), expressions["variety"].type)
    codes = pc.index_in(expressions["variety"], keys).combine_chunks()
    names = pa.DictionaryArray.from_arrays(codes, pa.array(list(languages.values()), pa.string()))
    return expressions.drop_columns("variety").append_column("language", names)


class IdSet:
    """Ids as one bit each: small enough to stay in the processor's cache while a table streams past."""

    def __init__(self, ids: np.ndarray) -> None:
        ids = ids.astype(np.uint32, copy=False)
        self._bits = np.zeros((int(ids.max(initial=0)) >> 3) + 2, np.uint8)  # larger ids fall on the last, empty byte
        np.bitwise_or.at(self._bits, ids >> 3, np.uint8(1) << (ids & 7).astype(np.uint8))

    def holds(self, ids: np.ndarray) -> np.ndarray:
        return (self._bits.take(ids >> 3, mode="clip") >> (ids.astype(np.uint8) & 7) & 1).view(bool)

    def among(self, column: str) -> Callable[[pa.Table], np.ndarray]:
        return lambda rows: self.holds(rows[column].to_numpy())


def _positions(ids: pa.ChunkedArray, wanted: pa.ChunkedArray) -> np.ndarray:
    """Where each wanted id first stands among `ids`, or -1."""
    return pc.index_in(wanted, ids.combine_chunks()).fill_null(-1).to_numpy()


def _distinct(high: np.ndarray, low: np.ndarray | None = None) -> np.ndarray:
    """The sorted distinct values of `high`, or of (high, low) packed into 64 bits."""
    keys = high.astype(np.uint64)
    if low is not None:
        keys <<= np.uint64(32)
        keys |= low.astype(np.uint32)
    keys.sort()
    return keys[np.append(True, keys[1:] != keys[:-1])] if len(keys) else keys
