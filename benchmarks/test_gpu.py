"""The CuPy backend beside PyTorch on the same card. The vectors are made up, at full size."""

import numpy as np
import pytest

import udict
from benchmarks import inputs, timing
from udict.operations import spans, unit
from udict.retrieval.csls import hubness_of


@pytest.fixture(scope="module")
def gpu():
    try:
        return udict.get_backend("cupy")
    except udict.UdictError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def matrices(gpu):
    return [inputs.made_up_matrix(language, 200_000) for language in range(3)]


def test_hubness_table(record, gpu, matrices):
    torch = pytest.importorskip("torch")
    source, target = (
        unit(np, rows) for rows in (matrices[0], matrices[0] + inputs.made_up_matrix(0, 200_000, noise=0)[::-1])
    )
    theirs, ours = (
        [torch.asarray(rows, device="cuda") for rows in (source, target)],
        list(map(gpu.to_device, (source, target))),
    )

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
