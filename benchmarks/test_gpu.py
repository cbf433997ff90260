"""The CuPy backend beside PyTorch on the same card. The vectors are made up, at full size."""

import numpy as np
import pytest

import udict
from benchmarks import inputs, timing
from udict.operations import spans, unit
from udict.operations.hubness import hubness_of


@pytest.fixture(scope="module")
def gpu():
    try:
        return udict.get_backend("cupy")
    except udict.UdictError as error:
        pytest.skip(str(error))


def test_hubness_table(record, gpu):
    torch = pytest.importorskip("torch")
    source, target = (unit(np, inputs.made_up_matrix(0, 200_000, noise=noise)) for noise in (1, 0))
    theirs = [torch.asarray(rows, device="cuda") for rows in (source, target)]
    ours = list(map(gpu.to_device, (source, target)))

    def with_torch():
        blocks = [(theirs[1][span] @ theirs[0].T).topk(10).values.mean(1) for span in spans(len(target), 8192)]
        return torch.cat(blocks).cpu().numpy()

    row = record(
        "The whole hubness table",
        lambda: hubness_of(gpu, ours[1], ours[0]),
        rounds=4,
        peer="PyTorch, `matmul` and `topk`",
        peer_seconds=timing.seconds(with_torch, 3),
        target=2,
        note=gpu.describe(),
    )
    np.testing.assert_allclose(row.result, with_torch(), atol=2e-6)


def test_default_method(record, gpu):
    plan = inputs.made_up_plan("joint", languages=3, noise=2.2)  # for a P@1 of 30 to 60
    inputs.made_up_plan("joint", languages=3, words=3000, pairs=1000).train(gpu)  # CuPy compiles each kernel once
    record(
        "The default method, three languages, after loading",
        lambda: plan.train(gpu),
        note=f"{gpu.describe()}; target 5 s",
    )


def test_thesis_epoch(record, gpu):
    pytest.importorskip("torch")
    ours, theirs = inputs.thesis_epochs(gpu)
    peer = {"peer": "the same step in PyTorch", "peer_seconds": timing.seconds(theirs, 10), "target": 2}
    record("An epoch of `thesis`, batch 64", ours, rounds=10, note=gpu.describe(), **peer)
