"""Encoding beside sentence-transformers, and what an encoder adds to the start of `translate`."""

import numpy as np
import pytest

import udict
from benchmarks import inputs, timing
from benchmarks.encoder_weights import LABSE
from udict.formats.readers.pairs import read_pairs

pytest.importorskip("udict_encoder")


def test_encoding(record, given, small):
    from sentence_transformers import SentenceTransformer

    from udict_encoder import checkpoints, engine

    pairs = read_pairs(given("--data") / "xling/yacle.train.freq.5k.en-it.tsv", ("eng", "ita")).pairs[-2500:]
    (italian,) = (small.open_vectors(found.checksum) for found in udict.info(small).vectors if found.language == "ita")
    queries = [word for word, _ in pairs]
    targets = list(dict.fromkeys([*(word for _, word in pairs), *italian.words[::16]]))

    def p1(rows):
        nearest = np.argmax(rows[: len(queries)] @ rows[len(queries) :].T, axis=1)
        return 100 * np.mean([targets[row] == right for row, (_, right) in zip(nearest, pairs, strict=True)])

    checkpoint = checkpoints.fetch(LABSE, udict.Reporter(), offline=False)
    peer = SentenceTransformer(str(checkpoint.folder))
    theirs = []
    seconds = timing.seconds(lambda: theirs.append(peer.encode(queries + targets)))
    ours = engine.Engine(checkpoint)
    label = f"Encoding {len(queries) + len(targets):,} words with LaBSE"
    row = record(label, lambda: ours.encode(queries + targets), peer="`encode`", peer_seconds=seconds, target=4)
    row.note = f"{ours.precision}; P@1 {p1(row.result):.1f} beside {p1(theirs[0]):.1f}"


def test_translating_a_known_word(record, given, tmp_path):
    home = inputs.freedict_home(given("--freedict"), tmp_path)
    (home.cache / "evidence").parent.mkdir(exist_ok=True)
    (home.cache / "evidence").symlink_to(given("--encodings"))
    for lang in ("eng", "ita"):
        udict.ingest_vectors(home, given("--data") / f"vectors/{lang}.vec.gz", lang=lang)
    udict.ingest_pairs(home, given("--data") / "xling/yacle.train.freq.5k.en-it.tsv", name="xling")

    def asking(encoder):
        run = udict.train(home, "eng,ita", dicts="xling", settings={"steps": 0, "words": 0}, encoder=encoder)
        arguments = ("translate", "harbour", "--from", "eng", "--to", "ita", "--run", run.name)
        return lambda: timing.udict(home.path, *arguments, memory=False)

    without = asking(None)
    with_encoder = asking(LABSE)
    beside = {"peer": "a run without", "peer_seconds": timing.seconds(without, 9), "target": 1 / 1.2}
    record("`translate WORD`, with an encoder", with_encoder, rounds=9, **beside)
