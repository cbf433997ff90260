"""Each command in a new process, on the small vectors and at full size."""

import re
import sys

import pytest

import udict
from benchmarks import timing


def import_seconds():
    return timing.seconds(lambda: timing.run(sys.executable, "-c", "import numpy, sqlalchemy", memory=False), 7)


@pytest.fixture(scope="module", params=["small", "full size"])
def subject(request):
    """A home with the runs `default` and `plain`, and the words that fill in the commands."""
    if request.param == "small":
        home = request.getfixturevalue("small")
        langs = ["eng", "ita"]
        dictionary = "dinu"
        test = "--dict=dinu"
    else:
        large = request.getfixturevalue("large")
        home = large.home
        langs = ["fin", "rus"]
        dictionary = "xling"
        test = f"--test={large.test}"
    udict.train(home, langs, dicts=dictionary, method="spectral", name="plain", backend="numpy")
    model = udict.load_run(home, udict.train(home, langs, dicts=dictionary, name="default", backend="numpy"))
    words = {
        "a": langs[0],
        "b": langs[1],
        "word": model.vectors[langs[0]].words[700],
        "test": test,
        "dictionary": dictionary,
    }
    return home, request.param, words


def test_help(record):
    peer = {"peer": "`import numpy, sqlalchemy`", "peer_seconds": import_seconds(), "target": 1}
    record("`udict --help`", lambda: timing.run(timing.UDICT, "--help", memory=False), rounds=7, **peer)


def test_translate(record, subject):
    home, size, words = subject
    arguments = ("translate", words["word"], "--from", words["a"], "--run", "default")
    record(f"`translate WORD`, its first use, {size}", lambda: timing.udict(home.path, *arguments))


def test_translate_again(record, subject):
    home, size, words = subject
    arguments = ("translate", words["word"], "--from", words["a"], "--run", "default")
    timing.udict(home.path, *arguments)
    peer = {"peer": "`import numpy, sqlalchemy`", "peer_seconds": import_seconds(), "target": 0.5}
    record(
        f"`translate WORD`, later, {size}", lambda: timing.udict(home.path, *arguments, memory=False), rounds=7, **peer
    )


@pytest.mark.parametrize(
    "command",
    [
        "neighbours {word} --run default",
        "eval default {test} --direction forward --details",
        "runs compare plain default {test} --direction forward --k 1",
        "report default {test} --direction forward -o {out}.html",
        "export vectors default --lang {a} -o {out}.vec",
        "export dictionary default --limit 20000 -o {out}.parquet",
        "export model default -o {out}",
        "dataset create split --langs {a},{b} --dict {dictionary}",
        "info",
        "check",
    ],
    ids=lambda command: " ".join(command.split()[:2]),
)
def test_command(record, subject, tmp_path, command):
    home, size, words = subject
    arguments = [part.format(out=tmp_path / "out", **words) for part in command.split()]
    label = re.match(r"(runs |export |dataset )?\w+", command)[0]
    if "--limit" in command:
        label += " --limit 20000"
    record(f"`{label}`, {size}", lambda: timing.udict(home.path, *arguments))
