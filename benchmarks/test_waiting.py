"""The commands that users wait for, with default settings, beside those of version 0.1.0."""

import sys
import time
from pathlib import Path

import pytest

from benchmarks import timing

LANGUAGES = ("eng", "ita", "spa")
FIRST_WORD = """
import sys, time, udict
load = udict.load
started = time.perf_counter()
load(sys.argv[1]).translate(["dog"], "eng", "ita")
print(time.perf_counter() - started)
"""


class Version:
    """An installed udict, and a home of its own with the small vectors and a small PanLex."""

    def __init__(self, programs, home, given):
        self.programs = programs
        self.home = home
        for lang in LANGUAGES:
            self.run("ingest", "vectors", given("--data") / f"vectors/{lang}.vec.gz", "--lang", lang)
        self.run("ingest", "panlex", given("--small-snapshot"))

    def run(self, *arguments):
        return timing.run(self.programs / "udict", "--home", self.home, "--offline", *arguments)

    def train(self):
        return self.run("train", "--langs", ",".join(LANGUAGES), "--backend", "numpy")

    def first_translation(self):
        """The best of three. What each adds to the home is taken away again, so that each is a first."""
        trained = set(self.home.rglob("*"))
        tries = []
        for _ in range(3):
            started = time.perf_counter()
            megabytes = self.run("translate", "dog", "--from", "eng").megabytes
            tries.append((time.perf_counter() - started, megabytes))
            for path in set(self.home.rglob("*")) - trained:
                if path.is_file():
                    path.unlink()
        return min(tries)

    def first_word(self):
        """The seconds from `udict.load` to its first answer, in a new process."""
        self.run("export", "model", "-o", self.home / "exported")
        return float(
            timing.run(self.programs / "python", "-c", FIRST_WORD, self.home / "exported", cwd=self.home).stdout
        )


@pytest.fixture(scope="module")
def versions(given, tmp_path_factory):
    folders = (Path(sys.executable).parent, given("--released") / "bin")
    return [Version(programs, tmp_path_factory.mktemp("home"), given) for programs in folders]


def test_training(record, versions):
    ours, released = versions
    beside = {"peer": "0.1.0", "peer_seconds": timing.seconds(released.train), "target": 4}
    record("`train --langs eng,ita,spa`", ours.train, **beside)


def test_first_translation(record, versions):
    ours, released = versions
    beside = {"peer": "0.1.0", "peer_seconds": released.first_translation()[0], "target": 5}
    row = record("The first `translate` after it", ours.first_translation, **beside)
    row.seconds, row.megabytes = row.result


def test_first_word_of_a_loaded_model(record, versions):
    ours, released = versions
    beside = {"peer": "0.1.0", "peer_seconds": released.first_word(), "target": 5}
    row = record("`udict.load` and its first word", ours.first_word, **beside)
    row.seconds = row.result
