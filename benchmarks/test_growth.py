"""How time and memory grow with the languages."""

import pycountry
import pytest

import udict
from benchmarks import inputs, timing
from udict.evaluation.scores import score


def test_thirty_languages(record, tmp_path):
    home, tests = inputs.made_up_home(tmp_path, 30, 50_000, noise=2.2)
    codes = inputs.made_up_codes(30)

    def train(count):
        return timing.udict(home.path, "train", "--langs", ",".join(codes[:count]), "--name", f"of-{count}")

    beside = {"peer": "3 languages", "peer_seconds": timing.seconds(lambda: train(3)), "target": 1 / 15}
    row = record("Default training of 30 languages of 50,000 words", lambda: train(30), **beside)
    results = (score(udict.load_run(home, run), tests, *codes[:2], retrieval="csls") for run in ("of-30", "of-3"))
    row.note = "made-up, P@1 " + " and ".join(f"{100 * result.precision[1]:.0f}" for result in results)


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    """With 20 and with 2,000 varieties, each of which has a list of 200 words from English."""
    codes = [entry.alpha_3 for entry in pycountry.languages if entry.scope == "I" and entry.alpha_3 != "eng"]
    english = inputs.made_up_words(0, 200)
    lists = tmp_path_factory.mktemp("lists")
    files = [lists / f"eng-{code}.tsv" for code in codes[:1999]]
    for number, file in enumerate(files, 1):
        file.write_text("".join(f"{a}\t{b}\n" for a, b in zip(english, inputs.made_up_words(number, 200), strict=True)))
    folders = [tmp_path_factory.mktemp("varieties") for _ in range(2)]
    for folder, own in zip(folders, (files[:19], files), strict=True):
        udict.ingest_pairs(udict.Home(folder, offline=True), own, name="lists")
    return folders


@pytest.mark.parametrize("command", ["info", "languages"])
def test_two_thousand_varieties(record, homes, command):
    few, many = (lambda home=home: timing.udict(home, command, memory=False) for home in homes)
    beside = {"peer": "20 varieties", "peer_seconds": timing.seconds(few, 4), "target": 1 / 3}
    record(f"`{command}` with 2,000 varieties", many, rounds=4, **beside)
