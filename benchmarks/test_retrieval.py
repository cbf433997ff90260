import json
import sys
from pathlib import Path

import numpy as np
import pytest

import udict
from benchmarks import timing
from udict.base.threads import cores
from udict.retrieval.csls import Hubness, csls_top_k
from udict_numpy.threads import on_all_cores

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


@pytest.fixture(scope="module")
def product_rate(large):
    """Float32 operations a second, of bare products in cache-sized tiles on all cores."""
    source, target, _ = large.shared

    def products(start):
        out = np.empty((512, 512), "f")
        for tile in range(0, 100 * 512, 512):
            np.matmul(source[start : start + 512], target[tile : tile + 512].T, out=out)

    starts = range(0, 4 * cores() * 512, 512)
    return (
        len(starts)
        * 100
        * 2
        * 512
        * 512
        * source.shape[1]
        / timing.seconds(lambda: list(on_all_cores(products, starts)), 3)
    )


def test_csls_for_every_word(record, large, faiss, product_rate):
    source, target, _ = large.shared
    row = record(
        "Exact CSLS top 10 for every word",
        lambda: udict.get_backend("numpy").csls_table(source, target, 10, 10),
        peer="faiss flat index",
        peer_seconds=faiss["table"] + faiss["every word"],
        target=2,
    )
    share = 2 * source.size * len(target) / row.seconds / product_rate
    row.note = f"{share:.0%} of the product rate, {product_rate / 1e9:.0f} GFLOP/s {large.note}"


def test_ten_times_the_queries(record, large, product_rate):
    source, target, _ = large.shared
    backend = udict.get_backend("numpy")
    few = timing.seconds(lambda: backend.top_k(source[:1024], target, 10), 2)
    row = record(
        "Nearest 10 for 10,240 queries",
        lambda: backend.top_k(source[:10_240], target, 10),
        peer="10 times 1,024 queries",
        peer_seconds=10 * few,
    )
    row.note = f"{2 * 10_240 * target.size / row.seconds / product_rate:.0%} of the product rate {large.note}"
