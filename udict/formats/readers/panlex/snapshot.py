"""The monthly CSV snapshot, with the long names of 2017 and later or the two-letter names before them."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.base.errors import UdictError, bad_input
from udict.data.ids import IdIndex
from udict.formats.readers.archives import Member
from udict.formats.readers.csv_scan import ID, TEXT, Columns, scan, scan_batches
from udict.formats.readers.panlex.copy import TABLE_ENDING, Copy, RawTables, in_languages, rated_source

_NEEDED = {"langvar": "lv", "source": "ap", "expr": "ex", "denotation": "dn", "meaning": "mn"}
_SHORT_NAMES = _NEEDED | {"definition": "df"}
_LANGVAR = {
    "id": (ID, ["id", "lv"]),
    "code": (TEXT, ["lang_code", "lc"]),
    "variety": (ID, ["var_code", "vc"]),
    "name": (ID, ["name_expr", "ex"]),
}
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
_DEFINITION = {"meaning": (ID, ["meaning", "mn"]), "variety": (ID, ["langvar", "lv"]), "text": (TEXT, ["txt", "tt"])}


def _table_of(file: Member) -> str | None:
    for table, short_name in _SHORT_NAMES.items():
        if re.fullmatch(rf"({table}|{short_name})\.csv{TABLE_ENDING}", file.name.lower()):
            return table
    return None


class CsvSnapshot(Copy):
    form = "CSV snapshot"

    @staticmethod
    def recognises(files: Sequence[Member]) -> bool:
        return any(_table_of(file) in _NEEDED for file in files)

    def content(self) -> Sequence[Member]:
        return [self._table(name) for name in _NEEDED]

    def varieties(self, codes: Container[str] | None = None) -> Mapping[str, int]:
        return {uid: row["id"] for uid, row in self._langvars.items()}

    def tables(self, uids: Sequence[str], *, whole: bool) -> RawTables:
        listed = scan(self._table("source"), _SOURCE, optional=["quality", "group", "label", "licence"])
        ids = [self._langvars[uid]["id"] for uid in uids]
        wanted = IdIndex(np.array(ids, np.uint32))
        rows = scan(
            self._table("expr"), _EXPR, lambda batch: wanted.holds(batch["variety"].to_numpy()), reporter=self.reporter
        )
        return RawTables(
            in_languages(rows, ids),
            self._batches("denotation", _DENOTATION),
            self._batches("meaning", _MEANING),
            {row["id"]: rated_source(**row) for row in listed.to_pylist()},
            glosses=self._glosses(),
            names=self._names(rows) if whole else {},
        )

    @cached_property
    def _langvars(self) -> dict[str, dict[str, Any]]:
        rows = scan(self._table("langvar"), _LANGVAR, optional=["name"]).to_pylist()
        return {f"{row['code'].strip().lower()}-{row['variety']:03}": row for row in rows}

    def _names(self, expressions: pa.Table) -> dict[str, str]:
        """A variety's name is an expression, often of another variety."""
        ids = pa.array([row["name"] for row in self._langvars.values()], ID)
        found = expressions.filter(pc.is_in(expressions["id"], ids))
        texts = dict(zip(found["id"].to_pylist(), found["text"].to_pylist(), strict=True))
        return {uid: texts[row["name"]] for uid, row in self._langvars.items() if row["name"] in texts}

    def _glosses(self) -> Iterator[pa.Table]:
        if not any(_table_of(file) == "definition" for file in self.files):
            return
        languages = self.languages()
        ids = pa.array([self._langvars[uid]["id"] for uid in languages], ID)
        codes = pa.array(languages.values(), TEXT)
        try:
            for batch in self._batches("definition", _DEFINITION):
                rows = batch.filter(pc.field("text") != "")
                spoken = codes.take(pc.index_in(rows["variety"], ids))
                yield pa.table({"meaning": rows["meaning"], "language": spoken, "text": rows["text"]})
        except UdictError as error:  # no translation depends on this table
            self.reporter.warn(f"some or all glosses are left out. {error}")

    def _batches(self, table: str, columns: Columns) -> Iterator[pa.Table]:
        return scan_batches(self._table(table), columns, reporter=self.reporter)

    def _table(self, name: str) -> Member:
        found = [file for file in self.files if _table_of(file) == name]
        if not found:
            raise bad_input(self.path, None, f"the snapshot has no {name}.csv; give its whole folder or zip archive")
        if len(found) > 1:
            raise bad_input(self.path, None, f"it holds {name}.csv more than once; give the folder of one snapshot")
        return found[0]
