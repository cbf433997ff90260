"""`translate` with large dictionaries, beside the same command in the demo's home."""

import pytest

import udict
from benchmarks import inputs, timing
from udict.api.demo import ingest_sample
from udict.api.dictionaries.network import open_network
from udict.api.dictionaries.shelf import open_shelf

ASK = ("translate", "--from", "eng", "--to", "ita")
MANY = 10_000


def one_word(home, word, *options):
    return lambda: timing.udict(home.path, *options, *ASK, word, memory=False)


@pytest.fixture(scope="module")
def in_the_demo(tmp_path_factory):
    home = udict.Home(tmp_path_factory.mktemp("demo"), offline=True)
    ingest_sample(home)
    udict.train(home, "eng,ita,spa", settings={"steps": 0})
    return one_word(home, "house")


@pytest.fixture(scope="module", params=["FreeDict", "all of PanLex"])
def subject(request, given, tmp_path_factory):
    """A home, its label, and the English words with the most meanings, which cost the most."""
    folder = tmp_path_factory.mktemp("loaded")
    if request.param == "FreeDict":
        home = inputs.freedict_home(given("--freedict"), folder)
    else:
        home = udict.Home(folder, offline=True)
        udict.ingest_panlex(home, given("--snapshot"))
    with open_shelf(home) as shelf:
        network = open_network(shelf)
    words = network.words_of("eng")
    return home, request.param, network.texts(words[(-network.degrees(words)).argsort(kind="stable")[:MANY]])


def test_one_word(record, subject, in_the_demo):
    home, label, words = subject
    beside = {"peer": "the demo's home", "peer_seconds": timing.seconds(in_the_demo, 7), "target": 1 / 1.5}
    record(f"`translate WORD`, {label}", one_word(home, words[100]), rounds=7, **beside)


def test_many_words(record, subject, tmp_path):
    home, label, words = subject
    (tmp_path / "words").write_text("\n".join(words), encoding="utf-8")
    beside = {"peer": "one word", "peer_seconds": timing.seconds(one_word(home, words[100]), 5), "target": 1 / 20}
    arguments = (*ASK, "--json", "--input", tmp_path / "words")
    record(f"`translate`, {len(words):,} words, {label}", lambda: timing.udict(home.path, *arguments), **beside)
