"""PanLex Lite, an SQLite database. Its new layout has views under the old one's names, so the queries are shared."""

import shutil
import sqlite3
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from udict.base.errors import bad_input
from udict.data.lexicon import Source
from udict.formats.readers.archives import Member
from udict.formats.readers.csv_scan import ID, TEXT
from udict.formats.readers.panlex.copy import Copy, RawTables, in_languages, rated_source, used_up

_MAGIC = b"SQLite format 3\0"
_EXPRESSIONS = pa.schema({"id": ID, "variety": ID, "text": TEXT})
_DENOTATIONS = pa.schema(dict.fromkeys(["meaning", "expression", "source", "group", "quality"], ID))
_RATING = ["source", "group", "quality"]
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

    def tables(self, uids: Sequence[str], *, whole: bool) -> RawTables:
        known = self.varieties()
        ids = [known[uid] for uid in uids]
        with self._connect() as database, self.reporter.task("Reading PanLex Lite"):
            listed = ", ".join(str(int(variety)) for variety in ids)
            # Straight through a table is much faster than through its index, when all rows are wanted.
            of_varieties = "" if whole else f"WHERE lv IN ({listed})"
            of_expressions = "" if whole else f"WHERE ex IN (SELECT ex FROM ex {of_varieties})"
            words = database.execute(f"SELECT ex, lv, coalesce(CAST(tt AS TEXT), '') FROM ex {of_varieties}")
            expressions = pa.concat_tables([_EXPRESSIONS.empty_table(), *_batches(words, _EXPRESSIONS)]).drop_null()
            denotations = []
            meanings = []
            ratings = [_DENOTATIONS.empty_table().select(_RATING)]
            links = database.execute(f"SELECT mn, ex, ap, ui, uq FROM dnx {of_expressions}")
            for batch in _batches(links, _DENOTATIONS):
                if batch["meaning"].null_count or batch["source"].null_count:
                    raise bad_input(self.path, None, "a denotation has no meaning or no source")
                denotations.append(batch.select(["meaning", "expression"]).drop_null())
                meanings.append(_distinct(batch, ["meaning", "source"]).rename_columns(["id", "source"]))
                ratings.append(_distinct(batch, _RATING))
            return RawTables(
                in_languages(expressions, ids),
                used_up(denotations),
                used_up(meanings),
                _sources(database, pa.concat_tables(ratings)),
                names=_names(database) if whole else {},
            )

    @cached_property
    def _file(self) -> Path:
        (member,) = self.content()
        if not member.inner:
            return member.path
        target = self.scratch / "lite.sqlite"  # never the member's own name, which the archive chooses
        with member.open_with_progress(self.reporter, "Unpacking") as packed, target.open("wb") as plain:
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


def _sources(database: sqlite3.Connection, ratings: pa.Table) -> dict[int, Source]:
    described = _has_column(database, "source", "license")
    details = database.execute("SELECT id, label, license FROM source") if described else ()
    labels = {row[0]: row[1:] for row in details}
    best = ratings.group_by("source").aggregate([("quality", "max"), ("group", "max")])
    sources = {}
    for row in best.to_pylist():
        label, licence = labels.get(row["source"], ("", ""))
        sources[row["source"]] = rated_source(row["source"], row["quality_max"], row["group_max"], label, licence)
    return sources


def _names(database: sqlite3.Connection) -> dict[str, str]:
    for table, column in (("lv", "tt"), ("langvar", "name_expr_txt")):
        if _has_column(database, table, column):
            return dict(database.execute(f"SELECT uid, coalesce(CAST({column} AS TEXT), '') FROM {table}"))
    return {}


def _has_column(database: sqlite3.Connection, table: str, column: str) -> bool:
    return bool(database.execute("SELECT 1 FROM pragma_table_info(?) WHERE name = ?", (table, column)).fetchone())


def _batches(cursor: sqlite3.Cursor, schema: pa.Schema) -> Iterator[pa.Table]:
    while rows := cursor.fetchmany(100_000):
        yield pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))


def _distinct(rows: pa.Table, columns: list[str]) -> pa.Table:
    return rows.group_by(columns, use_threads=False).aggregate([]).select(columns)
