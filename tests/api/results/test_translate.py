"""Translating, as a user meets it."""

import json


def test_translate_shows_attested_and_predicted_apart(trained, world, cli):
    word, slip = world.word("eng", 7), world.word("eng", 8)[:-1]
    shown = cli(
        "translate",
        "--input",
        world.write("w.txt", f"\ufeff{word.upper()}\r\n\r\n{slip}\r\n"),
        "--from",
        "en",
        "--to",
        "it",
    ).stdout
    assert "with its confidence" in shown and f"{world.word('ita', 7)} (source: eng-ita-0-199.tsv)" in shown
    assert f"did you mean {world.word('eng', 8)}?" in shown and "spa" not in shown.split()
    assert "line 1" in cli("translate", "--from", "eng", input=b"caf\xe9\n", fails=True).stderr


def test_neighbours_come_from_every_language(trained, world, cli):
    found = json.loads(cli("neighbours", world.word("ita", 350), "-k", 3, "--json").stdout)
    assert [found[lang][0]["word"] for lang in ("eng", "spa")] == [world.word("eng", 350), world.word("spa", 350)]
    assert len(found["ita"]) == 3 and found["ita"][0]["word"] != world.word("ita", 350)
    assert "did you mean" in cli("neighbours", world.word("eng", 350)[1:], fails=True).stderr
