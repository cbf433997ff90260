import json
import sys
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
