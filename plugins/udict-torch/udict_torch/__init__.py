"""A PyTorch backend for udict."""

import warnings
from importlib.metadata import version
from typing import Any

import numpy as np

import udict


class TorchBackend(udict.Backend):
    contract = 1

    @classmethod
    def may_accelerate(cls) -> bool:
        return not version("torch").endswith("+cpu")  # known without the seconds that importing it takes

    def __init__(self, device: str | None = None) -> None:
        import array_api_compat.torch
        import torch

        found = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        self.xp = array_api_compat.torch
        self.device = torch.device(device or found)
        self._torch = torch
        # This fails here, and not in the middle of a run, if there is no such device. It also numbers a bare `cuda`.
        self.device = torch.zeros(1, device=self.device).device
        self.device_name = str(self.device)
        self.accelerated = self.device.type != "cpu"
        if self.device.type == "cuda":
            self.block_bytes = min(torch.cuda.mem_get_info(self.device)[0] // 16, 2**31)

    def describe(self) -> str:
        return self._torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else self.device.type.upper()

    def to_device(self, array: np.ndarray) -> Any:
        # Torch warns of read-only arrays, such as mapped files; udict never writes to them.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return self._torch.from_numpy(np.require(array, requirements="C")).to(self.device)

    def to_host(self, array: Any) -> np.ndarray:
        return array.cpu().numpy()

    def top_k(self, queries: Any, keys: Any, k: int, bias: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """`topk` is far faster than the default's full sort, but orders ties as it likes."""
        best = np.empty((len(queries), k), np.float32)
        rows = np.empty((len(queries), k), np.int64)
        step = max(self.block_bytes // (4 * len(keys)), 1)
        for start in range(0, len(queries), step):
            scores = queries[start : start + step] @ keys.T
            if bias is not None:
                scores += bias
            values, found = scores.topk(min(k + 1, len(keys)))  # one more shows a tie for the last place
            tied = (values[:, 1:] == values[:, :-1]).any(dim=1)
            found[tied] = (-scores[tied]).argsort(dim=1, stable=True)[:, : found.shape[1]]
            best[start : start + step] = self.to_host(values[:, :k])
            rows[start : start + step] = self.to_host(found[:, :k])
        return best, rows
