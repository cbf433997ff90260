import json

import numpy as np
import pytest

import udict
from udict.api.runs.recording import Recorder
from udict.base.errors import UdictError

THESIS = {"method": "thesis", "dataset": "split"}


@pytest.fixture
def split(stocked):
    udict.create_dataset(stocked, "split", "eng,ita", validation_size=60)
    return stocked


def curve(home, run, name):
    metrics = [metric for metric in udict.show_run(home, run).metrics if metric[1] == name]
    return {epoch: np.mean([m[3] for m in metrics if m[0] == epoch]) for epoch, *_ in metrics}


def test_the_best_p1_wins_while_the_maps_collapse(split, cli):
    settings = ["epochs=600", "validate_every=50", "optimiser=adam", "rate=0.003"]
    said = cli(
        "train",
        "--langs",
        "eng,ita",
        "--dataset",
        "split",
        "--method",
        "thesis",
        "--name",
        "r",
        "--keep-checkpoints",
        *(f"--set={s}" for s in settings),
    ).stderr
    assert "Epoch 50 of 600: " in said and "held-back words right" in said
    p1, cosine, small = (
        curve(split, "r", name) for name in ("validation P@1", "validation cosine", "small singular values")
    )
    best = max(p1, key=p1.get)
    assert 0 < best < max(cosine, key=cosine.get) and small[0] == 0 < small[600]
    np.testing.assert_array_equal(
        udict.load_run(split, "r").maps["eng"], udict.load_run(split, f"r@{best}").maps["eng"]
    )
    scores = json.loads(cli("eval", "r@600", "--split", "validation", "--retrieval", "nn", "--json").stdout)
    assert np.mean([score["p1"] for score in scores]) == pytest.approx(p1[600])


def test_without_validation_the_last_epoch_is_the_model(stocked):
    run = udict.train(stocked, "eng,ita", method="thesis", settings={"epochs": 7, "validate_every": 3})
    assert run.provenance["chosen_epoch"] == 7 and list(curve(stocked, run, "training cosine")) == [3, 6, 7]
    with pytest.raises(UdictError, match="--keep-checkpoints"):
        udict.load_run(stocked, f"{run.name}@3")


@pytest.mark.parametrize("how", ["same command", "resume"])
@pytest.mark.parametrize(
    ("method", "settings"),
    [("thesis", {"optimiser": "adam", "rate": 0.02, "svd_mode": 1, "svd_every": 3}), ("max-margin", {})],
)
def test_an_interrupted_run_ends_as_an_uninterrupted_one(any_database, split, cli, monkeypatch, how, method, settings):
    options = {"method": method, "dataset": "split", "settings": settings | {"epochs": 10, "validate_every": 2}}
    udict.train(split, "eng,ita", name="whole", **options)
    store = Recorder.store

    def interrupted(self, snapshot):
        if snapshot.epoch == 6:
            raise KeyboardInterrupt
        return store(self, snapshot)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Recorder, "store", interrupted)
        udict.train(split, "eng,ita", **options)
    assert udict.show_run(split).run.name == "whole"
    if how == "resume":
        assert "Resuming from epoch 4" in cli("train", "--resume").stderr
    else:
        udict.train(split, "eng,ita", **options)
    assert [run.name for run in udict.list_runs(split)] == ["whole", f"{method}-2"]
    assert udict.show_run(split).metrics == udict.show_run(split, "whole").metrics
    np.testing.assert_array_equal(udict.load_run(split).maps["eng"], udict.load_run(split, "whole").maps["eng"])


def test_init_continues_from_another_runs_maps(stocked):
    udict.train(stocked, "eng,ita", method="spectral", name="start")
    run = udict.train(stocked, "eng,ita", method="thesis", settings={"epochs": 0}, init="start")
    assert run.provenance["settings"]["normalise"] == "unit,centre,unit"
    np.testing.assert_array_equal(udict.load_run(stocked).maps["ita"], udict.load_run(stocked, "start").maps["ita"])
    with pytest.raises(UdictError, match="no --init"):
        udict.train(stocked, "eng,ita", method="xing", init="start")


def test_settings_come_from_a_file_and_then_from_set(stocked, cli, world):
    config = world.write("c.toml", 'method = "thesis"\nepochs = 2\nbatch-size = 8\n')
    cli("train", "--langs", "eng,ita", "--config", config, "--set", "batch_size=32")
    settings = udict.show_run(stocked).run.provenance["settings"]
    assert (settings["epochs"], settings["batch_size"]) == (2, 32)
    assert "svd_mode" in cli("methods", "thesis").stdout
