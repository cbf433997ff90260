"""PanLex Lite, an SQLite database. Its new layout has views under the old one's names, so the queries are shared."""

import shutil
import sqlite3
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from udict.errors import bad_input
from udict.readers.csv_scan import ID, TEXT
from udict.readers.lexicon import Lexicon
from udict.readers.panlex.copy import Copy, with_languages
from udict.readers.panlex.snapshot import source
from udict.readers.streams import Member

_MAGIC = b"SQLite format 3\0"
# For a copy of the new layout that has lost its views.
_VIEWS = {
    "lv": "SELECT id AS lv, uid FROM langvar",
    "ex": "SELECT id AS ex, langvar AS lv, txt AS tt FROM expr",
    "dnx": "SELECT meaning AS mn, expr AS ex, source AS ap, grp AS ui, quality AS uq FROM denotationx",
}


def _databases(files: Sequence[Member]) -> list[Member]:
    named = [file for file in files if file.name.lower().endswith((".sqlite", ".sqlite3", ".db"))]
    if named or len(files) != 1:
        return named
    with files[0].open() as stream:
        return list(files) if stream.read(len(_MAGIC)) == _MAGIC else []


class Lite(Copy):
    form = "PanLex Lite"

    @staticmethod
    def recognises(files: Sequence[Member]) -> bool:
        return len(_databases(files)) == 1

    def content(self) -> Sequence[Member]:
        return _databases(self.files)

    def varieties(self, codes: Container[str] | None = None) -> Mapping[str, int]:
        with self._connect() as database:
            return dict(database.execute("SELECT uid, lv FROM lv"))

    def read(self, languages: Mapping[str, str]) -> Lexicon:
        ids = self.varieties()
        wanted = {ids[uid]: language for uid, language in languages.items()}
        in_languages = f"FROM ex WHERE lv IN ({', '.join(str(int(variety)) for variety in wanted)})"
        with self._connect() as database, self.reporter.task("Reading PanLex Lite"):
            expressions = _fetch(
                database.execute(f"SELECT ex, lv, coalesce(CAST(tt AS TEXT), '') {in_languages}"),
                {"id": ID, "variety": ID, "text": TEXT},
            )
            denotations = _fetch(
                database.execute(f"SELECT mn, ex, ap, ui, uq FROM dnx WHERE ex IN (SELECT ex {in_languages})"),
                dict.fromkeys(["meaning", "expression", "source", "group", "quality"], ID),
            )
            described = database.execute("SELECT 1 FROM pragma_table_info('source') WHERE name = 'license'").fetchone()
            details = database.execute("SELECT id, label, license FROM source") if described else ()
            labels = {row[0]: row[1:] for row in details}
        if any(denotations[column].null_count for column in ("meaning", "source")):
            raise bad_input(self.path, None, "a denotation has no meaning or no source")
        ratings = denotations.group_by("source").aggregate([("quality", "max"), ("group", "max")]).to_pylist()
        sources = {
            row["source"]: source(
                row["source"], row["quality_max"], row["group_max"], *labels.get(row["source"], ("", ""))
            )
            for row in ratings
        }
        owners = denotations.select(["meaning", "source"]).rename_columns(["id", "source"])
        return self.link(with_languages(expressions, wanted), denotations, sources, lambda _meanings: owners)

    @cached_property
    def _file(self) -> Path:
        (member,) = self.content()
        if not member.inner:
            return member.path
        target = self.scratch / "lite.sqlite"  # never the member's own name, which the archive chooses
        with self.reporter.task(f"Unpacking {member.name}", member.size) as advance:
            with member.open(advance) as packed, target.open("wb") as plain:
                shutil.copyfileobj(packed, plain, 2**22)
            return target

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(f"{self._file.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as database:
                present = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
                for name in _VIEWS.keys() - present:
                    database.execute(f"CREATE TEMP VIEW {name} AS {_VIEWS[name]}")
                yield database
        except (sqlite3.Error, pa.ArrowException, OverflowError) as error:
            raise bad_input(self.path, None, f"this is not a sound PanLex Lite database ({error})") from None


def _fetch(cursor: sqlite3.Cursor, types: Mapping[str, pa.DataType]) -> pa.Table:
    schema, row_type = pa.schema(types), pa.struct(types)
    batches = iter(lambda: cursor.fetchmany(100_000), [])
    return pa.Table.from_batches(
        (pa.RecordBatch.from_struct_array(pa.array(rows, row_type)) for rows in batches), schema
    )
