"""Every table format, read back."""

import json

import pyarrow.parquet
from hypothesis import example, given
from hypothesis import strategies as st

from tests.api.results.tables import rows_of
from udict.formats.writers.tables import write_table


@example(rows=[("\x1f@p", None), ("\xa0=1", None)])
@given(st.lists(st.tuples(st.text(st.characters(codec="utf-8")), st.none() | st.floats(-9, 9)), max_size=5))
def test_every_table_format_holds_any_text(tmp_path, rows):
    for name in ("t.jsonl", "t.parquet", "t.csv", "t.tsv"):
        assert write_table(tmp_path / name, {"word": str, "score": float}, rows) == len(rows)
    expected = [{"word": word, "score": number} for word, number in rows]
    assert list(map(json.loads, (tmp_path / "t.jsonl").read_bytes().splitlines())) == expected
    assert pyarrow.parquet.read_table(tmp_path / "t.parquet").to_pylist() == expected
    for name in ("t.csv", "t.tsv"):
        assert (tmp_path / name).read_bytes().count(b"\n") == len(rows) + 1
    assert not any(row["word"].lstrip().startswith(tuple("=+-@")) for row in rows_of(tmp_path / "t.tsv"))
