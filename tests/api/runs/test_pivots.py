"""Pairs by two hops through other languages."""

import pytest

import udict
from tests import made_up
from udict.base.errors import UdictError

HOPS = [
    (4, 1, [[("eng-000", "dog"), ("fra-000", "chien")]]),
    (2, 1, [[("eng-000", "dog"), ("fra-000", "chien")], [("fra-000", "chien"), ("ita-000", "same group")]]),
    (9, 2, [[("fra-000", "chien"), ("ita-000", "cane")]]),
    (5, 3, [[("eng-000", "dog"), ("deu-000", "Hund")], [("eng-000", "cat"), ("ita-000", "gatto")]]),
    (5, 4, [[("deu-000", "Hund"), ("ita-000", "cane")]]),
]


def test_two_hops_follow_panlexs_rule(any_database, cli, tmp_path):
    cli("ingest", "panlex", made_up.zipped(tmp_path / "p.zip", made_up.csv_snapshot(HOPS)))
    result = cli("pairs", "--langs", "eng,ita", "--via", "fra,deu")
    assert result.stdout == "dog\tcane\t11\ncat\tgatto\t5\n" and "1 direct pairs, and 1 more" in result.stderr


def test_a_pivot_without_vectors_connects_two_languages(home, world):
    sources = [
        (5, group, [[(f"{lang}-000", world.word(lang, row)), ("eng-000", f"e{row}")] for row in range(200)])
        for group, lang in enumerate(["ita", "spa"])
    ]
    udict.ingest_panlex(home, made_up.zipped(world.folder / "p.zip", made_up.csv_snapshot(sources)))
    for lang in ("ita", "spa"):
        udict.ingest_vectors(home, world.vector_file(lang), lang=lang)
    udict.ingest_pairs(home, world.pair_file("ita", "spa", range(150, 250)), langs="ita,spa", name="test", split="test")
    with pytest.raises(UdictError, match="No dictionary connects"):
        udict.train(home, "ita,spa", via="none")
    facts = udict.train(home, "ita,spa", settings={"steps": 3}).provenance
    assert (facts["pairs"], facts["derived"], facts["withheld"]) == ({"ita,spa": 0}, {"ita,spa": 150}, {"ita,spa": 50})
    assert facts["validation"]["ita-spa"]["two_hops"] and udict.evaluate(home)[0].precision[1] > 0.95
