import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import select

import udict
from udict_db import Store, StoreError, bulk, schema


def contents(home):
    with home.read() as connection:
        return {
            table.name: sorted(map(repr, connection.execute(select(table)))) for table in schema.metadata.sorted_tables
        }


def test_models_and_migrations_agree(any_database, home):
    with home.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION


def test_a_newer_database_is_refused(any_database, home, cli):
    with home.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    assert "newer udict" in cli("info", fails=True).stderr


def test_repeating_every_ingest_changes_nothing(any_database, home, world):
    def ingest():
        world.ingest(home)
        return udict.ingest_panlex(home, snapshot)

    snapshot = world.snapshot()
    assert ingest().changed
    before = contents(home)
    assert not ingest().changed
    assert contents(home) == before


@pytest.mark.parametrize(("langs", "last_table"), [("eng,ita", schema.denotations), (None, schema.sources)])
def test_an_ingest_that_fails_midway_leaves_nothing(any_database, stocked, world, monkeypatch, langs, last_table):
    before, insert = contents(stocked), bulk.insert

    def failing(connection, table, rows):
        if table is last_table:
            raise KeyboardInterrupt
        insert(connection, table, rows)

    monkeypatch.setattr(bulk, "insert", failing)
    with pytest.raises(KeyboardInterrupt):
        udict.ingest_panlex(stocked, world.snapshot(), langs=langs)
    assert contents(stocked) == before


def test_text_stays_text_in_sql(any_database, home, world):
    words = ["'); DROP TABLE runs; --", "%s", "?", "\\.", "\\N", "a,b", 'say "no"', "NULL", ":name"]
    file = world.write("odd.tsv", "".join(f"{word}\tx{word}\n" for word in words))
    udict.ingest_pairs(home, file, langs="eng,ita", name="a'; --", as_written=True)
    assert sorted(udict.pairs(home, "eng,ita", dicts="a'; --")["first"].to_pylist()) == sorted(words)


def test_databases_that_share_a_home_keep_their_own_files(stocked, tmp_path):
    with udict.Home(stocked.path, f"sqlite:///{tmp_path}/other.db") as other:
        other.tidy()
    assert udict.train(stocked, "eng,ita", method="spectral").model


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "x.db").write_text("not a database, but long enough to be taken for a header" * 9)
    with pytest.raises(StoreError, match=r"x\.db.*not a database"):
        Store(tmp_path / "x.db")


def test_the_store_and_the_array_code_stand_apart():
    def loaded(module):
        code = f"import sys, {module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    assert "udict" not in loaded("udict_db.bulk, udict_db.dictionaries, udict_db.runs")
    assert not {"sqlalchemy", "click", "rich"} & loaded(
        "udict.training.plan, udict.evaluation.scores, udict_numpy, udict_cupy"
    )
    assert not {"numpy", "sqlalchemy", "rich"} & loaded("udict.cli")


def test_looking_a_word_up_does_not_read_the_dictionary(home, world):
    udict.ingest_pairs(
        home, world.write("p.tsv", "".join(f"e{n}\ti{n}\n" for n in range(20_000))), langs="eng,ita", name="d"
    )
    udict.translate(home, "e1", "eng")  # which makes the index
    steps = []
    with home.read() as connection:  # the pool hands this connection out again
        connection.connection.dbapi_connection.set_progress_handler(lambda: steps.append(1), 1)
    found = udict.translate(home, ["E7", "e19000"], "eng")
    assert [entry.attested[0].word for entry in found] == ["i7", "i19000"]
    assert 0 < len(steps) < 2000
