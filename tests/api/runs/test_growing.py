"""Adding a language, and keeping a space as it is."""

import numpy as np
import pytest

import udict
from tests import made_up


@pytest.mark.parametrize("method", ["joint", "spectral"])
def test_a_language_is_added_without_moving_the_others(stocked, world, cli, method):
    short = ["--set", "steps=5"] if method == "joint" else []
    cli("train", "--langs", "eng,ita", "--name", "two", "--method", method, *short)
    cli("remove", "vectors", "--lang", "ita")
    cli("train", "--extend", "two", "--langs", "spa", "--method", method, *short)
    two, three = udict.load_run(stocked, "two"), udict.load_run(stocked)
    assert three.translate(world.vectors["ita"].words, "ita", "eng") == two.translate(
        world.vectors["ita"].words, "ita", "eng"
    )
    assert made_up.p1(three, "spa", "ita", retrieval="ranked") > 0.95
    assert "already" in cli("train", "--extend", "two", "--langs", "ita", fails=True).stderr


def test_one_space_can_stay_as_it_is(stocked, world, cli, tmp_path):
    cli("train", "--langs", "eng,ita", "--fix", "en", "--name", "fixed", "--set", "steps=5")
    cli("train", "--extend", "fixed", "--langs", "spa", "--set", "steps=5")
    for lang in ("eng", "spa"):
        cli("export", "vectors", "--lang", lang, "-o", tmp_path / f"{lang}.npy")
    eng, spa = (np.load(tmp_path / f"{lang}.npy") for lang in ("eng", "spa"))
    np.testing.assert_array_equal(eng, world.vectors["eng"].matrix)
    assert np.linalg.norm(spa - eng) < 0.4 * np.linalg.norm(eng)
    assert made_up.p1(udict.load_run(stocked), "spa", "eng") > 0.95
