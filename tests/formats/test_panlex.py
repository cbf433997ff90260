import pytest
from hypothesis import given
from hypothesis import strategies as st

import udict
from tests import made_up
from udict.base.errors import UdictError
from udict.formats.readers import streams
from udict.formats.readers.panlex import open_panlex

DOG = [("eng-000", "dog"), ("ita-000", "cane")]
SOURCES = [
    (5, 1, [[*DOG, ("spa-000", "perro")], [("eng-000", "alone"), ("eng-000", "lonely")]]),
    (7, 1, [DOG, [("eng-000", "null"), ("ita-000", 'so "detto", qui\ne là'), ("nan-000", "nan")]]),
    (3, 2, [DOG, [("eng-005", "lorry"), ("ita-000", "camion")], [("cmn-000", "狗"), ("eng-000", "dog")]]),
]
FORMS = {
    "zip": lambda path, sources: made_up.zipped(path / "p.zip", made_up.csv_snapshot(sources)),
    "folder": lambda path, sources: made_up.unzipped(path / "p", made_up.csv_snapshot(sources)),
    "short names": lambda path, sources: made_up.zipped(path / "p.zip", made_up.csv_snapshot(sources, True)),
    "old Lite": lambda path, sources: made_up.lite(path / "db.sqlite", sources, "old"),
    "new Lite": lambda path, sources: made_up.lite(path / "lite", sources, "new"),
    "Lite without views": lambda path, sources: made_up.lite(path / "db.sqlite", sources, "bare"),
    "zipped Lite": lambda path, sources: made_up.zipped(
        path / "p.zip", {"../../panlex_lite/db.sqlite": made_up.lite(path / "x", sources, "new").read_bytes()}
    ),
}


def rows(home, langs, **options):
    return [tuple(row.values())[:3] for row in udict.pairs(home, langs, **options).to_pylist()]


@pytest.mark.parametrize("langs", ["eng,ita", None])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_panlex_scores(any_database, home, tmp_path, form, langs):
    udict.ingest_panlex(home, FORMS[form](tmp_path, SOURCES), langs=langs)
    odd = ("null", 'so "detto", qui\ne là', 7)
    assert rows(home, "eng,ita") == [("dog", "cane", 10), odd]
    assert rows(home, "en,it", score="max") == [("dog", "cane", 7), odd]
    assert rows(home, "ita-000,ENG", min_score=8) == [("cane", "dog", 10)]


def test_more_languages_are_added_from_the_remembered_snapshot(any_database, home, tmp_path):
    assert udict.ingest_panlex(home, FORMS["zip"](tmp_path, SOURCES), langs="eng,ita").meanings == 4
    udict.ingest_panlex(home, langs="spa,eng-005")
    udict.ingest_panlex(home, langs="zh,nan")
    assert rows(home, "ita,spa") == [("cane", "perro", 5)]
    assert rows(home, "eng-005,ita") == [("lorry", "camion", 3)]
    assert rows(home, "zh,en") == [("狗", "dog", 3)]
    assert rows(home, "nan,eng") == [("nan", "null", 7)]
    assert rows(home, "eng,ita")[0] == ("dog", "cane", 10)


def test_the_licence_and_citation_are_shown(cli, tmp_path):
    shown = cli("ingest", "panlex", FORMS["zip"](tmp_path, SOURCES), "--langs", "eng,ita").stdout
    assert "Made-up licence" in shown and "Kamholz" in shown
    assert cli("pairs", "--langs", "eng,ita").stdout == 'dog\tcane\t10\nnull\tso "detto", qui e là\t7\n'


def test_a_copy_without_qualities_counts_shared_meanings(home, cli, tmp_path):
    folder = made_up.unzipped(tmp_path / "p", made_up.meaning_tables(SOURCES))
    assert "shared meanings" in cli("ingest", "panlex", folder, "--langs", "eng,ita,eng-005").stderr
    assert rows(home, "eng,ita")[0] == ("dog", "cane", 3)
    assert rows(home, "eng-005,ita") == [("lorry", "camion", 1)]


def test_swadesh_lists_count_their_empty_lines(home, tmp_path):
    files = {
        "s/swadesh110/eng-000.txt": "I\n\ndog\thound\n",
        "s/swadesh110/ita-000.txt": "\ntu\ncane\n",
        "s/swadesh207/eng-000.txt": "dog\r\n",
        "s/swadesh207/ita-000.txt": "cane",
    }
    udict.ingest_panlex(home, made_up.zipped(tmp_path / "s.zip", files), langs="eng,ita")
    assert rows(home, "eng,ita") == [("dog", "cane", 2), ("hound", "cane", 1)]


def test_two_copies_are_never_merged(home, tmp_path):
    udict.ingest_panlex(home, FORMS["zip"](tmp_path, SOURCES), langs="eng,ita")
    other = FORMS["folder"](tmp_path, [(2, 1, [DOG])])
    with pytest.raises(UdictError, match="never merged"):
        udict.ingest_panlex(home, other)
    udict.ingest_panlex(home, other, replace=True)
    assert rows(home, "eng,ita") == [("dog", "cane", 2)]


def test_a_moved_snapshot_is_asked_for_and_found_again(home, tmp_path):
    snapshot = FORMS["zip"](tmp_path, SOURCES)
    udict.ingest_panlex(home, snapshot, langs="eng,ita")
    moved = snapshot.rename(tmp_path / "moved.zip")
    with pytest.raises(UdictError, match=r"p\.zip is gone"):
        udict.train(home, "ita,spa")
    assert not udict.ingest_panlex(home, moved, langs="eng,ita").changed
    udict.ingest_panlex(home, langs="spa")
    assert rows(home, "ita,spa")


@pytest.mark.parametrize(("typed", "meant"), [("itl", "ita"), ("Itallian", "ita"), ("chi", "cmn"), ("eng-009", "eng")])
def test_an_unknown_language_gets_suggestions(home, tmp_path, typed, meant):
    with pytest.raises(UdictError, match=f"did you mean {meant}"):
        udict.ingest_panlex(home, FORMS["zip"](tmp_path, SOURCES), langs=["spa", typed])


@pytest.mark.parametrize(
    ("table", "added", "message"),
    [
        ("denotation", "7,8\n", r"denotation.csv, line 18: the row has 2 fields"),
        ("denotation", "7,eight,9\n", r"denotation.csv, line 18: meaning is 'eight'"),
        ("denotation", "7,,9\n", r"denotation.csv, line 18: meaning is ''"),
        ("expr", b"5,7,caf\xe9\n", r"expr.csv, line 14: the text is not UTF-8"),
    ],
)
def test_a_bad_row_is_named(home, tmp_path, monkeypatch, table, added, message):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 40)
    files = made_up.csv_snapshot(SOURCES)
    files[f"panlex/{table}.csv"] = files[f"panlex/{table}.csv"].encode() + (
        added if table == "expr" else added.encode()
    )
    with pytest.raises(UdictError, match=message):
        udict.ingest_panlex(home, made_up.zipped(tmp_path / "p.zip", files), langs="eng,ita")
    assert udict.info(home).dictionaries == []


def test_an_incomplete_snapshot_is_refused(home, tmp_path):
    files = made_up.csv_snapshot(SOURCES)
    whole = made_up.zipped(tmp_path / "whole.zip", files).read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(UdictError, match="cut off"):
        udict.ingest_panlex(home, tmp_path / "cut.zip")
    del files["panlex/meaning.csv"]
    with pytest.raises(UdictError, match=r"no meaning\.csv"):
        udict.ingest_panlex(home, made_up.zipped(tmp_path / "p.zip", files))


words = st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from('",\n'), min_size=1, max_size=6)
meanings = st.lists(st.tuples(st.sampled_from(["eng-000", "ita-000", "spa-000"]), words), min_size=1, max_size=4)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 2), st.lists(meanings, max_size=4)), max_size=3), st.data())
def test_any_content_is_read_back(tmp_path_factory, monkeypatch, sources, data):
    monkeypatch.setattr(streams, "BLOCK_BYTES", data.draw(st.integers(1, 200)))
    sources, folder = [(1, 1, [DOG]), *sources], tmp_path_factory.mktemp("copy")
    path = FORMS[data.draw(st.sampled_from(list(FORMS)))](folder, sources)
    lexicon = open_panlex(path, folder).read({"eng-000": "eng-000", "ita-000": "ita-000"})
    expressions = [tuple(row.values()) for row in lexicon.expressions.to_pylist()]
    owners = [lexicon.sources[row] for row in lexicon.meanings["source"].to_pylist()]
    found = [(source.quality, source.group, set()) for source in owners]
    for row in lexicon.denotations.to_pylist():
        found[row["meaning"]][2].add(expressions[row["expression"]])
    expected = [
        (q, g, {(uid, text.strip(" ")) for uid, text in meaning if uid != "spa-000"})
        for q, g, entries in sources
        for meaning in entries
    ]
    assert found == [entry for entry in expected if len(dict(entry[2])) == 2]


PLAIN = [(5, 1, [[("eng-000", f"word{n}"), ("ita-000", f"parola{n}")] for n in range(8)])]
SWADESH = {f"s/swadesh110/{uid}.txt": "".join(f"{uid}{n}\n" for n in range(8)) for uid in ("eng-000", "ita-000")}
TEXT_FORMS = [made_up.csv_snapshot(PLAIN), made_up.meaning_tables(PLAIN), SWADESH]


def words_in(path, scratch):
    lexicon = open_panlex(path, scratch).read()
    return set(lexicon.expressions["text"].to_pylist())


@given(
    st.sampled_from(TEXT_FORMS), st.sampled_from([b'"', b",", b"\t", b"\0", b"\xff", b"-", b"9" * 30, b""]), st.data()
)
def test_a_slip_in_one_row_is_refused_or_costs_only_that_row(tmp_path_factory, files, slip, data):
    folder = tmp_path_factory.mktemp("copy")
    sound = words_in(made_up.unzipped(folder / "p", files), folder)
    name = data.draw(st.sampled_from([name for name, text in files.items() if text.count("\n") > 4]))
    content = files[name].encode()
    place = data.draw(st.integers(0, len(content)))
    try:
        found = words_in(made_up.unzipped(folder / "p", {name: content[:place] + slip + content[place:]}), folder)
    except UdictError as error:
        assert str(folder) in str(error)
    else:
        assert len(sound - found) <= 2 and len(found - sound) <= 2


def test_a_quote_that_is_never_closed_is_refused(tmp_path):
    files = made_up.csv_snapshot(PLAIN)
    literal = files | {"panlex/expr.csv": files["panlex/expr.csv"].replace("word7", 'word7"')}
    assert 'word7"' in words_in(made_up.unzipped(tmp_path / "p", literal), tmp_path)
    opening = files | {"panlex/expr.csv": files["panlex/expr.csv"].replace("word7", '"word7')}
    with pytest.raises(UdictError, match=r"expr\.csv, line 3: a quote is never closed"):
        words_in(made_up.unzipped(tmp_path / "p", opening), tmp_path)


@pytest.mark.filterwarnings("error")
@given(st.sampled_from(list(FORMS)), st.binary(max_size=4), st.sampled_from([0, 1, 4, 10**6]), st.data())
def test_a_damaged_copy_is_read_or_refused(tmp_path_factory, form, junk, lost, data):
    folder = tmp_path_factory.mktemp("copy")
    path = FORMS[form](folder, SOURCES)
    file = data.draw(st.sampled_from(sorted(path.rglob("*.csv")))) if path.is_dir() else path
    content = file.read_bytes()
    place = data.draw(st.integers(0, len(content)))
    file.write_bytes(content[:place] + junk + content[place + lost :])
    try:
        found = words_in(path, folder)
    except UdictError as error:
        assert str(folder) in str(error)
    else:
        assert all(isinstance(word, str) and "\0" not in word for word in found)
