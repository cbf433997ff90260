"""The monthly CSV snapshot, with the long names of 2017 and later or the two-letter names before them."""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from udict.errors import bad_input
from udict.readers.csv_scan import ID, TEXT, scan
from udict.readers.lexicon import Lexicon, Source
from udict.readers.panlex.copy import Copy, IdSet, with_languages
from udict.readers.streams import Member

_SHORT_NAMES = {"langvar": "lv", "source": "ap", "expr": "ex", "denotation": "dn", "meaning": "mn"}
_LANGVAR = {"id": (ID, ["id", "lv"]), "code": (TEXT, ["lang_code", "lc"]), "variety": (ID, ["var_code", "vc"])}
_SOURCE = {
    "id": (ID, ["id", "ap"]),
    "quality": (ID, ["quality", "uq"]),
    "group": (ID, ["grp", "ui"]),
    "label": (TEXT, ["label", "tt"]),
    "licence": (TEXT, ["license", "li"]),
}
_EXPR = {"id": (ID, ["id", "ex"]), "variety": (ID, ["langvar", "lv"]), "text": (TEXT, ["txt", "tt"])}
_DENOTATION = {"meaning": (ID, ["meaning", "mn"]), "expression": (ID, ["expr", "ex"])}
_MEANING = {"id": (ID, ["id", "mn"]), "source": (ID, ["source", "ap"])}


def _table_of(file: Member) -> str | None:
    stem, _, extension = file.name.lower().partition(".")
    return next((table for table in _SHORT_NAMES.items() if stem in table and extension.startswith("csv")), [None])[0]


class CsvSnapshot(Copy):
    form = "CSV snapshot"

    @staticmethod
    def recognises(files: Sequence[Member]) -> bool:
        return any(map(_table_of, files))

    def content(self) -> Sequence[Member]:
        return [self._table(name) for name in _SHORT_NAMES]

    def varieties(self, codes: Container[str] | None = None) -> Mapping[str, int]:
        return self._variety_ids

    def read(self, languages: Mapping[str, str]) -> Lexicon:
        wanted = {self._variety_ids[uid]: language for uid, language in languages.items()}
        listed = scan(self._table("source"), _SOURCE, optional=["quality", "group", "label", "licence"])
        sources = {row["id"]: source(**row) for row in listed.to_pylist()}
        expressions = self._scan("expr", _EXPR, "variety", np.array(list(wanted)))
        return self.link(
            with_languages(expressions, wanted),
            self._scan("denotation", _DENOTATION, "expression", expressions["id"].to_numpy()),
            sources,
            lambda meanings: self._scan("meaning", _MEANING, "id", meanings),
        )

    @cached_property
    def _variety_ids(self) -> dict[str, int]:
        rows = scan(self._table("langvar"), _LANGVAR).to_pylist()
        return {f"{row['code'].strip().lower()}-{row['variety']:03}": row["id"] for row in rows}

    def _scan(self, table: str, columns: Mapping, key: str, ids: np.ndarray) -> pa.Table:
        return scan(self._table(table), columns, IdSet(ids).among(key), reporter=self.reporter)

    def _table(self, name: str) -> Member:
        found = [file for file in self.files if _table_of(file) == name]
        if not found:
            raise bad_input(self.path, None, f"the snapshot has no {name}.csv; give its whole folder or zip archive")
        if len(found) > 1:
            raise bad_input(self.path, None, f"it holds {name}.csv more than once; give the folder of one snapshot")
        return found[0]


def source(id: int, quality: int | None, group: int | None, label: str | None, licence: str | None) -> Source:
    """A source without a rating counts for nothing, and one without a group is its own."""
    return Source(label or f"source {id}", quality or 0, id if group is None else group, licence or None)
