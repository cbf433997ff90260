import json
import sys
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import udict
from benchmarks import timing
from udict.retrieval.csls import Hubness, csls_top_k

SHARE = 24


@pytest.fixture(scope="module")
def faiss(large):
    """faiss's times on the fastest OpenBLAS kernel that this processor can run."""
    pytest.importorskip("faiss")
    files = [large.scratch / f"{name}.npy" for name in ("source", "target", "queries")]
    for file, array in zip(files, large.shared, strict=True):
        np.save(file, array)
    flags = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    kernel = {"OPENBLAS_CORETYPE": "SkylakeX" if "avx512f" in flags else "Haswell"} if "avx2" in flags else {}
    return json.loads(
        timing.run(sys.executable, Path(__file__).parent / "peers/faiss_csls.py", *files, SHARE, env=kernel).stdout
    )


def exact_csls(source, target, queries, k):
    backend = udict.get_backend("numpy")
    return csls_top_k(backend, queries, target, Hubness(backend, source, target), k)


def test_eval_beside_the_hubness_table(record, large, faiss):
    arguments = (
        "eval",
        "spectral",
        "--test",
        large.test,
        "--direction",
        "forward",
        "--k",
        1,
        "--json",
        "--backend",
        "numpy",
    )
    row = record(
        "`udict eval`, exact CSLS P@1",
        lambda: timing.udict(large.home.path, *arguments),
        peer="faiss, its hubness table alone",
        peer_seconds=faiss["table"],
        target=3,
    )
    row.note = f"P@1 {100 * json.loads(row.result.stdout)[0]['p1']:.1f} {large.note}"


@pytest.mark.parametrize(("k", "ratio"), [(1, 10), (10, 5)])
def test_csls_for_a_test_set(record, large, faiss, k, ratio):
    source, target, queries = large.shared
    record(
        f"Exact CSLS for {len(queries):,} queries, k = {k}",
        lambda: exact_csls(source, target, source[queries], k),
        peer="faiss flat index",
        peer_seconds=faiss["table"] + faiss[str(k)],
        target=ratio,
        note=large.note,
    )


def test_csls_for_every_word(record, large, faiss):
    source, target, _ = large.shared
    record(
        "Exact CSLS top 10 for every word",
        lambda: udict.get_backend("numpy").csls_table(source, target, 10, 10),
        peer="faiss flat index",
        peer_seconds=faiss["table"] + faiss["every word"],
        target=4,
        note=large.note,
    )


def test_warm_words(record, large):
    """gensim is given the mapped vectors, and finds only the nearest. Each round asks other words."""
    keyed_vectors = pytest.importorskip("gensim.models").KeyedVectors

    model = udict.load_run(large.home, udict.train(large.home, "fin,rus", name="warm", backend="numpy"))
    words = model.vectors["fin"].words[1000::100]
    theirs = keyed_vectors(model.maps["rus"].shape[1])
    theirs.add_vectors(model.vectors["rus"].words, model.shared_rows("rus", slice(None)))
    our_words = iter(words)
    their_vectors = iter(model.transform(model.vectors["fin"].matrix[1000::100], "fin"))

    def ask_ours():
        return [model.translate(word, "fin", "rus", 5) for word in islice(our_words, 200)]

    def ask_theirs():
        return [theirs.similar_by_vector(vector, 5) for vector in islice(their_vectors, 200)]

    beside = {"peer": "gensim's `similar_by_vector`", "peer_seconds": timing.seconds(ask_theirs, 5), "target": 2}
    record("200 warm words, one at a time, ranked", ask_ours, rounds=5, note=large.note, **beside)


def test_ten_times_the_queries(record, large):
    source, target, _ = large.shared
    backend = udict.get_backend("numpy")
    few = timing.seconds(lambda: backend.top_k(source[:1024], target, 10), 2)
    record(
        "Nearest 10 for 10,240 queries",
        lambda: backend.top_k(source[:10_240], target, 10),
        peer="10 times 1,024 queries",
        peer_seconds=10 * few,
    )
