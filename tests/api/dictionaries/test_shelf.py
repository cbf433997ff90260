"""Graphs and rows answer alike, and an open shelf does not change."""

from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import udict
from tests.api.ingest.test_panlex_copies import CONTENT, EVERY_FORM, stored
from tests.formats.test_panlex import DOG, FORMS, SOURCES
from udict.api.dictionaries import shelf as shelves
from udict.api.dictionaries.network import open_network
from udict.api.dictionaries.shelf import open_shelf
from udict.base import limits
from udict.data import linking
from udict.graph.attested import look_up

UIDS = {"eng-000": "eng", "ita-000": "ita", "spa-000": "spa", "eng-005": "eng-005"}
CODES = list(UIDS.values())


def attested(shelf, words, link):
    """For each word: (translation, score, sources), in the order of the alphabet."""
    listings = look_up(open_network(shelf), words, link)
    return [[entry[:3] for entry in listing.translations] if listing else [] for listing in listings]


TEXTS = ["a", "A", "a ", "b", "é", "ΟΣ"]  # few, so that words and whole meanings recur
meanings = st.lists(st.tuples(st.sampled_from(list(UIDS)), st.sampled_from(TEXTS)), min_size=1, max_size=6)
sources = st.lists(st.tuples(st.integers(0, 3), st.integers(1, 2), st.lists(meanings, max_size=8)), max_size=3)


def answers(home):
    with open_shelf(home) as shelf:
        links = list(combinations(CODES, 2))
        tables = {link: shelf.attested(link, ["train"]).select(["first", "second", "quality"]) for link in links}
        return {
            "languages": shelf.languages,
            "attested": {link: Counter(map(str, table.to_pylist())) for link, table in tables.items()},
            "joined": [shelf.count_links(link, 1) for link in links],
            "neighbours": [list(shelf.neighbours(lang).items()) for lang in CODES],
            "looked up": [attested(shelf, [*TEXTS, "É", "\udc80"], link) for link in links[:2]],
            "tests": (shelf.test_pairs(), len(shelf.attested(links[0], ["test"]))),
        }


@settings(max_examples=settings.default.max_examples // 3)
@given(sources, st.permutations(CODES), st.sampled_from(["zip", "new Lite", "meaning tables"]), st.integers(1, 9))
def test_whole_partial_and_grown_copies_agree(tmp_path_factory, monkeypatch, sources, order, form, batch):
    monkeypatch.setattr(limits, "MEMBERS_PER_MEANING", 2)
    monkeypatch.setattr(linking, "BATCH", batch)
    folder = tmp_path_factory.mktemp("copy")
    snapshot = EVERY_FORM[form](folder, [(1, 1, [[(uid, "all") for uid in UIDS]]), *sources])
    with udict.Home(folder / "a") as whole, udict.Home(folder / "b") as partial, udict.Home(folder / "c") as grown:
        udict.ingest_panlex(whole, snapshot)
        udict.ingest_panlex(partial, snapshot, langs=CODES)
        for lang in order:
            before = stored(grown, CONTENT)
            udict.ingest_panlex(grown, snapshot, langs=[lang])
            assert before < stored(grown, CONTENT)
        assert answers(whole) == answers(partial) == answers(grown)


@pytest.mark.parametrize("langs", ["eng,ita,spa", None])
def test_graphs_and_lists_are_counted_together(any_database, home, world, langs):
    udict.ingest_panlex(home, FORMS["zip"](world.folder, [(5, 1, [DOG, [*DOG, ("spa-000", "perro")]])]), langs=langs)
    udict.ingest_pairs(home, world.write("a.tsv", "dog\tcane\n"), langs="eng,ita", name="list")
    udict.ingest_pairs(home, world.write("b.tsv", "cat\tgatto\n"), langs="eng,ita", name="list", split="test")
    with open_shelf(home) as shelf:
        assert list(shelf.neighbours("eng").items()) == [("ita", 3), ("spa", 1)]
        assert shelf.neighbours("wol") == {}
        assert [shelf.count_links(("ita", "eng"), most) for most in (1, 2, 9)] == [1, 2, 3]
        assert attested(shelf, ["Dog"], ("eng", "ita"))[0][0][:2] == ("cane", 6)


@pytest.mark.parametrize("langs", ["eng,ita", None])
def test_an_open_shelf_outlasts_its_dictionary(any_database, home, tmp_path, langs):
    udict.ingest_panlex(home, FORMS["zip"](tmp_path, SOURCES), langs=langs)
    with open_shelf(home) as shelf, udict.Home() as other:
        udict.remove_dictionary(other, "panlex")
        assert len(shelf.attested(("eng", "ita"), ["train"])) == 3
        assert attested(shelf, ["dog"], ("eng", "ita"))[0][0][1] == 10


def test_a_graph_that_is_replaced_while_a_shelf_opens_gives_way_to_the_new_one(home, tmp_path, monkeypatch):
    udict.ingest_panlex(home, FORMS["zip"](tmp_path, SOURCES))
    choose = shelves.choose_dictionaries

    def choose_and_be_overtaken(connection, names):
        chosen = choose(connection, names)
        monkeypatch.setattr(shelves, "choose_dictionaries", choose)
        with udict.Home() as other:
            udict.ingest_panlex(other, FORMS["folder"](tmp_path, [(2, 1, [DOG])]), replace=True)
        return chosen

    monkeypatch.setattr(shelves, "choose_dictionaries", choose_and_be_overtaken)
    assert udict.pairs(home, "eng,ita")["score"].to_pylist() == [2]
