"""Aligning texts: beside eflomal, and at ten times the size."""

import shutil

import numpy as np
import pytest

import udict
from benchmarks import inputs, texts, timing
from benchmarks.peers import eflomal
from udict.api.home.stored_texts import open_library

ASK = ("translate", "--from", "eng", "--to", "wol")
WORDS = 500_000  # of a made-up language


@pytest.mark.parametrize("languages", [("eng", "wol"), ("eng", "wol", "spa")], ids=len)
def test_a_new_testament(record, given, tmp_path, languages):
    """udict's time is that of a whole first `translate`. With Spanish, it makes three alignments to the peer's one."""
    home = udict.Home(tmp_path / "home", offline=True)
    texts.add_testaments(home, given("--data"), languages)
    files = eflomal.write_sentences(open_library(home), ("eng", "wol"), tmp_path)
    beside = {"peer": "eflomal", "peer_seconds": timing.seconds(lambda: eflomal.align(given("--eflomal"), *files))}
    record(
        f"The first `translate`, {len(languages)} New Testaments",
        lambda: timing.udict(home.path, *ASK, "water"),
        setup=lambda: shutil.rmtree(home.cache),
        rounds=3,
        target=5 if len(languages) == 2 else None,
        **beside,
    )


def write_made_up(folder, sentences):
    """Zipf's law over half a million words, 24 a sentence. The translation swaps some, and has others for a fifth."""
    rng = np.random.default_rng(0)
    chances = np.cumsum(1 / (np.arange(WORDS) + 3) ** 1.1)
    ends = np.cumsum(rng.gamma(4, 6, sentences).astype(int) + 1)

    def drawn():
        return np.searchsorted(chances, rng.random(ends[-1]) * chances[-1])

    first = drawn()
    second = np.where(rng.random(len(first)) < 0.2, drawn(), first)
    second = second[np.argsort(np.arange(len(first)) + rng.normal(0, 1, len(first)))]
    for number, (lang, tokens) in enumerate({"eng": first, "wol": second}.items()):
        words = np.array([word[:7] for word in inputs.made_up_words(number, WORDS)], object)
        with (folder / lang).open("w") as file:
            file.writelines(" ".join(words[sentence]) + "\n" for sentence in np.split(tokens, ends[:-1]))


def ingest_and_align(folder):
    """The word is the 2,000th commonest."""
    commands = [("ingest", "text", folder / lang, "--lang", lang, "--name", "made-up") for lang in ("eng", "wol")]
    return timing.in_turn(folder / "home", *commands, (*ASK, inputs.made_up_words(0, WORDS)[2000][:7], "-k", "1"))


def test_a_million_sentence_pairs(record, tmp_path):
    for name, sentences in {"few": 100_000, "many": 1_000_000}.items():
        (tmp_path / name).mkdir()
        write_made_up(tmp_path / name, sentences)
    beside = {
        "peer": "10 times 100,000",
        "peer_seconds": 10 * timing.seconds(lambda: ingest_and_align(tmp_path / "few")),
    }
    row = record(
        "Ingesting and aligning a million sentence pairs", lambda: ingest_and_align(tmp_path / "many"), **beside
    )
    assert inputs.made_up_words(1, WORDS)[2000][:7] in row.result.stdout
