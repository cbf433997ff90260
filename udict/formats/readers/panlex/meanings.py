"""The `panlex-meanings` tables: a file per language, a row per expression and meaning, and no sources."""

import re
from collections.abc import Container, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udict.data.lexicon import Source
from udict.formats.readers.archives import Member
from udict.formats.readers.csv_scan import ID, TEXT, scan
from udict.formats.readers.panlex.copy import TABLE_ENDING, Copy, RawTables, used_up

_COLUMNS = {
    "id": (ID, ["id"]),
    "text": (TEXT, ["txt"]),
    "meaning": (ID, ["meaning"]),
    "variety": (TEXT, ["langvar_uid"]),
}


def _code(file: Member) -> str | None:
    match = re.fullmatch(rf"([a-z]{{3}})\.[tc]sv{TABLE_ENDING}", file.name.lower())
    return match[1] if match else None


class MeaningTables(Copy):
    form = "panlex-meanings tables"
    has_qualities = False
    file_per_language = True

    @staticmethod
    def recognises(files: Sequence[Member]) -> bool:
        return any(map(_code, files))

    def content(self) -> Sequence[Member]:
        return [file for file in self.files if _code(file)]

    def varieties(self, codes: Container[str] | None = None) -> set[str]:
        found = set()
        for file in self.content():
            if codes is None or _code(file) in codes:  # a file's varieties are only known by reading it
                found.update(scan(file, {"variety": _COLUMNS["variety"]})["variety"].unique().to_pylist())
            else:
                found.add(f"{_code(file)}-000")
        return found

    def tables(self, uids: Sequence[str], *, whole: bool) -> RawTables:
        positions = {uid: position for position, uid in enumerate(uids)}
        codes = {uid[:3] for uid in uids}
        files = [file for file in self.content() if _code(file) in codes]
        expressions = []
        denotations = []
        with self.reporter.task("Reading the tables", sum(file.size for file in files)) as advance:
            for file in files:
                rows = scan(file, _COLUMNS)
                expressions.append(_expressions(rows, positions))
                denotations.append(pa.table({"meaning": rows["meaning"], "expression": rows["id"]}))
                advance(file.size)
        meanings = _of_one_source([pc.unique(batch["meaning"]) for batch in denotations])
        return RawTables(pa.concat_tables(expressions), used_up(denotations), meanings, {0: Source("panlex-meanings")})


def _expressions(rows: pa.Table, positions: dict[str, int]) -> pa.Table:
    """Each expression of the wanted varieties once."""
    _, first_rows = np.unique(rows["id"].to_numpy(), return_index=True)
    distinct = rows.take(first_rows)
    varieties = distinct["variety"].combine_chunks().dictionary_encode()
    languages = pa.array(map(positions.get, varieties.dictionary.to_pylist()), pa.int32()).take(varieties.indices)
    return pa.table({"id": distinct["id"], "language": languages, "text": distinct["text"]}).drop_null()


def _of_one_source(meanings: list[pa.Array]) -> Iterator[pa.Table]:
    for ids in used_up(meanings):
        yield pa.table({"id": ids, "source": np.zeros(len(ids), np.uint32)})
