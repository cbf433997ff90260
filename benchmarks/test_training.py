"""The whole job, training, and how it grows."""

import gzip
import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import islice, pairwise

import pytest

import udict
from benchmarks import inputs, timing

CPU = ("--backend", "numpy")


@pytest.fixture(scope="module")
def vecmap_job(request, large):
    """VecMap's supervised mapping, which writes both vector files, and its CSLS evaluation: seconds, and P@1."""
    checkout = request.config.getoption("--vecmap")
    if not checkout:
        return None, ""
    mapped = [large.scratch / f"vecmap-{lang}.vec" for lang in large.files]
    # It cannot read pairs that hold a space, and none of those has vectors.
    train, test = (large.scratch / f"vecmap-{file.name}" for file in (large.train, large.test))
    for original, copy in ((large.train, train), (large.test, test)):
        copy.write_text("".join(line for line in original.read_text().splitlines(True) if len(line.split()) == 2))
    started = time.perf_counter()
    timing.run(sys.executable, checkout / "map_embeddings.py", "--supervised", train, *large.files.values(), *mapped)
    shown = timing.run(
        sys.executable, checkout / "eval_translation.py", *mapped, "-d", test, "--retrieval", "csls"
    ).stdout
    return time.perf_counter() - started, f"; VecMap {float(re.search(r'Accuracy: *([0-9.]+)', shown)[1]):.1f}"


@pytest.mark.parametrize(("method", "ratio"), [("spectral", 15), ("joint", 8)])
def test_whole_job(record, large, vecmap_job, tmp_path, method, ratio):
    train = ("train", "--langs", "fin,rus", "--method", method, *CPU)
    evaluate = ("eval", "--test", large.test, "--direction", "forward", "--retrieval", "csls", "--k", 1, "--json", *CPU)
    exports = [("export", "vectors", "--lang", lang, "-o", tmp_path / f"{lang}.vec") for lang in large.files]
    row = record(
        f"Whole job, text files to both mapped files and exact CSLS P@1, `{method}`",
        lambda: timing.in_turn(tmp_path, *large.ingest_commands(), train, *exports, evaluate),
        peer="VecMap",
        peer_seconds=vecmap_job[0],
        target=ratio,
    )
    row.note = f"P@1 {100 * json.loads(row.result.stdout)[0]['p1']:.1f}{vecmap_job[1]} {large.note}"


@contextmanager
def line_times(command, pattern):
    """The moments at which a peer prints matching lines. It is stopped at the end of the block."""
    with subprocess.Popen(
        [sys.executable, "-u", *map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as peer:
        try:
            yield (time.perf_counter() for line in peer.stdout if re.search(pattern, line))
        finally:
            peer.kill()


def fastest_gap(moments, count):
    times = list(islice(moments, count + 1))
    assert len(times) > count, "the peer ended early; run it by hand to see why"
    return min(later - earlier for earlier, later in pairwise(times))


@pytest.fixture(scope="module")
def plain_vectors(given, tmp_path_factory):
    paths = [tmp_path_factory.mktemp("plain") / f"{lang}.vec" for lang in ("eng", "ita")]
    for path in paths:
        path.write_bytes(gzip.decompress((given("--data") / f"vectors/{path.name}.gz").read_bytes()))
    return paths


def test_default_training(record, small):
    record(
        "Default method, training alone, Dinu's pairs",
        lambda: udict.train(small, "eng,ita", dicts="dinu", backend="numpy"),
    )


def test_self_learning(record, small, given, request, plain_vectors, tmp_path):
    train, test = (given("--data") / f"xling/yacle.{name}.en-it.tsv" for name in ("train.freq.1k", "test.freq.2k"))
    theirs = None
    if checkout := request.config.getoption("--vecmap"):
        command = [
            checkout / "map_embeddings.py",
            "--semi_supervised",
            train,
            *plain_vectors,
            tmp_path / "a",
            tmp_path / "b",
            "-v",
        ]
        with line_times([*command, "--stochastic_interval", 5], "ITERATION") as moments:
            theirs = 25 * fastest_gap(moments, 2)  # five levels of dropout, each of at least five passes
    udict.ingest_pairs(small, train, langs="eng,ita", name="xling")
    settings = {"words": 20_000, "spelling": False, "steps": 0, "ranker": False}  # what VecMap works with
    row = record(
        "Self-learning from 1k pairs, among 20,000 words",
        lambda: udict.train(small, "eng,ita", dicts="xling", settings=settings, backend="numpy"),
        peer="VecMap, patience 5: its fewest possible 25 passes, from the faster of two",
        peer_seconds=theirs,
        target=20,
    )
    (result,) = udict.evaluate(small, test=test, direction="forward", ks=[1], backend="numpy")
    row.note = f"P@1 {100 * result.precision[1]:.1f}"


def test_thesis_epoch(record):
    pytest.importorskip("torch")
    ours, theirs = inputs.thesis_epochs(udict.get_backend("numpy"))
    record(
        "An epoch of `thesis`, batch 64",
        ours,
        rounds=20,
        peer="the same step in PyTorch",
        peer_seconds=timing.seconds(theirs, 20),
        target=2,
    )


def test_ten_times_the_pairs(record):
    few, many = (inputs.made_up_plan("spectral", words=50_000, pairs=pairs) for pairs in (5000, 50_000))
    backend = udict.get_backend("numpy")
    record(
        "`spectral` on 50,000 pairs",
        lambda: many.train(backend) and None,
        peer="10 times 5,000 pairs",
        peer_seconds=10 * timing.seconds(lambda: few.train(backend)),
        note="made-up",
    )


@pytest.mark.parametrize("method", sorted({entry["name"] for entry in udict.list_methods()} - {"joint", "multiskip"}))
def test_each_method(record, small, method):
    record(
        f"`{method}` on the small vectors",
        lambda: udict.train(small, "eng,ita", dicts="dinu", method=method, backend="numpy"),
    )


@pytest.mark.parametrize("rule", ["nn", "csls", "invsoftmax", "invrank"])
def test_each_rule(record, small, rule):
    run = udict.train(small, "eng,ita", dicts="dinu", method="xing", backend="numpy")
    record(
        f"Scoring Dinu's test by `{rule}`",
        lambda: udict.evaluate(small, run, direction="forward", retrieval=rule, backend="numpy"),
    )
