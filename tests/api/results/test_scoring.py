"""Scoring and comparing runs."""

import json

import udict
from tests import made_up
from tests.api.results.tables import rows_of


def test_evaluation_states_its_rules(stocked, world, cli, tmp_path):
    udict.train(stocked, "eng,ita,spa", method="spectral")
    pairs = [
        *made_up.word_pairs(world.vectors, "eng", "ita", range(300, 306)),
        (world.word("eng", 9), world.word("ita", 8)),
        ("absent", "x"),
    ]
    test = world.write("t.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs))
    found = json.loads(
        cli(
            "eval", "--test", test, "--langs", "en,it", "--k", "1,400", "--json", "--per-word", tmp_path / "w.tsv"
        ).stdout
    )[0]
    assert (found["p1"], found["p400"], found["all_words"]["p1"]) == (6 / 7, 1, 6 / 8)
    assert found["intervals"]["p1"] == [4 / 7, 1] and found["by_frequency"] == [
        {"ranks": "1-5k", "queries": 7, "p1": 6 / 7, "p400": 1}
    ]
    row = rows_of(tmp_path / "w.tsv")[0]
    assert (row["word"], row["expected"], row["predicted"].split(" | ")[0]) == (
        *pairs[6],
        world.word("ita", 9),
    ) and int(row["rank"]) > 1
    shown = cli("eval", "--details").stdout
    assert "from \\ to" in shown and "not spelt identically" in shown


def test_compare_tells_a_difference_from_noise(stocked, cli):
    for name, method, settings in (("a", "spectral", {}), ("b", "xing", {}), ("c", "spectral", {"width": 2})):
        udict.train(stocked, "eng,ita", name=name, method=method, settings=settings)
    found = json.loads(cli("runs", "compare", "a", "b", "c", "--direction", "forward", "--json").stdout)
    assert [(change["run"], change["significant"]) for change in found["differences"]] == [("b", False), ("c", True)]
    assert found["facts"]["settings.width"] == [0, None, 2] and "seed" not in found["facts"]
    assert "more than noise" in cli("runs", "compare", "a", "c").stdout
