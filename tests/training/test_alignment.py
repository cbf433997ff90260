"""A failed alignment is found by every method, kept with the model, and heeded wherever it predicts."""

import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import udict
from tests import made_up
from tests.methods.test_methods import QUICK, RIVALS
from udict.base.errors import UdictError

SHORT = QUICK | {"joint": {"steps": 2}, "max-margin": {"epochs": 4}}


def slipped(vectors, rows):
    return [(vectors["eng"].words[row], vectors["ita"].words[row + 1]) for row in range(rows)]


@pytest.mark.parametrize("rows", [45, 200])
@pytest.mark.parametrize("name", [*RIVALS, "thesis", "spectral", "joint"])
def test_every_method_tells_a_failure_and_trains_on_every_pair(name, rows):
    vectors = made_up.languages(["eng", "ita"], noise=0.05)
    right = made_up.word_pairs(vectors, "eng", "ita", range(rows))
    settings = {"epochs": 40, "batch_size": 16} if name == "thesis" else SHORT.get(name)
    sound, failed = (
        udict.fit(vectors, pairs, method=name, settings=settings) for pairs in (right, slipped(vectors, rows))
    )
    assert (sound.provenance.get("unaligned"), failed.provenance.get("unaligned")) == ([], ["ita"])
    assert len(sound.training_pairs["eng", "ita"]) == rows


def test_sound_pairs_do_not_vouch_for_maps_that_have_not_learnt_them():
    model = made_up.fit("thesis", made_up.languages(["eng", "ita"]), {"epochs": 0})
    assert model.provenance["unaligned"] == ["ita"]


@pytest.fixture
def failed(stocked, world, cli):
    """A run in which spa's vectors are noise."""
    noise = np.random.default_rng(9).standard_normal((400, 16))
    file = world.write("noise.vec", made_up.vector_text(world.vectors["spa"].words, noise))
    udict.ingest_vectors(stocked, file, lang="spa", default=True)
    said = cli("train", "--langs", "spa,eng,ita", "--method", "spectral").stderr
    assert "spa has not aligned with eng, ita" in said
    assert "eng has not" not in said
    return stocked


def test_translate_predicts_only_where_the_languages_have_aligned(failed, world, cli):
    result = cli(
        "translate", world.word("eng", 3), world.word("eng", 350), "--from", "eng", "--to", "ita,spa", "--json"
    )
    _, attested, sound, refused = map(json.loads, result.stdout.splitlines())
    assert attested["translations"][0]["kind"] == "attested"
    assert sound["translations"][0]["word"] == world.word("ita", 350)
    assert not any("space" in entry.get("evidence", ()) for entry in attested["translations"] + refused["translations"])
    assert all(entry["score"] < 0.1 for entry in refused["translations"])
    assert "spa has not aligned" in refused["unaligned"]
    assert "spa has not aligned" in result.stderr


def test_exports_and_scores_heed_the_verdict(failed, world, cli, tmp_path):
    said = cli("export", "dictionary", "--langs", "eng,spa", "--evidence", "space", "-o", tmp_path / "d.csv").stderr
    with (tmp_path / "d.csv").open() as stream:
        assert {row["kind"] for row in csv.DictReader(stream)} == {"attested"}
    assert "spa has not aligned" in said
    scored = cli("eval", "--langs", "eng,spa", "--json")
    assert [(score["queries"], score["aligned"]) for score in json.loads(scored.stdout)] == [(100, False)] * 2
    assert "spa has not aligned" in scored.stderr
    assert "spa has not aligned" in cli("export", "vectors", "--lang", "spa", "-o", tmp_path / "spa.npy").stderr
    assert np.load(tmp_path / "spa.npy").shape == (400, 16)
    cli("report", "-o", tmp_path / "r.html")
    assert "spa has not aligned" in (tmp_path / "r.html").read_text()


def test_the_verdict_travels_with_the_model(failed, world, tmp_path, caplog):
    udict.export_model(failed, output=tmp_path / "model")
    model = udict.load(tmp_path / "model")
    assert model.translate([world.word("eng", 350)], "eng", "spa") == [[]]
    assert "spa has not aligned" in caplog.text
    french = made_up.languages(["eng", "ita", "spa", "fra"])["fra"]
    pairs = {("eng", "fra"): made_up.word_pairs(world.vectors | {"fra": french}, "eng", "fra", range(200))}
    assert udict.fit({"fra": french}, pairs, method="spectral", extend=model).provenance["unaligned"] == ["spa"]


def test_the_first_format_keeps_its_sound_directions(world):
    model = made_up.fit("spectral", world.vectors)
    scores = {"eng-ita": 0.9, "ita-eng": 0.9, "eng-spa": 0.01, "spa-eng": 0.02}
    record = {
        "unaligned": ["eng", "spa"],
        "validation": {name: {"words": 100, "p1": 0, "p10": p10} for name, p10 in scores.items()},
    }
    model = replace(model, record=udict.RunRecord.from_json({"languages": model.languages} | record))
    assert [len(model.translate(world.word("eng", 0), "eng", lang)[0]) for lang in ("ita", "spa")] == [5, 0]


def test_vectors_of_another_language_predict_nothing(home, world, cli):
    """They share a tenth of their words with the right ones, as related languages do, and align well on those."""
    words = [world.word("spa" if row % 10 else "ita", row) for row in range(400)]
    udict.ingest_vectors(home, world.vector_file("eng"), lang="eng")
    udict.ingest_vectors(
        home, world.write("v.vec", made_up.vector_text(words, world.vectors["spa"].matrix)), lang="ita"
    )
    udict.ingest_pairs(home, world.pair_file("eng", "ita", range(380)), langs="eng,ita", name="d")
    said = cli("train", "--langs", "eng,ita", "--method", "spectral").stderr
    assert udict.translate(home, world.word("eng", 391), "eng")[0].predicted == []
    assert "eng,ita: 38 pairs; 342 unusable (342 with no vector in ita)" in said
    assert "ita has not aligned with eng: its vectors lack the translations of 90% of common words" in said


def test_one_file_for_two_languages_predicts_nothing(home, world, cli):
    udict.ingest_vectors(home, world.vector_file("eng"), lang="eng")
    udict.ingest_vectors(home, world.vector_file("eng"), lang="ita", limit=390)
    udict.ingest_pairs(home, world.pair_file("eng", "eng", range(200)), langs="eng,ita", name="d")
    assert "its vectors are those of eng" in cli("train", "--langs", "eng,ita", "--method", "spectral").stderr
    assert udict.translate(home, world.word("eng", 350), "eng")[0].predicted == []


def test_a_direction_without_a_dictionary_is_as_cautious_as_its_weaker_language():
    """Half of spa's words are where they should be, and the others are near some other word's place."""
    vectors = made_up.languages(words=2000, width=32, noise=0.3)
    misplaced = np.flatnonzero(np.random.default_rng(0).random(2000) < 0.5)
    vectors["spa"].matrix[misplaced] = vectors["spa"].matrix[np.roll(misplaced, 7)]
    rows = np.arange(1, 2000, 2)
    model = made_up.fit("joint", vectors, {"steps": 0}, rows=rows - 1, links=[("eng", "ita"), ("eng", "spa")])
    for link in (("spa", "ita"), ("ita", "spa")):
        scores, found = model.direction(*link).search(rows, 1, "ranked")
        assert scores.mean() < np.mean(found[:, 0] == rows) + 0.1


def test_runs_are_compared_by_one_rule_which_is_named(stocked, cli):
    udict.train(stocked, "eng,ita", name="ranked", settings={"steps": 0})
    udict.train(stocked, "eng,ita", name="plain", method="spectral")
    found = udict.compare_runs(stocked, ["ranked", "plain"])
    assert {score.retrieval for scores in found.scores for score in scores} == {"csls"}
    assert "csls" in cli("runs", "compare", "ranked", "plain").stdout


@pytest.mark.parametrize("setting", [{"width": 8}, {"normalise": "centre"}, {"power": 1}])
def test_a_setting_that_a_fixed_space_overrules_is_refused(world, setting):
    with pytest.raises(UdictError, match=f"the setting {next(iter(setting))} cannot"):
        made_up.fit("spectral", world.vectors, setting, fixed="eng")


def test_a_run_records_the_settings_that_held(world):
    settings = made_up.fit("spectral", world.vectors, fixed="eng").provenance["settings"]
    assert (settings["normalise"], settings["width"]) == ("unit", 16)


def test_the_settings_hold_without_self_learning(world):
    plain, firm = (made_up.fit("joint", world.vectors, {"words": 0, "steps": 0, "ridge": ridge}) for ridge in (0.5, 50))
    assert not np.allclose(plain.maps["eng"], firm.maps["eng"], atol=1e-3)
    assert plain.ranker.spelling


def test_a_narrow_language_holds_back_no_other():
    vectors = made_up.languages(["eng", "ita"], width=32, noise=0.5)
    vectors["spa"] = udict.Vectors(made_up.languages()["spa"].words, vectors["eng"].matrix[:, :4].copy())
    assert made_up.p1(made_up.fit("spectral", vectors), "eng", "ita") > 0.95


PLUGIN = """
import dataclasses, numpy, udict

@dataclasses.dataclass(frozen=True)
class Mine(udict.methods.spectral.Spectral):
    def fit(self, job):
        return udict.Solution({lang: matrix[:, :WIDTH] for lang, matrix in super().fit(job).maps.items()})
"""


def test_a_sweep_trains_an_edited_method_anew(stocked, world, tmp_path, monkeypatch):

    site = tmp_path / "site"
    metadata = {"METADATA": "Name: mine\nVersion: 1\n", "entry_points.txt": "[udict.methods]\nmine = mine:Mine\n"}
    made_up.unzipped(site / "mine-1.dist-info", metadata)
    monkeypatch.setenv("PYTHONPATH", str(site))
    sweep = world.write("s.toml", 'langs = "eng,ita"\nmethod = "mine"\n')

    def score(width):
        (site / "mine.py").write_text("import udict.methods.spectral" + PLUGIN.replace("WIDTH", str(width)))
        shutil.rmtree(site / "__pycache__", ignore_errors=True)
        printed = subprocess.check_output([sys.executable, "-m", "udict", "sweep", sweep, "--json", "--workers", "1"])
        return json.loads(printed)["scores"][0]["p1"]

    assert score(2) < 0.5 < score(16)


def test_a_resumed_run_keeps_its_device(stocked, monkeypatch):
    class Interrupter(udict.Reporter):
        def say(self, message):
            if message.startswith("Epoch 1 of 2"):
                raise KeyboardInterrupt

    with udict.Home(reporter=Interrupter()) as home, pytest.raises(KeyboardInterrupt):
        udict.train(home, "eng,ita", method="thesis", settings={"epochs": 2, "validate_every": 1}, backend="numpy:cpu")
    assert udict.resume(stocked).provenance["backend"] == "numpy:cpu"
