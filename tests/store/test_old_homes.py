"""A home and a model of each release must open whole. Run this module to add the current version's."""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

import udict
from tests import made_up

HOMES = Path(__file__).parent.with_name("homes")


def observe(folder):
    """What the stored data says: exact facts, and numbers that may differ by rounding."""
    with udict.Home(folder / "home", db="") as home:
        assert udict.check(home) == []
        models = [udict.load_run(home, run, cache=False) for run in ("joint", "thesis", "thesis@2")] + [
            udict.load(folder / "model")
        ]
        answers = [
            entry
            for m in models
            for found in m.translate(m.vectors["eng"].words[::40], "eng", "ita", 2)
            for entry in found
        ]
        facts = {
            "vectors": [
                (found.language, found.name, found.checksum, found.is_default) for found in udict.info(home).vectors
            ],
            "pairs": [udict.pairs(home, "eng,ita", dicts=name).slice(0, 3).to_pylist() for name in ("words", "panlex")],
            "counts": [vars(count) for count in udict.info(home).pairs],
            "split": {
                name: counts["pairs"] for name, counts in udict.dataset_stats(home, "split")[0]["splits"].items()
            },
            "metrics": udict.show_run(home, "thesis").metrics,
            "words": [entry.word for entry in answers],
        }
    return json.loads(json.dumps(facts)), [entry.score for entry in answers]


@pytest.mark.parametrize("archive", sorted(HOMES.glob("*.tar.gz")), ids=lambda path: path.name)
def test_an_old_home_opens_whole(archive, tmp_path):
    with tarfile.open(archive) as files:
        files.extractall(tmp_path, filter="data")
    (facts, scores), (expected_facts, expected_scores) = (
        observe(tmp_path),
        json.loads((tmp_path / "expected.json").read_text()),
    )
    assert facts == expected_facts and scores == pytest.approx(expected_scores, abs=1e-4)
    with udict.Home(tmp_path / "home") as home:
        udict.train(home, "eng,ita", dataset="split", method="spectral")
        assert udict.evaluate(home)[0].precision[1] > 0.9


def write_home(folder):
    world = made_up.World(folder / "files")
    with udict.Home(folder / "home", db="", offline=True) as home:
        world.ingest(home)
        udict.ingest_panlex(home, world.snapshot())
        udict.create_dataset(home, "split", "eng,ita", dicts="words")
        udict.train(
            home,
            "eng,ita",
            dataset="split",
            method="thesis",
            settings={"epochs": 4, "validate_every": 2},
            name="thesis",
            keep_checkpoints=True,
        )
        udict.export_model(home, udict.train(home, "eng,ita,spa", name="joint"), output=folder / "model")
    shutil.rmtree(world.folder)
    shutil.rmtree(home.cache)
    (folder / "expected.json").write_text(json.dumps(observe(folder)))


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        tarfile.open(HOMES / f"{udict.__version__}.tar.gz", "x:gz") as packed,
    ):
        write_home(Path(scratch))
        packed.add(scratch, ".")
