"""With a real model, which the first run downloads."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

import udict
from udict_encoder import checkpoints, encodings, engine, precision

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Model-labelled. No pair joins the two lists, so only the encoder can tell which words go together.
ENGLISH = "cat house water night queen cheese horse tree mother sun book fish door moon hand wine"
ITALIAN = "gatto casa acqua notte regina formaggio cavallo albero madre sole libro pesce porta luna mano vino"
PAIRS = list(zip(ENGLISH.split(), ITALIAN.split(), strict=True))


@pytest.fixture(scope="session")
def checkpoint():
    return checkpoints.fetch(MODEL, udict.Reporter(), offline=False)


class Listener(udict.Reporter):
    def __init__(self):
        self.heard = []

    def say(self, message):
        self.heard.append(message)

    warn = say


@pytest.fixture
def home(tmp_path, checkpoint):
    with udict.Home(tmp_path / "home", db="", offline=True, reporter=Listener()) as opened:
        for side, lang in enumerate(("eng", "ita")):
            meanings = [udict.Meaning([(lang, pair[side]), ("swh", f"{lang}{row}")]) for row, pair in enumerate(PAIRS)]
            udict.ingest_lexicon(opened, udict.Lexicon.of([udict.Source(lang)], meanings), name=lang)
        yield opened


@pytest.fixture
def encoded(monkeypatch):
    """The words that a model is given."""
    words = []
    encode = engine.Engine.encode
    monkeypatch.setattr(engine.Engine, "encode", lambda self, own, *more: words.extend(own) or encode(self, own, *more))
    return words


def best(home, words):
    return [entry.predicted and entry.predicted[0].word for entry in udict.translate(home, words, "eng", "ita")]


def test_two_languages_without_vectors_or_pairs_are_translated(home, checkpoint):
    run = udict.train(home, "eng,ita", encoder=MODEL)
    assert sum(map(str.__eq__, best(home, ENGLISH.split()), ITALIAN.split())) >= 14
    assert run.provenance["evidence"]["encoder"]["revision"] == checkpoint.folder.name
    assert best(home, ["a little kitten", "\udcff", "?"])[::2] == ["gatto", []]
    (entry,) = udict.translate(home, "cat", "eng", "ita", explain=True)
    assert "number 1 by closeness" in entry.predicted[0].evidence["encoder"]["because"]


def test_a_known_word_needs_no_model(home):
    udict.train(home, "eng,ita", encoder=MODEL)
    program = (
        f"import sys, udict; (entry,) = udict.translate(udict.Home({str(home.path)!r}, db=''), 'Cat', 'eng', 'ita');"
        "print(entry.predicted[0].word, 'torch' in sys.modules, 'huggingface_hub' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["gatto", "False", "False"]


def test_an_interrupted_encoding_goes_on_and_no_word_is_encoded_again(home, encoded, monkeypatch):
    monkeypatch.setattr(encodings, "WORDS_PER_PART", 5)
    monkeypatch.setattr(encodings, "_TRIAL_WORDS", 2)
    add = encodings.Encodings._add
    stored = []

    def add_until_stopped(self, words, rows):
        if len(stored) > 10:
            raise KeyboardInterrupt
        add(self, words, rows)
        stored.extend(words)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(encodings.Encodings, "_add", add_until_stopped)
        udict.train(home, "eng,ita", encoder=MODEL)
    encoded.clear()
    udict.train(home, "eng,ita", encoder=MODEL)
    assert set(encoded) == {word for pair in PAIRS for word in pair} - set(stored)
    assert any("takes about" in message for message in home.reporter.heard)
    encoded.clear()
    udict.train(home, "eng,ita", encoder=MODEL, encoder_words=10)
    assert not encoded


def test_without_the_model_or_the_encodings_a_run_says_so(home, checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint.folder, tmp_path / "model", copy_function=lambda a, b: Path(b).symlink_to(a))
    udict.train(home, "eng,ita", encoder=folder)
    shutil.rmtree(folder)
    assert best(home, ["cat", "kitten"]) == ["gatto", []]
    assert "is gone or has changed" in home.reporter.heard[-1]
    shutil.rmtree(home.cache / "evidence")
    assert best(home, ["cat"]) == [[]]
    assert any("not in this home's cache; run `udict train` again" in message for message in home.reporter.heard)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"pytorch_model.bin": ""}, "lacks weights as safetensors"),
        ({"model.safetensors": "", "config.json": {"auto_map": {"AutoModel": "own.Model"}}}, "code of its own"),
        ({"model.safetensors": "", "modules.json": [{"type": "own.Transformer", "path": ""}]}, "code of its own"),
        ({"modules.json": [{"type": "sentence_transformers.models.Dense", "path": "2"}]}, "lacks weights"),
        ({"modules.json": [7]}, "damaged"),
        ({"model.safetensors": ""}, "cannot be loaded"),
    ],
)
def test_a_model_that_is_unsafe_or_broken_is_refused(home, tmp_path, files, cause):
    (tmp_path / "model").mkdir()
    for name, content in ({"config.json": {}} | files).items():
        (tmp_path / "model" / name).write_text(json.dumps(content))
    with pytest.raises(udict.UdictError, match=cause):
        udict.train(home, "eng,ita", encoder=tmp_path / "model")
    assert not udict.list_runs(home)


def test_offline_nothing_is_downloaded(home):
    with pytest.raises(udict.UdictError, match=r"has not been downloaded.*--offline"):
        udict.train(home, "eng,ita", encoder="nobody/no-such-model")


def test_the_size_of_a_download_is_said_first(monkeypatch, checkpoint):
    monkeypatch.setattr(checkpoints, "_cached", lambda *_: None)
    listener = Listener()
    assert checkpoints.fetch(MODEL, listener, offline=False) == checkpoint
    (message,) = listener.heard
    assert 450 < int(message.split()[-2]) < 520


@pytest.mark.parametrize("kind", ["float32", "bfloat16", "int8"])
def test_every_precision_gives_the_librarys_encodings(checkpoint, monkeypatch, kind):
    monkeypatch.setattr(precision, "_fastest_on_cpu", lambda: kind)
    words = [*ITALIAN.split(), "a rather longer phrase", "狗"]
    expected = SentenceTransformer(str(checkpoint.folder)).encode(words, normalize_embeddings=True)
    assert np.vecdot(engine.Engine(checkpoint).encode(words), expected).min() > 0.98


def test_products_that_overflow_are_not_used(monkeypatch):
    exact = torch._int_mm
    monkeypatch.setattr(torch, "_int_mm", lambda a, b: exact(a, b).clamp(-(2**15), 2**15))
    monkeypatch.setattr(precision, "_WORTHWHILE", 1e-3)
    assert precision._fastest_on_cpu() != "int8"
