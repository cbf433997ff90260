"""The `panlex-meanings` tables: a file per language, a row per expression and meaning, and no sources."""

import re
from collections.abc import Container, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.readers.csv_scan import ID, TEXT, scan
from udict.readers.lexicon import Lexicon, Source
from udict.readers.panlex.copy import Copy, with_languages
from udict.readers.streams import Member

_COLUMNS = {
    "id": (ID, ["id"]),
    "text": (TEXT, ["txt"]),
    "meaning": (ID, ["meaning"]),
    "variety": (TEXT, ["langvar_uid"]),
}


def _code(file: Member) -> str | None:
    match = re.match(r"([a-z]{3})\.[tc]sv", file.name.lower())
    return match[1] if match else None


class MeaningTables(Copy):
    form = "panlex-meanings tables"
    has_qualities = False

    @staticmethod
    def recognises(files: Sequence[Member]) -> bool:
        return any(map(_code, files))

    def content(self) -> Sequence[Member]:
        return [file for file in self.files if _code(file)]

    def varieties(self, codes: Container[str] | None = None) -> set[str]:
        found = {f"{_code(file)}-000" for file in self.content()}
        for file in self.content():
            if codes and _code(file) in codes:  # a file's other varieties are only known by reading it
                found |= set(scan(file, {"variety": _COLUMNS["variety"]})["variety"].unique().to_pylist())
        return found

    def read(self, languages: Mapping[str, str]) -> Lexicon:
        uids, codes = pa.array(list(languages)), {uid[:3] for uid in languages}

        def wanted(rows: pa.Table) -> np.ndarray:
            return pc.is_in(rows["variety"], uids).to_numpy()

        files = [file for file in self.content() if _code(file) in codes]
        rows = pa.concat_tables(scan(file, _COLUMNS, wanted, reporter=self.reporter) for file in files)
        return self.link(
            with_languages(rows, languages),
            pa.table({"meaning": rows["meaning"], "expression": rows["id"]}),
            {0: Source("panlex-meanings")},
            lambda meanings: pa.table({"id": meanings, "source": np.zeros_like(meanings)}),
        )
