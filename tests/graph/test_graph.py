"""A graph says what its lexicon said."""

import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import made_up
from tests.formats.test_panlex import DOG
from udict.base.errors import UdictError
from udict.data import linking
from udict.data.ids import IdIndex
from udict.data.lexicon import Lexicon, Meaning, Source
from udict.data.words import fold
from udict.formats.readers.panlex import open_panlex
from udict.graph import Graph, build, numbering
from udict.graph.build import write_graph

CODES = ["ita", "eng-005", "eng"]
SOURCES = [Source("grouped", 3, 7), Source("loose", 2, split="test")]
# Letters that Arrow and Python fold differently, and ones that UTF-8 and UTF-16 order differently.
texts = st.text("aAbΣσςİiI_`’ẞßÉe\u0301\uffff😀 ", min_size=1, max_size=3)
words = st.lists(st.tuples(st.sampled_from(CODES), texts), max_size=5)
meanings = st.lists(st.builds(Meaning, words, st.integers(0, 1), st.none() | st.just(0.5)), max_size=10)


def built(lexicon, folder):
    folder.mkdir(exist_ok=True)
    write_graph(lexicon, folder)
    return Graph(folder)


@given(meanings, texts, st.integers(1, 9))
def test_a_graph_holds_its_lexicon(tmp_path_factory, monkeypatch, meanings, typed, batch):
    for module, name in ((linking, "BATCH"), (build, "BATCH"), (numbering, "_WORDS_AT_ONCE")):
        monkeypatch.setattr(module, name, batch)
    graph = built(Lexicon.of(SOURCES, meanings), tmp_path_factory.mktemp("graph"))
    kept = [meaning for meaning in meanings if len(dict(meaning.words)) > 1]
    distinct = {word for meaning in kept for word in meaning.words}
    ordered = sorted(distinct, key=lambda word: (word[0], fold(word[1], word[0]), word[1]))
    assert [(lang, graph.words[word]) for lang in graph.languages for word in graph.words_of(lang)] == ordered
    assert [graph.languages[n] for n in graph.languages_of(np.arange(len(ordered)))] == [lang for lang, _ in ordered]

    members = [sorted(map(ordered.index, set(meaning.words))) for meaning in kept]
    assert [graph.meaning_words[number].tolist() for number in range(len(graph.meaning_words))] == members
    for number, word in enumerate(ordered):
        assert graph.word_meanings[number].tolist() == [m for m, own in enumerate(members) if number in own]
        assert number in graph.find(*word)
        assert number in graph.starting_with(*word, 99)
    every = np.arange(len(kept))
    assert graph.qualities(every).tolist() == [m.weight or SOURCES[m.source].quality for m in kept]
    assert graph.groups(every).tolist() == [-1 - n if m.source else 7 for n, m in enumerate(kept)]

    for lang in CODES:
        own = {number: fold(text, lang) for number, (code, text) in enumerate(ordered) if code == lang}
        assert list(graph.find(lang, typed)) == [number for number in own if own[number] == fold(typed, lang)]
        prefixes = (fold(typed, lang), fold(typed + "a", lang)[:-1])
        assert graph.starting_with(lang, typed, 3) == [n for n in own if own[n].startswith(prefixes)][:3]
        sharing = [set(dict(meaning.words)) - {lang} for meaning in kept if lang in dict(meaning.words)]
        assert graph.neighbours(lang) == Counter(other for others in sharing for other in others)
    links = [
        (first, second, number)
        for number, own in enumerate(members)
        for first in own
        for second in own
        if (ordered[first][0], ordered[second][0]) == ("ita", "eng")
    ]
    assert sorted(zip(*graph.links("ita", "eng"), strict=True)) == sorted(links)
    assert graph.count_links("eng", "ita", 3) == min(len(links), 3)


@given(st.lists(st.integers(0, 200) | st.integers(0, 2**24)), st.lists(st.integers(0, 200) | st.just(2**32 - 1)))
def test_sparse_ids_are_found(ids, others):
    asked = [*ids, *others]
    rows = IdIndex(np.array(ids, np.uint32)).renumber(pa.table({"id": pa.array(asked, pa.uint32())}), "id")
    assert rows["id"].to_pylist() == [ids.index(number) for number in asked if number in ids]


def test_a_word_that_is_listed_twice_is_one_word(tmp_path):
    lexicon = Lexicon.of(SOURCES, [Meaning([("en", "dog"), ("eng", "dog"), ("it", "cane")])])
    assert built(lexicon, tmp_path).meaning_words[0].tolist() == [0, 1]


def test_senses_follow_their_meanings(tmp_path):
    lexicon = Lexicon.of(SOURCES, [Meaning([("eng", "alone")]), Meaning(DOG), Meaning(DOG, 1)])
    glosses = pa.table({"meaning": [2, 0, 2], "language": ["eng", "eng", None], "text": ["pet", "gone", "zool."]})
    parts = pa.table({"meaning": [1], "text": ["noun"]})
    graph = built(replace(lexicon, glosses=glosses, parts=parts), tmp_path)
    assert [graph.glosses(0), graph.glosses(1)] == [[], [("pet", "eng"), ("zool.", None)]]
    assert [graph.part(0), graph.part(1)] == ["noun", None]
    assert graph.source_tests.tolist() == [False, True]


def test_a_snapshot_gives_glosses_and_names(tmp_path, caplog):
    files = made_up.csv_snapshot([(5, 1, [[("ita-000", "italiano")], DOG])])
    files["panlex/langvar.csv"] = "id,lang_code,var_code,name_expr\n7,ita,0,90\n8,eng,0,4\n9,,0,\n"
    files["panlex/definition.csv"] = "id,meaning,langvar,txt\n1,500,7,lingua\n2,501,8,a pet\n"
    graph = built(open_panlex(made_up.zipped(tmp_path / "p.zip", files), tmp_path).read(), tmp_path / "graph")
    assert graph.glosses(0) == [("a pet", "eng")]
    assert [graph.name(lang) for lang in ("ita", "eng", "wol")] == ["italiano", None, None]

    files["panlex/definition.csv"] = "something else\n"
    assert len(open_panlex(made_up.zipped(tmp_path / "p.zip", files), tmp_path).read().meanings) == 1
    assert "glosses are left out" in caplog.text


@pytest.mark.parametrize(("layout", "table", "column"), [("old", "lv", "tt"), ("bare", "langvar", "name_expr_txt")])
def test_lite_gives_names(tmp_path, layout, table, column):
    path = made_up.lite(tmp_path / "db.sqlite", [(5, 1, [DOG])], layout)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"ALTER TABLE {table} ADD {column}")
        database.execute(f"UPDATE {table} SET {column} = 'italiano' WHERE uid = 'ita-000'")
    assert built(open_panlex(path, tmp_path).read(), tmp_path / "graph").name("ita") == "italiano"


def test_a_newer_format_is_refused(tmp_path):
    built(Lexicon.of(SOURCES, [Meaning(DOG)]), tmp_path)
    (tmp_path / "graph.json").write_text('{"format": 2}')
    with pytest.raises(UdictError, match="upgrade udict"):
        Graph(tmp_path)
